import { EventEmitter, once } from 'node:events'
import type { Frame, Point } from '../../../common/frames/frame.ts'
import type { JsonObject } from '../../../common/json.ts'
import type { Values } from '../../store/records.ts'

/** What has been done since live view began. */
export type Tally = { readonly frames: number; readonly exposureMs: number }

export type LiveFrame = {
  readonly frame: Frame
  /** When it was taken, in ms since 1970. */
  readonly at: number
  readonly source: string
  readonly settings: JsonObject
  /** Where the stage was. Null for an imager with none, or with no good reading of it. */
  readonly position: Point | null
  /** The last readings of the lab's parameters. */
  readonly parameters: Values
  readonly bitDepth: number | null
  /** False if it was an exposure of its own. */
  readonly isStreamed: boolean
  /** Up to and with this frame. */
  readonly tally: Tally
}

/** Holds the newest frame and no other. The next is taken only once somebody has asked for it. */
export class LiveFrames {
  latest: LiveFrame | undefined
  readonly #events = new EventEmitter<{ want: []; frame: [] }>().setMaxListeners(0)
  #isWanted = false

  /** Asks for a frame, unless there is one beyond the first `seen`. */
  want(seen: number): void {
    if (this.#hasBeyond(seen)) return
    this.#isWanted = true
    this.#events.emit('want')
  }

  async wanted(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted()
    if (!this.#isWanted) await once(this.#events, 'want', { signal })
  }

  publish(frame: LiveFrame): void {
    this.latest = frame
    this.#isWanted = false
    this.#events.emit('frame')
  }

  /** Resolves when there is a frame beyond the first `seen`. */
  async beyond(seen: number, signal: AbortSignal): Promise<void> {
    if (!this.#hasBeyond(seen)) await once(this.#events, 'frame', { signal })
  }

  #hasBeyond(seen: number): boolean {
    return (this.latest?.tally.frames ?? 0) > seen
  }
}
