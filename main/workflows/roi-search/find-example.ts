/** The numerical work of a search by example. It runs in the worker. */
import { InputError } from '../../../common/errors.ts'
import type { Frame, Point } from '../../../common/frames/frame.ts'
import { pixelToStage } from '../../../common/frames/geometry.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { matchOnThisThread } from '../../analysis/registration/match.ts'
import type { PlacedFrame } from './cells.ts'
import { boundsOf, pitchOf, sizeOf } from './footprint.ts'
import { countDetails, detailLeft, likeness } from './likeness.ts'

/** A target centred on a corner of the area shows a quarter of itself. */
const LEAST_IN_VIEW = 0.2

/** Dust scores at least this share as well over another part of the sample. Poor scores all do. */
const RECURRING = 0.8
const LEAST_SUSPECT = 0.6

const FEWEST_PIXELS = 16
const FEWEST_COARSE_PIXELS = 20
const LEAST_COARSE_DETAIL = 0.4

export const findExampleOffThread = offThread(import.meta.url, findExample)
export const appraiseOffThread = offThread(import.meta.url, appraise)

/**
 * Up to `most` places for each pose where the example's centre may lie, with their likeness. One that
 * all the `witnesses` have in the same pixels is left out, as dust would be.
 */
export async function findExample(
  poses: readonly PlacedFrame[],
  frame: PlacedFrame,
  witnesses: readonly Frame[],
  most: number,
): Promise<(Point & { score: number })[]> {
  const image = inGrey(frame)
  const overlaid = witnesses.map((witness) => inGrey({ ...witness, geometry: frame.geometry }))
  const places = []

  for (const example of poses.map(inGrey)) {
    const matches = await matchOnThisThread(example, image, { minOverlap: LEAST_IN_VIEW, most })
    for (const { pixel } of matches) {
      const place = pixelToStage(image.geometry, pixel)
      const score = likeness(example, image, place)
      const recurs = (other: PlacedFrame) => likeness(example, other, place) > RECURRING * score
      const isCamera = overlaid.length > 0 && score > LEAST_SUSPECT && overlaid.every(recurs)
      if (!isCamera) places.push({ ...place, score })
    }
  }
  return places
}

/** `zoom` is the first of `zooms` whose pixels the example survives. Refuses a useless example. */
export function appraise(image: PlacedFrame, step: number, zooms: readonly number[]) {
  const example = inGrey(image)
  const { width, height } = sizeOf(boundsOf(example))
  const pixelsAt = (zoom: number) => {
    return Math.round(Math.min(width, height) / Math.max(step * zoom, pitchOf(example)))
  }

  if (pixelsAt(1) < FEWEST_PIXELS) {
    throw new InputError(
      `The target is ${pixelsAt(1)} pixels across, and at least ${FEWEST_PIXELS} are needed. ` +
        'Use a larger image of it, or a smaller step. Nothing moved.',
    )
  }
  if (detailLeft(example, 0) === 0) {
    throw new InputError("The target's image is blank. Nothing moved.")
  }

  const survives = (zoom: number) =>
    pixelsAt(zoom) >= FEWEST_COARSE_PIXELS &&
    detailLeft(example, step * zoom) >= LEAST_COARSE_DETAIL
  return { zoom: zooms.find(survives) ?? 1, details: countDetails(example) }
}

function inGrey(frame: PlacedFrame): PlacedFrame {
  const { width, height, channels } = frame
  if (channels.length === 1) return frame

  const pixels = new Float32Array(width * height).map((_, at) => {
    return channels.reduce((sum, channel) => sum + Number(channel.pixels[at]), 0)
  })
  return { ...frame, dtype: 'float32', channels: [{ name: 'grey', pixels }] }
}
