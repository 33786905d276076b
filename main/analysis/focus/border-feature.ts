/**
 * A feature that the field's border cuts can't be focused on: blur spreads more of it into the field,
 * and a small shift of the image takes it out.
 */
import type { Frame, Point } from '../../../common/frames/frame.ts'
import { centrePixelOf } from '../../../common/frames/geometry.ts'
import { medianOf } from '../../../common/numbers.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Plane } from '../fft.ts'
import { clean, planeOf } from './blemishes.ts'

/** Along each side. */
const BLOCKS = 8

/** In standard deviations of a block's noise. */
const LEAST_PROMINENCE = 6

/** Features whose middle is further than this share of a side from the frame's are at its border. */
const BORDER = 0.35

/** If nearly all that a frame shows is at one border, gives its pixels from the frame's middle. */
export const borderFeatureOf = offThread(import.meta.url, findBorderFeature)

export function findBorderFeature(frame: Frame): Point | null {
  const plane = clean(planeOf(frame))
  const blocks = blocksOf(plane)
  const ground = medianOf(blocks.map(({ level }) => level)) ?? Number.NaN
  const noise = medianOf(blocks.map(({ error }) => error)) ?? Number.NaN

  const sum = { weight: 0, x: 0, y: 0 }
  for (const { x, y, level } of blocks) {
    const weight = Math.max(0, (level - ground) ** 2 - (LEAST_PROMINENCE * noise) ** 2)
    sum.weight += weight
    sum.x += weight * x
    sum.y += weight * y
  }

  const [x, y] = [sum.x / sum.weight, sum.y / sum.weight]
  const isAtBorder = Math.max(Math.abs(x - 0.5), Math.abs(y - 0.5)) > BORDER
  const middle = centrePixelOf(frame)
  return isAtBorder ? { x: x * frame.width - middle.x, y: y * frame.height - middle.y } : null
}

/** Each block's place as shares of the sides, its mean, and the error of that. */
function blocksOf({ width, height, values }: Plane) {
  const [across, down] = [Math.floor(width / BLOCKS), Math.floor(height / BLOCKS)]

  return Array.from({ length: BLOCKS ** 2 }, (_, index) => {
    const [x, y] = [(index % BLOCKS) / BLOCKS, Math.floor(index / BLOCKS) / BLOCKS]
    const corner = Math.round(y * height) * width + Math.round(x * width)
    let [total, steps] = [0, 0]

    for (let row = corner; row < corner + down * width; row += width) {
      for (let at = row; at < row + across; at++) {
        total += values[at] ?? 0
        if (at > row) steps += ((values[at] ?? 0) - (values[at - 1] ?? 0)) ** 2
      }
    }

    const variance = steps / (2 * down * (across - 1))
    const [level, error] = [total / (across * down), Math.sqrt(variance / (across * down))]
    return { x: x + 0.5 / BLOCKS, y: y + 0.5 / BLOCKS, level, error }
  })
}
