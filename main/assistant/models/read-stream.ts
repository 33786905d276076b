import type { Endpoint } from './endpoint.ts'
import { failureOf, type SdkErrors } from './failures.ts'
import { ModelFailure } from './model-failure.ts'
import type { Listener } from './protocol.ts'

/** Keep-alives show that a gateway is there, and not that the model behind it is. */
const KEPT_ALIVE = { idleTimes: 30, mostSeconds: 1800 }

interface Stream<Event> {
  readonly sdk: SdkErrors
  /** The reply so far. It has a `finish` once the service has said why it ended. */
  readonly draft: { readonly text: string; readonly finish?: string }
  /** `onBytes` is to hear of all that arrives, also what the SDK passes over. */
  open(signal: AbortSignal, onBytes: () => void): Promise<AsyncIterable<Event>>
  add(event: Event): void
  isKeepAlive?(event: Event): boolean
}

/** Gathers a streamed reply into its draft, until it ends, breaks or falls silent. */
export async function readStream<Event>(
  endpoint: Endpoint,
  listener: Listener,
  { sdk, draft, open, add, isKeepAlive }: Stream<Event>,
): Promise<void> {
  const watch = watchStream(endpoint, listener)
  const signal = AbortSignal.any([listener.signal, watch.signal])
  let hasBegun = false

  try {
    const events = await open(signal, () => draft.finish || watch.sawBytes())
    hasBegun = true

    for await (const event of events) {
      const before = draft.text
      add(event)
      if (!isKeepAlive?.(event)) watch.sawProgress()
      if (draft.text !== before) listener.onText(draft.text)
    }
  } catch (error) {
    if (!signal.aborted) throw failureOf(error, endpoint, sdk, hasBegun)
  } finally {
    watch.end()
  }

  // The libraries end an aborted stream as if it were complete.
  listener.signal.throwIfAborted()
  if (!draft.finish) watch.signal.throwIfAborted()
}

/** Its signal aborts, with the failure, after a silence or a much longer time with no progress. */
function watchStream({ model, idleSeconds }: Endpoint, { onWait }: Listener) {
  const longSeconds = Math.min(idleSeconds * KEPT_ALIVE.idleTimes, KEPT_ALIVE.mostSeconds)
  const stalled = new AbortController()

  const failAfter = (seconds: number, sent: string, transient: boolean) => {
    const failure = new ModelFailure(`The server sent ${sent} for ${seconds} s.`, { transient })
    return setTimeout(() => stalled.abort(failure), seconds * 1000)
  }
  const silence = failAfter(idleSeconds, 'nothing', true)
  const standstill = failAfter(longSeconds, 'only keep-alives', false)

  const waiting = `${model} has sent only keep-alives for ${idleSeconds} s.`
  const remark = setTimeout(
    () => stalled.signal.aborted || onWait(`${waiting} Waiting up to ${longSeconds} s.`),
    idleSeconds * 1000,
  )

  const timers = [silence, standstill, remark]
  return {
    signal: stalled.signal,
    sawBytes: () => silence.refresh(),
    sawProgress() {
      for (const timer of timers) timer.refresh()
    },
    end() {
      for (const timer of timers) clearTimeout(timer)
    },
  }
}
