import type { Clock } from '../../common/clock.ts'
import { exactDuration } from '../../common/duration.ts'
import { untilAny } from '../../common/signals.ts'
import type { LiveFrame } from '../executor/live/live-frames.ts'
import type { LiveView } from '../executor/live/live-view.ts'
import type { LeftAlone } from './left-alone.ts'
import type { Services } from './services.ts'

const REVIEW_MS = 250

/** How long a window waits for a frame before it is told to ask again. */
const WAIT_MS = 250

/**
 * A window that hasn't asked for this many has gone without a word. They are counted, and not timed,
 * since an engine that was held up has yet to hear what was asked meanwhile.
 */
const SILENT_REVIEWS = 12

/** What a window can say as it stops showing live view. */
export const DEPARTURES = {
  hidden: 'The window was hidden.',
  closed: 'The window was closed or reloaded.',
  away: 'The viewer left the screen.',
  stored: 'The viewer turned to a stored frame.',
} as const

export type Departure = keyof typeof DEPARTURES

/** One of the operator's windows. `hasInput` is a key or the pointer since it last asked. */
export type Viewer = { readonly window: string; readonly hasInput: boolean }

/** Who is looking at live view. It gets them their frames, and ends it when nobody is. */
export class Audience {
  readonly #services: Services
  readonly #leftAlone: LeftAlone
  readonly #clock: Clock
  /** After which review each window last asked for a frame. */
  readonly #askedAt = new Map<string, number>()
  #reviews = 0

  constructor(services: Services, leftAlone: LeftAlone) {
    this.#services = services
    this.#leftAlone = leftAlone
    this.#clock = services.clock
    services.executor.onLiveView((live) => this.#follow(live))
  }

  /**
   * The newest frame, after a short wait for one beyond the first `seen`. With no `viewer` it is for
   * a watcher, for whom no frame is taken and live view isn't kept on.
   */
  async look(run: number, seen: number, viewer?: Viewer): Promise<LiveFrame | undefined> {
    const live = this.#services.executor.liveView
    if (live?.call.run !== run || live.ended.aborted) {
      return this.#clock.sleep(WAIT_MS).then(() => undefined)
    }

    if (viewer) {
      this.#askedAt.set(viewer.window, this.#reviews)
      if (viewer.hasInput) this.#leftAlone.touch()
      live.frames.want(seen)
    }

    const waited = new AbortController()
    const arrival = untilAny([live.ended, waited.signal], (it) => live.frames.beyond(seen, it))
    await this.#clock.waitAtMost(arrival, WAIT_MS)
    waited.abort()
    return live.frames.latest
  }

  /** Live view ends with the last window that shows it. */
  leave(window: string, departure: Departure): void {
    const wasLooking = this.#askedAt.delete(window)
    if (wasLooking && this.#askedAt.size === 0) this.#end(DEPARTURES[departure])
  }

  #end(reason: string): void {
    this.#services.executor.liveView?.end(reason)
  }

  #follow(live: LiveView): void {
    this.#reviews = 0
    this.#askedAt.clear()
    const stopReviewing = this.#clock.every(REVIEW_MS, () => this.#review())
    live.ended.addEventListener('abort', stopReviewing)
  }

  #review(): void {
    const since = ++this.#reviews - SILENT_REVIEWS
    const hadWindows = this.#askedAt.size > 0
    for (const [window, at] of this.#askedAt) if (at < since) this.#askedAt.delete(window)

    if (this.#askedAt.size === 0 && since > 0) {
      this.#end(hadWindows ? 'The window lost its connection.' : 'No window was showing it.')
    } else if (this.#leftAlone.isOperatorIdle) {
      const time = exactDuration(this.#services.lab.safeAfterMs)
      this.#end(`Nobody had touched the console for ${time}.`)
      // A shutter that was opened for it has been left for just as long.
      this.#leftAlone.review()
    }
  }
}
