import { agrees } from '../../executor/lab-parameter.ts'
import type { FocusRun } from './focus-state.ts'

/** The share of the range from which a move runs up. It takes up any backlash that is smaller. */
const RUN_UP = 0.2

/**
 * Ends every move going upward, so that backlash is the same at each acquisition and at the end.
 * `previous` is the last target that was approached. Returns the readback.
 */
export async function approach(run: FocusRun, target: number, previous?: number): Promise<number> {
  const parameter = run.lab.parameter(run.input.parameter)
  const [low, high] = run.input.range
  const from = Math.max(low, target - RUN_UP * (high - low))
  const present = Number(await run.position(parameter.id))

  const isTakenUp =
    previous !== undefined && previous <= target && agrees(parameter, present, previous)
  const hasOwnRunUp = parameter.driver.kind === 'number' && Boolean(parameter.driver.overshoot)
  if (!isTakenUp && !hasOwnRunUp && from < Math.min(present, target)) {
    await run.set(parameter.id, from)
  }

  return Number(await run.set(parameter.id, target))
}
