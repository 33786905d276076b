/** Focusing may also move the image. The field then moves with it, in proportion. */
import type { Point } from '../../../common/frames/frame.ts'
import { clamp } from '../../../common/numbers.ts'
import { fitImageShift } from '../../analysis/focus/image-shift.ts'
import type { Axis } from '../../executor/lab-imager.ts'
import { agrees } from '../../executor/lab-parameter.ts'
import { acquisitionOf, centresAround, stagesOf } from './autofocus-grant.ts'
import { follows } from './autofocus-input.ts'
import { type FocusRun, type FocusState, type Look, recordOf } from './focus-state.ts'

/** The centre at which, with the parameter at `at`, the field shows what it first showed. */
export function centreAt(run: FocusRun, state: FocusState, at: number): Point {
  const { looks, aims, imageShift, camera } = state
  const home = homeOf(run)
  const allowed = centresAround(home, run.input, run.lab.imager(run.input.imager))
  const first = looks.find(({ score, frame }) => score || frame === camera.backdrop)?.at ?? at

  function along(axis: Axis): number {
    const [low, high] = allowed[axis]
    const aimed = aims.reduce((sum, aim) => sum + aim[axis], home[axis])
    return clamp(aimed + imageShift[axis] * (at - first), low, high)
  }
  return { x: along('x'), y: along('y') }
}

/** The centre that was asked for, or else where the stage was when the run began. */
export function homeOf(run: FocusRun): Point {
  const imager = run.lab.imager(run.input.imager)
  const { view } = acquisitionOf(run.input, imager)
  const along = (axis: Axis) =>
    view[axis] ?? Number(imager.axes ? run.origin(imager.axes[axis].id) : 0)
  return { x: along('x'), y: along('y') }
}

/** Moves the stage to a centre, unless it is there already. */
export async function centreOn(run: FocusRun, centre: Point): Promise<void> {
  if (!follows(run.input)) return

  for (const { axis, stage } of stagesOf(run.lab.imager(run.input.imager))) {
    if (!agrees(stage, await run.position(stage.id), centre[axis])) {
      await run.set(stage.id, centre[axis])
    }
  }
}

export function learnImageShift(run: FocusRun, looks: readonly Look[], known: Point): Point {
  if (!follows(run.input)) return known
  return fitImageShift(looks.flatMap(({ at, seen }) => (seen ? { at, ...seen } : []))) ?? known
}

/** Leaves out each look that, as is now known, may have been blank for looking in the wrong place. */
export function wellAimedLooks(run: FocusRun, state: FocusState): Look[] {
  const { size } = acquisitionOf(run.input, run.lab.imager(run.input.imager))

  return state.looks.filter((look) => {
    const { at, score } = look
    const { settings } = recordOf(run, look)
    const { x, y } = centreAt(run, state, at)
    const miss = Math.hypot(Number(settings.x) - x, Number(settings.y) - y)
    return score || miss < Math.max(size.width, size.height) / 4
  })
}
