import { InputError } from '../../../common/errors.ts'
import type { Frame, Geometry, Point } from '../../../common/frames/frame.ts'
import { centrePixelOf, pixelToStage, stageToPixel } from '../../../common/frames/geometry.ts'
import { convertLength } from '../../../common/frames/units.ts'
import type { Plane, Size } from '../fft.ts'
import { cleanPlane } from './clean.ts'
import { fillGaps } from './fill-gaps.ts'
import { emptyPlane } from './plane.ts'

/** Two frames with the same pixel size and orientation. Each keeps its centre. */
export type CommonGrid = {
  readonly template: Plane
  readonly image: Plane
  /** The image's own pixel under the template's centre, given the offset between the planes. */
  centreAt(offset: Point): Point
}

export const SMALLEST_SIDE = 8

const SAME: Geometry = {
  unit: '',
  origin: { x: 0, y: 0 },
  perColumn: { x: 1, y: 0 },
  perRow: { x: 0, y: 1 },
}

/** Resamples the finer frame. A frame with no geometry is taken to have the other's pixels. */
export function commonGrid(template: Frame, image: Frame): CommonGrid {
  const known = template.geometry && image.geometry
  const ofImage = known ? axesOf(image.geometry, image.geometry.unit) : SAME
  const ofTemplate = known ? axesOf(template.geometry, ofImage.unit) : SAME
  const grid = pixelAreaOf(ofTemplate) > 1.01 * pixelAreaOf(ofImage) ? ofTemplate : ofImage

  const a = onGrid(template, ofTemplate, grid)
  const b = onGrid(image, ofImage, grid)

  function centreAt(offset: Point): Point {
    const x = offset.x + (a.width - b.width) / 2
    const y = offset.y + (a.height - b.height) / 2
    const fromCentre = stageToPixel(ofImage, pixelToStage(grid, { x, y }))
    const centre = centrePixelOf(image)
    return { x: centre.x + fromCentre.x, y: centre.y + fromCentre.y }
  }
  return { template: a, image: b, centreAt }
}

export function pointInUnit({ x, y }: Point, from: string, to: string): Point {
  return { x: convertLength(x, from, to), y: convertLength(y, from, to) }
}

function axesOf(geometry: Geometry, unit: string): Geometry {
  return {
    unit,
    origin: { x: 0, y: 0 },
    perColumn: pointInUnit(geometry.perColumn, geometry.unit, unit),
    perRow: pointInUnit(geometry.perRow, geometry.unit, unit),
  }
}

function pixelAreaOf({ perColumn, perRow }: Geometry): number {
  return Math.abs(perColumn.x * perRow.y - perColumn.y * perRow.x)
}

function onGrid(frame: Frame, own: Geometry, grid: Geometry): Plane {
  const across = stageToPixel(grid, own.perColumn)
  const down = stageToPixel(grid, own.perRow)
  const size = {
    width: Math.round(Math.abs(across.x) * frame.width + Math.abs(down.x) * frame.height),
    height: Math.round(Math.abs(across.y) * frame.width + Math.abs(down.y) * frame.height),
  }
  if (!(Math.min(size.width, size.height, frame.width, frame.height) >= SMALLEST_SIDE)) {
    throw new InputError(
      `An image of ${frame.width} x ${frame.height} pixels is too small to match. It must cover ` +
        `${SMALLEST_SIDE} x ${SMALLEST_SIDE} pixels of the coarser of the two images.`,
    )
  }

  const plane = cleanPlane(frame)
  const mismatch = Math.hypot(across.x - 1, across.y, down.x, down.y - 1)
  if (mismatch * Math.max(frame.width, frame.height) < 0.01) return plane

  return resampled(plane, size, stageToPixel(own, grid.perColumn), stageToPixel(own, grid.perRow))
}

/** `across` and `down` are the steps in the source from one new column or row to the next. */
function resampled(source: Plane, size: Size, across: Point, down: Point): Plane {
  const result = emptyPlane(size)
  const from = centrePixelOf(source)
  const to = centrePixelOf(size)
  const reach = {
    x: Math.max(1, Math.hypot(across.x, down.x)),
    y: Math.max(1, Math.hypot(across.y, down.y)),
  }

  for (let row = 0; row < size.height; row++) {
    for (let column = 0; column < size.width; column++) {
      const x = from.x + (column - to.x) * across.x + (row - to.y) * down.x
      const y = from.y + (column - to.x) * across.y + (row - to.y) * down.y
      result.values[row * size.width + column] = sample(source, x, y, reach)
    }
  }
  return fillGaps(result)
}

/** Cubic interpolation, widened by `reach` so that larger pixels average what they cover. */
function sample({ width, height, values }: Plane, x: number, y: number, reach: Point): number {
  if (x < -0.5 || y < -0.5 || x > width - 0.5 || y > height - 0.5) return Number.NaN

  const left = Math.max(0, Math.ceil(x - 2 * reach.x))
  const right = Math.min(width - 1, x + 2 * reach.x)
  const bottom = Math.min(height - 1, y + 2 * reach.y)
  let sum = 0
  let total = 0

  for (let row = Math.max(0, Math.ceil(y - 2 * reach.y)); row <= bottom; row++) {
    const ofRow = catmullRom(Math.abs(row - y) / reach.y)
    for (let column = left; column <= right; column++) {
      const weight = ofRow * catmullRom(Math.abs(column - x) / reach.x)
      sum += weight * (values[row * width + column] ?? 0)
      total += weight
    }
  }
  return sum / total
}

function catmullRom(t: number): number {
  return t < 1 ? (1.5 * t - 2.5) * t * t + 1 : ((-0.5 * t + 2.5) * t - 4) * t + 2
}
