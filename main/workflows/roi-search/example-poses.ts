/** How the target's image lies on the sample, with its centre at (0, 0). */
import type { FrameShape, Geometry, Point } from '../../../common/frames/frame.ts'
import {
  centrePixelOf,
  distance,
  pixelSizeOf,
  pixelToStage,
} from '../../../common/frames/geometry.ts'
import { convertLength } from '../../../common/frames/units.ts'

/** A camera that is turned by less than this, in radians, counts as upright. */
const UPRIGHT = 0.01

/** By its own geometry, in `unit`. One with no scale is upright, with pixels of size `step`. */
export function asItLies(example: FrameShape, step: number, unit: string): Geometry {
  const { geometry } = example
  if (!geometry) return centred(example, unit, { x: step, y: 0 }, { x: 0, y: step })

  const factor = convertLength(1, geometry.unit, unit)
  return centred(example, unit, scaled(geometry.perColumn, factor), scaled(geometry.perRow, factor))
}

/**
 * A file doesn't say which way up it is: it may be as the console shows the sample, or as a turned
 * or flipped camera saved it. This is the second, unless the two are the same.
 */
export function asCameraSaved(example: FrameShape, lying: Geometry, camera: Geometry): Geometry[] {
  const [own, cameras] = [pixelSizeOf(lying), pixelSizeOf(camera)]
  const perColumn = scaled(camera.perColumn, own.x / cameras.x)
  const perRow = scaled(camera.perRow, own.y / cameras.y)

  const isAlong = (a: Point, b: Point) => distance(a, b) < UPRIGHT * own.x
  const isSame = isAlong(perColumn, lying.perColumn) && isAlong(perRow, lying.perRow)
  return isSame ? [] : [centred(example, lying.unit, perColumn, perRow)]
}

function centred(shape: FrameShape, unit: string, perColumn: Point, perRow: Point): Geometry {
  const fromCorner = { unit, origin: { x: 0, y: 0 }, perColumn, perRow }
  return { ...fromCorner, origin: scaled(pixelToStage(fromCorner, centrePixelOf(shape)), -1) }
}

function scaled({ x, y }: Point, factor: number): Point {
  return { x: x * factor, y: y * factor }
}
