import { once } from 'node:events'
import type { Server } from 'node:http'
import { isIPv6 } from 'node:net'
import { networkInterfaces } from 'node:os'
import { errorCode, InputError, messageOf } from '../../common/errors.ts'

/** How long the last events have to reach their readers before connections are cut. */
const FAREWELL_MS = 100

const REASONS: Readonly<Record<string, string>> = {
  EADDRINUSE: 'Another program has that port.',
  EACCES: 'That port needs a permission that you lack.',
  EADDRNOTAVAIL: "That isn't an address of this machine.",
  ENOTFOUND: "That isn't a name of this machine.",
}

/** Resolves with the port, which is any free one for 0. */
export async function bind(server: Server, host: string, port: number): Promise<number> {
  // Node takes an empty host, as from an unset shell variable, to mean every interface.
  if (host.trim() === '') throw new InputError('The host to listen on is empty.')

  try {
    await once(server.listen(port, host), 'listening')
  } catch (error) {
    const code = errorCode(error)
    throw new InputError(`Can't listen on ${host}:${port}. ${REASONS[code] ?? messageOf(error)}`)
  }

  const bound = server.address()
  return typeof bound === 'object' && bound ? bound.port : port
}

export async function unbind(server: Server): Promise<void> {
  const cutOff = setTimeout(() => server.closeAllConnections(), FAREWELL_MS)
  await once(server.close(), 'close')
  clearTimeout(cutOff)
}

/** Where this machine reaches a server that listens on `host`. */
export function originOf(host: string, port: number): string {
  if (isEveryInterface(host)) return `http://127.0.0.1:${port}`
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`
}

/** Where else it is reached, if it listens on every interface. */
export function networkOrigins(host: string, port: number): string[] {
  if (!isEveryInterface(host)) return []

  return Object.values(networkInterfaces())
    .flatMap((cards) => cards ?? [])
    .filter((card) => card.family === 'IPv4' && !card.internal)
    .map((card) => `http://${card.address}:${port}`)
}

function isEveryInterface(host: string): boolean {
  return host === '0.0.0.0' || host === '::'
}
