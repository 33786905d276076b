import type { History } from '../../analysis/focus/lag.ts'
import type { Plan, SearchSpace } from '../../analysis/focus/plan.ts'
import type { Quantity } from '../../store/records.ts'
import type { Camera, FocusRun, FocusState, Look, Taken } from './focus-state.ts'

/** A way to tell how near the focus is. */
export interface Method {
  /** Adds looks to the earlier ones, and gives them all in the order taken. */
  judge(
    run: FocusRun,
    camera: Camera,
    earlier: readonly Look[],
    added: readonly Taken[],
  ): Promise<Look[]>

  plot(run: FocusRun, state: FocusState, frame: number): Promise<Quantity>

  plan(looks: readonly Look[], space: SearchSpace): Plan

  /** The looks with scores that rise by about 1 over a depth of focus. */
  history(looks: readonly Look[]): History

  /** A reason not to trust these looks, however well they agree, in words for the user. */
  doubt?(run: FocusRun, state: FocusState): Promise<string | undefined>
}
