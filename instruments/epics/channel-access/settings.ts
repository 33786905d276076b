import { type NetworkInterfaceInfo, networkInterfaces } from 'node:os'
import { InputError } from '../../../common/errors.ts'

export interface Address {
  readonly host: string
  readonly port: number
}

export interface Settings {
  /** Where to search for PVs by UDP. It is asked anew each time, as networks come and go. */
  searchAddresses(): Address[]
  /** Where to search by TCP, as through a tunnel. */
  readonly nameServers: readonly Address[]
  /** How long a server may be silent before it is asked whether it is there. */
  readonly quietMs: number
}

type Environment = Readonly<Record<string, string | undefined>>
type Interfaces = Record<string, NetworkInterfaceInfo[] | undefined>

const DEFAULT_PORT = 5064
const DEFAULT_QUIET_SECONDS = 30

/** Reads the EPICS_CA_ variables. `only`, from the lab file, replaces all of their addresses. */
export function readSettings(
  environment: Environment,
  only?: readonly string[],
  interfaces: () => Interfaces = networkInterfaces,
): Settings {
  const variable = (name: string) => environment[name]?.trim() || undefined
  const port = parsePort(variable('EPICS_CA_SERVER_PORT') ?? DEFAULT_PORT, 'EPICS_CA_SERVER_PORT')
  const listed = (name: string) =>
    (variable(name)?.split(/[\s,]+/) ?? []).map((text) => parseAddress(text, port, name))

  const quietMs = 1000 * Number(variable('EPICS_CA_CONN_TMO') ?? DEFAULT_QUIET_SECONDS)
  if (!(quietMs > 0 && quietMs < 2 ** 31)) {
    throw new InputError('EPICS_CA_CONN_TMO must be a number of seconds above 0.')
  }

  if (only) {
    const addresses = only.map((text) => parseAddress(text, port, 'addresses'))
    return { searchAddresses: () => addresses, nameServers: [], quietMs }
  }

  const addresses = listed('EPICS_CA_ADDR_LIST')
  const isAutomatic = variable('EPICS_CA_AUTO_ADDR_LIST')?.toUpperCase() !== 'NO'
  const automatic = () => broadcastHosts(interfaces()).map((host) => ({ host, port }))
  return {
    searchAddresses: () => (isAutomatic ? [...addresses, ...automatic()] : addresses),
    nameServers: listed('EPICS_CA_NAME_SERVERS'),
    quietMs,
  }
}

export function formatAddress({ host, port }: Address): string {
  return `${host}:${port}`
}

/** Each IPv4 network's broadcast address or, on a computer with no network, the computer itself. */
function broadcastHosts(interfaces: Interfaces): string[] {
  const hosts = Object.values(interfaces)
    .flatMap((each) => each ?? [])
    .filter(({ family, internal }) => family === 'IPv4' && !internal)
    .map(({ address, netmask }) => {
      const mask = netmask.split('.').map(Number)
      return address
        .split('.')
        .map((byte, index) => Number(byte) | (255 - (mask[index] ?? 255)))
        .join('.')
    })
  return hosts.length > 0 ? [...new Set(hosts)] : ['127.0.0.1']
}

function parseAddress(text: string, defaultPort: number, source: string): Address {
  const [, host, port] = /^([\w.-]+)(?::(\w+))?$/.exec(text) ?? []
  if (!host) throw new InputError(`${source}: "${text}" is not HOST or HOST:PORT.`)
  return { host, port: parsePort(port ?? defaultPort, source) }
}

function parsePort(given: string | number, source: string): number {
  const port = Number(given)
  if (Number.isInteger(port) && port > 0 && port < 2 ** 16) return port
  throw new InputError(`${source}: "${given}" is not a port.`)
}
