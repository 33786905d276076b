import { messageOf } from '../../common/errors.ts'
import type { Frame } from '../../common/frames/frame.ts'
import type { Json } from '../../common/json.ts'
import type { FrameTags } from '../store/frame-table.ts'
import type { Call } from '../store/records.ts'
import type { Allowance } from '../store/run-policy.ts'
import type { Place } from '../store/table.ts'

/** A call that somebody wants made, its position in a run, and the tags of any frames. */
export interface CallRequest extends Place, FrameTags {
  readonly key: string
  readonly tool: string
  readonly input: Json
  readonly askedBy: Call['askedBy']
  readonly needsResult?: boolean
  /** It moves nothing, and goes together with its run's other triggers of the same point. */
  readonly isTrigger?: boolean
  /** A read for a mean, which must not be given the same update of a value again. */
  readonly isRepeat?: boolean
  /** The run above, whose grant it uses in place of its own run's. */
  readonly grantedTo?: number
  /** It turns off what its run was granted to turn on, which no doubt or lapse may hold up. */
  readonly isPutBack?: boolean
  /** Hears of a frame as its storing begins, so that work on it needn't wait for the disk. */
  onFrame?(frame: Frame, id: Promise<number>): void
}

/** A run on whose behalf a call is made. */
export type Sponsor = {
  readonly run: number
  /** It is held to its grant. */
  readonly confined: boolean
  /** It is a remote caller's, whose acts no `allow` in the lab file covers. */
  readonly remote?: boolean
}

/** What the executor needs of a run to send its call. */
export interface Sender {
  /** The run itself, then each of its parents. */
  readonly sponsors: readonly Sponsor[]
  readonly folder: string
  /** The parameters that it was granted to set. */
  readonly uses?: readonly string[]
  /** Aborts on Stop. It interrupts a call that is running. */
  readonly stopped: AbortSignal
  /** Aborts on Stop and on Pause. No call starts once it has. */
  readonly halted: AbortSignal
  /** What it, and each agent above it, was given. A call must be within them all. */
  readonly allowances?: readonly Allowance[]
}

/** Ends a call before anything has reached an instrument. */
export class NotSent extends Error {
  override readonly name = 'NotSent'
  readonly outcome: 'refused' | 'denied' | 'skipped'

  constructor(outcome: NotSent['outcome'], cause: string) {
    super(cause)
    this.outcome = outcome
  }

  /** The sentence that the call's row keeps. */
  get reason(): string {
    if (this.message.endsWith('Nothing was sent.')) return this.message
    return `${this.message.replace(/[^.?!]$/, '$&.')} Nothing was sent.`
  }
}

export const RUN_STOPPED = new NotSent('skipped', 'The run was stopped.')

/** Whatever keeps a call from being worked out, from a typo to a dead line, refuses it. */
export async function refusing<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work()
  } catch (error) {
    throw new NotSent('refused', messageOf(error))
  }
}
