import { InputError } from '../../common/errors.ts'
import type { Json } from '../../common/json.ts'
import type { Call } from '../store/records.ts'
import { Attempt } from './attempt.ts'
import { type CallRequest, NotSent, type Sender } from './call-request.ts'
import { Dispatcher, type ExecutorParts } from './dispatcher.ts'
import type { LiveView } from './live/live-view.ts'
import { PendingCall } from './pending-call.ts'
import type { Tool } from './tool.ts'

/** The plan of a call that reaches only the database. `run` throws InputError before it writes. */
export type Transaction = { readonly summary: string; run(): Json }

/**
 * The one door to the instruments. An act is parsed, checked, approved, lined up, checked again,
 * committed as started, run, read back, and committed with its outcome.
 */
export class Executor {
  readonly #parts: ExecutorParts
  readonly #dispatcher: Dispatcher

  constructor(parts: ExecutorParts) {
    this.#parts = parts
    this.#dispatcher = new Dispatcher(parts)
  }

  /** Until it has let go of its imager. */
  get liveView(): LiveView | undefined {
    return this.#dispatcher.liveView
  }

  /** For the one listener, which hears of each live view as it begins. */
  onLiveView(listener: (live: LiveView) => void): void {
    this.#dispatcher.onLiveView = listener
  }

  /** Begins one attempt at a call. It takes up `earlier` if that is waiting, or else repeats it. */
  begin(request: CallRequest, sender: Sender, earlier?: Call): PendingCall {
    const attempt = new Attempt(this.#parts.store, request, earlier)
    return new PendingCall(this.#parts, this.#dispatcher, attempt, sender)
  }

  /** For a call that reaches only the database. Its work and its outcome are one commit. */
  transact(request: CallRequest, effect: Tool['effect'], plan: () => Transaction): Call {
    const { store } = this.#parts
    const attempt = new Attempt(store, request)
    attempt.note({ effect })

    try {
      const { summary, run } = plan()
      attempt.note({ summary, sent: request.input, authority: 'policy' })

      const times = { startedAt: store.clock.now(), endedAt: store.clock.now() }
      return store.commit(() => attempt.save({ status: 'succeeded', result: run(), ...times }))
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      return attempt.decline(new NotSent('refused', error.message))
    }
  }

  /** Records a call that its own run won't make. */
  decline(request: CallRequest, why: NotSent): Call {
    return new Attempt(this.#parts.store, request).decline(why)
  }

  /** Whether a call on one of these instruments has left its line and has no outcome yet. */
  isCalling(instruments: readonly string[]): boolean {
    return this.#dispatcher.inUse.some((name) => instruments.includes(name))
  }
}
