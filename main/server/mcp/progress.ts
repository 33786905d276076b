import type { Standing } from '../../assistant/outside-agents/watch-request.ts'

/** Well inside any client's timeout. */
const HEARTBEAT_MS = 2000

/** The protocol wants each notification further on than the last, even while a call only waits. */
const CREEP = 0.0001

const TOTAL = 100

export type Report = { readonly progress: number; readonly total: number; readonly message: string }

/** Tells a client how its call stands: at each change, and often enough to keep it waiting. */
export class Progress {
  readonly #send: (report: Report) => Promise<void>
  readonly #heartbeat = setInterval(() => this.#report(), HEARTBEAT_MS)
  #standing: Standing = { text: 'Waiting for an earlier call to end' }
  #progress = 0

  constructor(send: (report: Report) => Promise<void>) {
    this.#send = send
  }

  note(standing: Standing): void {
    const { text, fraction } = this.#standing
    this.#standing = standing
    if (standing.text !== text || standing.fraction !== fraction) this.#report(standing.fraction)
  }

  noteCall(call: number, fraction: number): void {
    if (call === this.#standing.call) this.#report(fraction)
  }

  end(): void {
    clearInterval(this.#heartbeat)
  }

  #report(fraction = 0): void {
    this.#progress = Math.max(this.#progress + CREEP, Math.min(fraction * TOTAL, TOTAL - 1))
    const total = Math.max(TOTAL, Math.ceil(this.#progress))

    // A client that has gone is dealt with where its call is.
    this.#send({ progress: this.#progress, total, message: this.#standing.text }).catch(() => {})
  }
}
