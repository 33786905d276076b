import type { Duplex } from 'node:stream'
import { ContactLost } from '../../common/errors.ts'
import type { Link } from '../keep-connected.ts'

export interface ByteLink extends Link {
  /** Resolves once the system has the bytes. Rejects with ContactLost. */
  write(bytes: Uint8Array | string): Promise<void>
  /** Bytes are held until there is a listener. */
  onData(listener: (bytes: Buffer) => void): void
}

export type Opened = Link & { readonly stream: Duplex }

/** Flow control can hold a write back for ever, and it must not go out long after its time. */
const WRITE_TIMEOUT_MS = 5000

export function linkOver(
  { stream, close }: Opened,
  name: string,
  onLost: (reason: string) => void,
): ByteLink {
  // Once its port is closing, serialport keeps a write waiting until the port is opened again.
  const waiting = new Set<(error: ContactLost) => void>()
  const gone = `${name} was disconnected.`
  let whyEnded: string | undefined

  function end(reason: string): void {
    whyEnded ??= reason
    for (const fail of waiting) fail(new ContactLost(reason))
  }

  function lose(reason: string): void {
    if (whyEnded) return
    end(reason)
    onLost(reason)
  }

  async function write(bytes: Uint8Array | string): Promise<void> {
    if (whyEnded) throw new ContactLost(whyEnded)

    const { promise, resolve, reject } = Promise.withResolvers<void>()
    const timer = setTimeout(lose, WRITE_TIMEOUT_MS, `${name} takes no data. Check flow control.`)
    waiting.add(reject)
    stream.write(bytes, (error) => (error ? lose(gone) : resolve()))

    await promise.finally(() => {
      clearTimeout(timer)
      waiting.delete(reject)
    })
  }

  for (const event of ['error', 'end', 'close']) stream.on(event, () => lose(gone))

  return {
    write,
    onData: (listener) => void stream.on('data', listener),
    close() {
      end(`${name} was closed.`)
      return close()
    },
  }
}
