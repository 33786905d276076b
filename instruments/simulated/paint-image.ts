import type { Point } from '../../common/frames/frame.ts'
import { clamp } from '../../common/numbers.ts'
import { emptyPlane, type Grid, type Plane, pitchOf } from './grid.ts'

/** A user's image. Each level has half the resolution of the one before. */
export type ImageSample = {
  readonly kind: 'image'
  readonly width: number
  readonly height: number
  /** In um. */
  readonly pixelSize: Point
  readonly levels: readonly Level[]
}

export type Level = {
  readonly width: number
  readonly height: number
  readonly values: Uint16Array
}

/** The stored value of the image's white. Brighter spots have room above it. */
export const SOLID = 8192

/** Each pixel is the mean of the image over its area. Closer up, that is linear interpolation. */
export function paintImage(sample: ImageSample, grid: Grid): Plane {
  const plane = emptyPlane(grid.width, grid.height)
  const pitch = pitchOf(grid)

  // On this level a pixel spans two to four values, which bounds the cost of a wide field.
  const wanted = Math.floor(Math.log2(pitch / Math.max(sample.pixelSize.x, sample.pixelSize.y))) - 1
  const index = clamp(wanted, 0, sample.levels.length - 1)
  const level = sample.levels[index]
  if (!level) return plane

  const size = { x: sample.pixelSize.x * 2 ** index, y: sample.pixelSize.y * 2 ** index }
  const span = { x: Math.max(pitch / size.x, 1), y: Math.max(pitch / size.y, 1) }
  const { origin, perColumn, perRow } = grid.geometry
  const left = origin.x + (sample.width * sample.pixelSize.x - span.x * size.x) / 2
  const top = origin.y + (sample.height * sample.pixelSize.y - span.y * size.y) / 2

  for (let row = 0; row < grid.height; row++) {
    for (let column = 0; column < grid.width; column++) {
      const x = (left + column * perColumn.x + row * perRow.x) / size.x
      const y = (top + column * perColumn.y + row * perRow.y) / size.y
      const sum = sumOver(level, x, y, x + span.x, y + span.y)
      plane.values[row * grid.width + column] = sum / (span.x * span.y * SOLID)
    }
  }
  return plane
}

/** Outside the image there is nothing. */
function sumOver(level: Level, left: number, top: number, right: number, bottom: number): number {
  const { width, height, values } = level
  let sum = 0

  for (let y = Math.max(Math.floor(top), 0); y < bottom && y < height; y++) {
    const rowShare = Math.min(y + 1, bottom) - Math.max(y, top)
    for (let x = Math.max(Math.floor(left), 0); x < right && x < width; x++) {
      const columnShare = Math.min(x + 1, right) - Math.max(x, left)
      sum += rowShare * columnShare * (values[y * width + x] ?? 0)
    }
  }
  return sum
}
