import { InputError, messageOf } from '../common/errors.ts'
import { Retries } from '../common/retries.ts'
import type { DriverContext } from './contract.ts'

export interface Link {
  close(): Promise<void>
}

export interface KeptLink<L extends Link> extends Link {
  /** The link that is open now. Throws, with the reason, while there is none. */
  current(): L
  /** Drops any open link, and resolves when a try at a new one has ended. */
  reconnect(): Promise<void>
}

/** Opens a link, and calls `onLost` if it breaks later. It must not send what was sent before. */
export type OpenLink<L extends Link> = (onLost: (reason: string) => void) => Promise<L>

/**
 * Keeps a link open, and the lab told of its state. Resolves after the first try, whether that
 * worked or not, unless it threw an InputError: trying again won't mend a wrong lab file.
 */
export async function keepConnected<L extends Link>(
  context: Pick<DriverContext, 'name' | 'reportOnline' | 'reportOffline'>,
  open: OpenLink<L>,
): Promise<KeptLink<L>> {
  const closed = new AbortController()
  const retries = new Retries()
  let link: L | undefined
  let drop: ((reason: string) => void) | undefined
  let reason = ''
  let opening: Promise<void> | undefined

  function goOffline(why: string): void {
    link = undefined
    reason = why
    context.reportOffline(why)
  }

  async function tryToOpen(): Promise<void> {
    const lost = Promise.withResolvers<string>()
    const opened = await open(lost.resolve)
    link = opened
    drop = lost.resolve
    context.reportOnline()
    void lost.promise.then((why) => replace(opened, why))
  }

  async function replace(broken: L, why: string): Promise<void> {
    if (closed.signal.aborted) return
    goOffline(why)
    await broken.close().catch(() => undefined)
    await retry()
  }

  async function retry(): Promise<void> {
    for (let failures = 0; !link; failures++) {
      await retries.pause(failures)
      if (closed.signal.aborted) return

      opening = tryToOpen().catch((error: unknown) => goOffline(messageOf(error)))
      await opening
      retries.noteTry()
    }
  }

  await tryToOpen().catch((error: unknown) => {
    if (error instanceof InputError) throw error
    goOffline(messageOf(error))
    void retry()
  })

  return {
    current() {
      if (!link) throw new Error(`${context.name} is offline: ${reason}`)
      return link
    },
    reconnect() {
      drop?.('It is being reconnected.')
      return retries.hurry()
    },
    async close() {
      closed.abort()
      await opening
      await link?.close()
    },
  }
}
