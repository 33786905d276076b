/** What is kept of a live view: one call, which says how long it lasted, and what it spent. */
import { isJsonObject } from '../../../common/json.ts'
import type { Call } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import type { Budgets } from '../budgets.ts'
import type { Tally } from './live-frames.ts'

/** How much of the tally a crash can lose. */
const SAVE_EVERY_MS = 5000

const WENT_DOWN = 'Fiducial went down.'

export type LiveResult = {
  readonly frames: number
  readonly seconds: number
  readonly exposureSeconds: number
  /** Why it ended. Null while it goes on. */
  readonly ended: string | null
}

export class LiveRecord {
  frames = 0
  readonly #store: Store
  readonly #budgets: Budgets
  readonly #call: Call
  readonly #began: number
  #savedAt: number
  #unsaved = { acquisitions: 0, exposureMs: 0 }
  #exposureMs = 0
  /** While a stream or an exposure of unknown length is under way: up to when it is counted. */
  #countedTo: number | undefined

  constructor(store: Store, budgets: Budgets, call: Call) {
    this.#store = store
    this.#budgets = budgets
    this.#call = call
    this.#began = this.#savedAt = store.clock.elapsed()
  }

  get tally(): Tally {
    this.#countTime()
    return { frames: this.frames, exposureMs: this.#exposureMs }
  }

  /** Counts `work` as one acquisition, and as `exposureMs` or else all its time, if the budget allows. */
  async exposing(exposureMs: number | undefined, work: () => Promise<void>): Promise<void> {
    this.#budgets.check(this.#call.run, exposureMs, this.#unsaved)
    this.#unsaved.acquisitions++
    if (exposureMs === undefined) this.#countedTo = this.#store.clock.elapsed()
    else this.#add(exposureMs)

    try {
      await work()
    } finally {
      this.#countTime()
      this.#countedTo = undefined
    }
  }

  /** Saves the tally now and then. Throws NotSent once the time counted has used up the budget. */
  review(): void {
    this.#countTime()
    if (this.#store.clock.elapsed() - this.#savedAt >= SAVE_EVERY_MS) this.save(null)
    if (this.#countedTo === undefined) return

    this.#budgets.checkExposure(this.#call.run, 0, this.#unsaved)
  }

  save(ended: string | null): LiveResult {
    const store = this.#store
    const { frames, exposureMs } = this.tally
    this.#savedAt = store.clock.elapsed()

    const seconds = secondsIn(this.#savedAt - this.#began)
    const result = { frames, seconds, exposureSeconds: secondsIn(exposureMs), ended }
    store.commit(() => {
      this.#budgets.charge(this.#call.run, this.#unsaved)
      store.calls.update(this.#call.id, { result })
    })
    this.#unsaved = { acquisitions: 0, exposureMs: 0 }
    return result
  }

  #countTime(): void {
    if (this.#countedTo === undefined) return

    const now = this.#store.clock.elapsed()
    this.#add(now - this.#countedTo)
    this.#countedTo = now
  }

  #add(exposureMs: number): void {
    this.#exposureMs += exposureMs
    this.#unsaved.exposureMs += exposureMs
  }
}

/** A live view that a crash cut short raises no doubt, and leaves no run for Resume to take up. */
export function closeAfterCrash(store: Store, call: Call): void {
  const saved = isJsonObject(call.result) ? call.result : {}
  const result = { frames: 0, seconds: 0, exposureSeconds: 0, ...saved, ended: WENT_DOWN }
  const reason = `${WENT_DOWN} Up to ${SAVE_EVERY_MS / 1000} s of it may be missing from the counts.`
  const now = store.clock.now()

  store.commit(() => {
    store.calls.update(call.id, { status: 'stopped', result, reason, endedAt: now })
    store.runs.update(call.run, { status: 'completed', result, updatedAt: now })
  })
}

function secondsIn(ms: number): number {
  return Math.round(ms) / 1000
}
