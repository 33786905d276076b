import type { Endpoint } from './endpoint.ts'
import { failureOf, type SdkErrors } from './failures.ts'
import { ModelFailure } from './model-failure.ts'
import type { Listener } from './protocol.ts'

interface Stream<Event> {
  readonly sdk: SdkErrors
  /** The reply so far. It has a `finish` once the service has said why it ended. */
  readonly draft: { readonly text: string; readonly finish?: string }
  open(signal: AbortSignal): Promise<AsyncIterable<Event>>
  add(event: Event): void
}

/** Gathers a streamed reply into its draft, until it ends, breaks or falls silent. */
export async function readStream<Event>(
  endpoint: Endpoint,
  listener: Listener,
  { sdk, draft, open, add }: Stream<Event>,
): Promise<void> {
  const { idleSeconds } = endpoint
  const idle = new AbortController()
  const timer = setTimeout(() => idle.abort(), idleSeconds * 1000)
  const signal = AbortSignal.any([listener.signal, idle.signal])
  let hasBegun = false

  try {
    const events = await open(signal)
    hasBegun = true

    for await (const event of events) {
      const before = draft.text
      timer.refresh()
      add(event)
      if (draft.text !== before) listener.onText(draft.text)
    }
  } catch (error) {
    if (!signal.aborted) throw failureOf(error, endpoint, sdk, hasBegun)
  } finally {
    clearTimeout(timer)
  }

  // The libraries end an aborted stream as if it were complete.
  listener.signal.throwIfAborted()
  if (idle.signal.aborted && !draft.finish) {
    throw new ModelFailure(`The server sent nothing for ${idleSeconds} s.`, { transient: true })
  }
}
