/** Where a calibration may go, and its grant. */
import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import type { Point } from '../../../common/frames/frame.ts'
import type { Range } from '../../../instruments/contract.ts'
import { AXES, type Axis, aim, type LabImager } from '../../executor/lab-imager.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import type { GrantTerm } from '../../store/records.ts'
import { centresWithin, images, sets } from '../../tasks/grant-terms.ts'
import { FRAMES_TO_MEASURE_LAG, MOST_LAG } from '../camera-lag.ts'
import type { CalibrateInput } from './calibrate-input.ts'
import { LOOP } from './fit.ts'
import { MOST_PROBES } from './probe.ts'

export const PointState = z.object({ x: z.number(), y: z.number() })

/** A square of side `travel`, with one corner at `start`. `heading` is 1 or -1 for each axis. */
export const Course = z.object({ start: PointState, heading: PointState, travel: z.number() })

export type Course = z.infer<typeof Course>

const MOST_MOVES = MOST_PROBES + LOOP.length

/** One attempt, and if the camera proves to lag, a second in which stale frames are discarded. */
const MOST_IMAGES = 1 + MOST_MOVES + (1 + FRAMES_TO_MEASURE_LAG) + (MOST_LAG + 1) * MOST_MOVES

export async function calibrateGrant(input: CalibrateInput, lab: Toolbox): Promise<GrantTerm[]> {
  const imager = lab.imager(input.imager)
  const size = fieldSizeOf(imager, input.field)
  const { centre, moves } = await aim(imager, input.field, { x: size.width, y: size.height })

  const course = planCourse(input, imager, centre)
  const end = pointOn(course, { x: course.travel, y: course.travel })
  const between = (axis: Axis): Range => {
    return [Math.min(centre[axis], end[axis]), Math.max(centre[axis], end[axis])]
  }

  const centres = { x: between('x'), y: between('y') }
  const wayBack = moves.map(({ parameter, from }) => {
    return sets(lab.parameter(parameter), [Number(from), Number(from)], { times: 1, returns: true })
  })
  return [images(imager, { size, centres }, { times: MOST_IMAGES }), ...wayBack]
}

/** Each axis heads upward, unless its limits leave more room below. */
export function planCourse(input: CalibrateInput, imager: LabImager, start: Point): Course {
  const size = fieldSizeOf(imager, input.field)
  const allowed = centresWithin(imager, size)
  const heading = { x: 1, y: 1 }
  const wanted = input.travel ?? 2 * Math.min(size.width, size.height)
  let travel = wanted

  for (const axis of AXES) {
    const [below, above] = [start[axis] - allowed[axis][0], allowed[axis][1] - start[axis]]
    if (above < wanted && below > above) heading[axis] = -1

    // Only the default gives way to the limits. A travel that was asked for is refused by them.
    if (input.travel === undefined) travel = Math.min(travel, 0.99 * Math.max(below, above))
  }

  if (travel > 0) return { start, heading, travel }
  throw new InputError(`${imager.name}: the limits leave no room to move a field of this size.`)
}

export function pointOn({ start, heading }: Course, along: Point): Point {
  return { x: start.x + heading.x * along.x, y: start.y + heading.y * along.y }
}
