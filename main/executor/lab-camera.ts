/** What the lab does for an imager that can't aim or zoom by itself. */

import { InputError } from '../../common/errors.ts'
import type { Point } from '../../common/frames/frame.ts'
import { viewOf } from '../../common/frames/geometry.ts'
import { convertLength, isLengthUnit } from '../../common/frames/units.ts'
import type { Imager } from '../../instruments/contract.ts'
import type { Move } from '../store/records.ts'
import { drive, isAlreadyAt, timeAllowedMs } from './arrival.ts'
import { AXES, aim, type LabImager } from './lab-imager.ts'
import { isWritable, type LabParameter, read } from './lab-parameter.ts'
import type { ToolContext } from './tool.ts'
import { planMove } from './tools/set.ts'

/** The way to a field, worked out but not sent. */
export interface Approach<Place = Point> {
  readonly centre: Place
  readonly moves: readonly Move[]
  readonly timeoutMs: number
  /** Resolves, once all has settled, with the measured position. */
  run(context: ToolContext): Promise<Place>
}

/** An imager's usual field. For a camera that is all it sees, or undefined while that is unknown. */
export function usualFieldOf(imager: LabImager): Imager['defaultField'] | undefined {
  const { driver, calibrations } = imager
  const calibration = driver.isCamera ? calibrations.current() : undefined
  const told = driver.isSizeGuessed ? undefined : driver.defaultField
  if (!calibration) return told

  const measured = viewOf(calibration, calibration.matrix)
  if (!told || !calibration.reported) return measured

  // The camera tells of a new region, binning or objective, and its error stays as it was.
  const toldThen = viewOf(calibration, calibration.reported)
  const scaled = (key: keyof typeof measured) => measured[key] * (told[key] / toldThen[key])
  return { width: scaled('width'), height: scaled('height'), step: scaled('step') }
}

/** Checks a field against the limits, and for a camera plans each axis's move as `set` would. */
export async function planApproach(
  imager: LabImager,
  wanted: Partial<Point>,
  size: Point,
): Promise<Approach> {
  const { centre, moves } = await aim(imager, wanted, size)
  const { axes, driver } = imager
  if (!axes || !driver.isCamera) return { centre, moves, timeoutMs: 0, run: async () => centre }

  const x = await planAlong(axes.x, wanted.x, size.x, moves)
  const y = await planAlong(axes.y, wanted.y, size.y, moves)
  return {
    centre: { x: x.centre, y: y.centre },
    moves: [...x.moves, ...y.moves],
    timeoutMs: x.timeoutMs + y.timeoutMs,
    run: async (context) => ({ x: await x.run(context), y: await y.run(context) }),
  }
}

/** Workflows hand a field's coordinates to its axes as they are, so the units must be the same. */
export function checkCameraAxes({ name, driver, axes }: LabImager): void {
  if (!axes || !driver.isCamera) return

  for (const axis of AXES) {
    const { id, unit } = axes[axis]
    const refuse = (why: string) => new InputError(`${name}: its ${axis} axis, ${id}, ${why}.`)

    if (!isWritable(axes[axis])) throw refuse('is read-only')
    if (!isLengthUnit(unit)) throw refuse('is not a length, such as mm or um')
    if (convertLength(1, unit, driver.unit) !== 1) {
      throw refuse(`is in ${unit}, but ${axes.x.id} is in ${driver.unit}. Give both the same unit`)
    }
  }
}

/** `aimed` are the moves of `aim`, which has just read the axis. */
async function planAlong(
  parameter: LabParameter,
  wanted: number | undefined,
  size: number,
  aimed: readonly Move[],
): Promise<Approach<number>> {
  const { id, unit, last } = parameter
  const from = aimed.find((move) => move.parameter === id)?.from ?? Number.NaN
  const target = wanted ?? Number(from)

  const stays = wanted === undefined || (last.quality === 'good' && isAlreadyAt(parameter, wanted))
  const { move, legs } = stays
    ? { move: { parameter: id, unit, from, to: target }, legs: [] }
    : await planMove(parameter, target)

  const centre = Number(move.to)
  const reach = [Math.min(centre - size / 2, ...legs.map(Number)), centre + size / 2] as const

  return {
    centre,
    moves: [{ ...move, reach }],
    timeoutMs: stays ? 0 : timeAllowedMs(parameter, legs),
    async run(context) {
      const value = stays ? await positionOf(parameter) : await drive(parameter, legs, context)
      context.readBack({ [id]: value })
      return Number(value)
    },
  }
}

async function positionOf(parameter: LabParameter): Promise<number> {
  const { value, quality } = await read(parameter)
  if (quality === 'good') return Number(value)
  throw new Error(`${parameter.id}: its reading is ${quality}, so no image was taken.`)
}
