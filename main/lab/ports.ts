import { realpath } from 'node:fs/promises'
import type { Instrument } from '../../instruments/contract.ts'
import { listPorts, type PortInfo } from '../../instruments/serial/list-ports.ts'

export type PortDescription = {
  /** Null for a device that the lab names by serial number, and that isn't plugged in. */
  readonly path: string | null
  readonly manufacturer: string | null
  readonly serialNumber: string | null
  /** Those that the lab file puts on it. */
  readonly instruments: readonly string[]
}

type Named = NonNullable<Instrument['port']>

/** Ports in use come first. One that the system doesn't list is there if the lab names it. */
export async function describePorts(
  instruments: ReadonlyMap<string, Instrument>,
  listing: Promise<readonly PortInfo[]> = listPorts(),
): Promise<PortDescription[]> {
  const ports: (PortDescription & { instruments: string[] })[] = (await listing).map(
    ({ path, manufacturer, serialNumber }) => ({
      path,
      manufacturer,
      serialNumber,
      instruments: [],
    }),
  )

  for (const [name, { port: named = {} }] of instruments) {
    const { path = null, serialNumber = null } = named
    if (!path && !serialNumber) continue

    const found = ports.filter(await matcherFor(named))
    for (const port of found) port.instruments = [...port.instruments, name]
    if (found.length === 0) {
      ports.push({ path, manufacturer: null, serialNumber, instruments: [name] })
    }
  }
  return ports.toSorted((a, b) => b.instruments.length - a.instruments.length)
}

/** A path may be a link, as in /dev/serial/by-id, or on Windows `com4` or `\\.\COM4`. */
async function matcherFor({ path, serialNumber }: Named) {
  const plain = (text?: string | null) => text?.replace('\\\\.\\', '').toLowerCase()
  if (!path) return (port: PortDescription) => plain(port.serialNumber) === plain(serialNumber)

  // On Windows, resolving a path opens it, and opening a port can reset its board.
  const target = process.platform === 'win32' ? path : await realpath(path).catch(() => path)
  return (port: PortDescription) => [path, target].map(plain).includes(plain(port.path))
}
