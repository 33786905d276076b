import { connect, type Socket } from 'node:net'
import { hostname, userInfo } from 'node:os'
import { messageOf } from '../../../common/errors.ts'
import {
  COMMAND,
  encode,
  type Message,
  MessageReader,
  MINOR_VERSION,
  textPayload,
} from './message.ts'
import { type Address, formatAddress } from './settings.ts'

export interface WireEvents {
  onMessage(message: Message): void
  onClose(reason: string): void
}

const ECHO_TIMEOUT_MS = 5000

/** A TCP connection to a server. It introduces itself, and closes if the server falls silent. */
export class Wire {
  readonly #socket: Socket
  #echoTimer: NodeJS.Timeout | undefined

  constructor(server: Address, quietMs: number, events: WireEvents) {
    const socket = connect({ ...server, family: 4, noDelay: true })
    const reader = new MessageReader()
    const quietTimer = setTimeout(() => this.#askForEcho(quietMs), quietMs)
    let reason = 'closed the connection'
    this.#socket = socket

    socket.on('data', (chunk: Buffer) => {
      clearTimeout(this.#echoTimer)
      quietTimer.refresh()
      try {
        for (const message of reader.push(chunk)) events.onMessage(message)
      } catch (error) {
        socket.destroy(new Error(messageOf(error)))
      }
    })
    socket.on('error', (error) => {
      reason = `was lost (${error.message})`
    })
    socket.on('close', () => {
      clearTimeout(quietTimer)
      clearTimeout(this.#echoTimer)
      events.onClose(`the server at ${formatAddress(server)} ${reason}`)
    })

    // A server grants access by these two names.
    this.send(encode({ command: COMMAND.version, count: MINOR_VERSION }))
    this.send(encode({ command: COMMAND.clientName, payload: textPayload(userName()) }))
    this.send(encode({ command: COMMAND.hostName, payload: textPayload(hostname()) }))
  }

  send(bytes: Buffer): void {
    this.#socket.write(bytes)
  }

  close(): void {
    this.#socket.destroy()
  }

  #askForEcho(quietMs: number): void {
    const giveUp = () => this.#socket.destroy(new Error('it stopped answering'))
    this.send(encode({ command: COMMAND.echo }))
    this.#echoTimer = setTimeout(giveUp, Math.min(quietMs, ECHO_TIMEOUT_MS))
  }
}

/** In a container, the user may have no name. */
function userName(): string {
  try {
    return userInfo().username
  } catch {
    return ''
  }
}
