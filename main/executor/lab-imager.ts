import { InputError } from '../../common/errors.ts'
import type { Point } from '../../common/frames/frame.ts'
import type { Unit } from '../../common/presentation-schema.ts'
import type { Imager } from '../../instruments/contract.ts'
import type { Calibrations } from '../store/notebook.ts'
import type { Move } from '../store/records.ts'
import type { BackgroundReader } from './background-reader.ts'
import { intersect, type LabParameter, read } from './lab-parameter.ts'
import { checkLimit, type Limited } from './limits.ts'

export type Axis = keyof Point

export const AXES: readonly Axis[] = ['x', 'y']

/** A driver's imager, joined to the parameters that it moves. */
export interface LabImager {
  readonly name: string
  readonly driver: Imager
  readonly axes: Readonly<Record<Axis, LabParameter>> | undefined
  /** Its own instrument, and those of its axes. */
  readonly instruments: readonly string[]
  /** The parameters of those instruments. */
  readonly parameters: readonly LabParameter[]
  /** The rest of the lab's parameters, such as a filter wheel's. A frame records these too. */
  readonly surroundings: readonly LabParameter[]
  readonly calibrations: Calibrations
  readonly reader: BackgroundReader
}

/** For a place in an image, to a tenth of a pixel of the default field. */
export function unitOfPlaces({ driver }: LabImager): Unit {
  return { unit: driver.unit, tolerance: driver.defaultField.step / 10 }
}

/** Where the edges of a field must stay along one axis. */
export function limitsAlong({ name, driver, axes }: LabImager, axis: Axis): Limited {
  return {
    id: axes?.[axis].id ?? `${name}.${axis}`,
    unit: driver.unit,
    limits: intersect(axes?.[axis].limits, driver.limits?.[axis]),
  }
}

/** Resolves the centre of an area of this size, and checks its edges against the limits. */
export async function aim(
  imager: LabImager,
  wanted: Partial<Point>,
  size: Point,
): Promise<{ centre: Point; moves: Move[] }> {
  const x = await aimAlong(imager, 'x', wanted.x, size.x)
  const y = await aimAlong(imager, 'y', wanted.y, size.y)
  return { centre: { x: x.centre, y: y.centre }, moves: [...x.moves, ...y.moves] }
}

async function aimAlong(imager: LabImager, axis: Axis, wanted: number | undefined, size: number) {
  const parameter = imager.axes?.[axis]
  const reading = parameter && (await read(parameter))
  const limited = limitsAlong(imager, axis)

  if (reading?.quality === 'unreferenced') {
    throw new InputError(`${limited.id} is not referenced. Home it first.`)
  }

  // What a camera with no stage sees is called (0, 0), unless the caller names it.
  const fallback = imager.driver.isCamera && !parameter ? 0 : Number.NaN
  const centre = wanted ?? (reading?.quality === 'good' ? Number(reading.value) : fallback)
  if (!Number.isFinite(centre)) {
    throw new InputError(`${imager.name}: give ${axis}, since its present value is not known.`)
  }

  const reach = [centre - size / 2, centre + size / 2] as const
  checkLimit(limited, centre)
  for (const edge of reach) checkLimit(limited, edge, "the field's edge at")

  const { id, unit } = limited
  const moves = reading ? [{ parameter: id, unit, from: reading.value, to: centre, reach }] : []
  return { centre, moves }
}
