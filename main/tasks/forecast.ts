import type { TimeLeft } from '../store/records.ts'

export type CheckpointNote = {
  readonly label?: string
  /** The share of the run that is done, from 0 to 1. */
  readonly progress?: number
  /** Says that equal shares take about equal times, so that the time left can be told. */
  readonly pace?: 'even' | 'may-end-early'
}

const FEWEST_STEPS = 3
const MOST_STEPS = 50

type Step = { readonly ms: number; readonly share: number }

/** Tells how long a run has to go, from the pace of its latest steps. */
export class Forecast {
  #steps: Step[] = []

  /** Null until the first step has ended, which may have been begun before or include a journey. */
  #begunAt: number | null = null

  /** Leaves out the present step: it has waited for a person, an interlock or another run. */
  discardStep(): void {
    this.#begunAt = null
  }

  /** Ends a step that began at the share `from`. Null unless there are grounds for a figure. */
  endStep(from: number | null, note: CheckpointNote, now: number): TimeLeft | null {
    const { progress, pace } = note
    const begunAt = this.#begunAt
    this.#begunAt = now
    if (!pace || progress === undefined || progress >= 1) return null

    if (begunAt !== null && from !== null && progress >= from) {
      this.#steps = [...this.#steps, { ms: now - begunAt, share: progress - from }].slice(
        -MOST_STEPS,
      )
    }

    const ms = this.#steps.reduce((sum, step) => sum + step.ms, 0)
    const share = this.#steps.reduce((sum, step) => sum + step.share, 0)
    if (this.#steps.length < FEWEST_STEPS || share === 0) return null
    return { ms: Math.round((ms / share) * (1 - progress)), atMost: pace === 'may-end-early' }
  }
}
