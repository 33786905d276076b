/** Reads a stack's planes, and what is known of each. */
import { type DType, pixelArrays } from '../../../common/frames/frame.ts'
import { blankPixels, hasPiece, isPyramid, type Piece } from '../../../common/frames/pyramid.ts'
import { DamagedFrame } from '../../store/pixel-files.ts'
import type { FrameRecord } from '../../store/records.ts'
import { type Conditions, conditionsOf } from '../conditions.ts'
import type { Snapshot } from '../snapshot.ts'
import { isPresent, type Levels, piecesOf, type Slot, type Stack, type Taken } from './stack.ts'

/** `seconds` have passed since its stack `began`. */
export type PlaneFacts = Conditions & { readonly seconds: number }

/** A plane's levels are taken from about so many of its pixels, spread evenly. */
const SAMPLED_PIXELS = 2 ** 13

export function factsOf(stack: Stack, { frame }: Taken, snapshot: Snapshot): PlaneFacts {
  const record = snapshot.store.frames.get(frame)
  const seconds = (record.at - stack.began) / 1000
  return { ...conditionsOf(record, snapshot, stack.focus), seconds }
}

/** What stands for a piece that is missing: NaN if its type has that, and otherwise 0. */
export function blankPiece({ first, resolutions: [full] }: Stack): Uint8Array {
  const { width, height, tile } = full
  return new Uint8Array(blankPixels(first.dtype, (tile ?? width) * (tile ?? height)).buffer)
}

/**
 * Hands the bytes of each piece of each plane to `write`. They are good until it resolves. A plane
 * that can't all be read is marked as damaged, in its slot and in the snapshot.
 */
export async function readPlanes(
  stack: Stack,
  snapshot: Snapshot,
  write: (slot: Taken, piece: Piece, bytes: Uint8Array) => Promise<void>,
): Promise<void> {
  const pieces = stack.resolutions.flatMap((_, level) => piecesOf(stack, level))

  for (const slot of stack.slots.filter(isPresent)) {
    const frame = snapshot.store.frames.get(slot.frame)
    try {
      for (const piece of isPyramid(frame) ? pieces.filter((it) => hasPiece(frame, it)) : pieces) {
        const bytes = await snapshot.plane(frame, slot.layer, isPyramid(frame) ? piece : undefined)
        noteLevels(snapshot, slot, levelsOf(bytes, frame.dtype))
        await write(slot, piece, padded(bytes, frame, stack))
      }
    } catch (error) {
      if (!(error instanceof DamagedFrame)) throw error
      slot.missing = 'damaged'
      snapshot.damaged.set(slot.frame, error.message)
    }
  }
}

/** At the right and the bottom, as a pyramid's pieces are already. */
function padded(bytes: Uint8Array, { width, height }: FrameRecord, stack: Stack): Uint8Array {
  const [full] = stack.resolutions
  if (full.tile || (full.width === width && full.height === height)) return bytes

  const plane = blankPiece(stack)
  const [from, to] = [bytes.length / height, plane.length / full.height]
  for (let row = 0; row < height; row++)
    plane.set(bytes.subarray(row * from, (row + 1) * from), row * to)
  return plane
}

/** Undefined for a plane that is missing, has not been read, or has no finite pixel. */
export function levelsIn({ levels }: Snapshot, slot: Slot): Levels | undefined {
  return isPresent(slot) ? levels.get(`${slot.frame} ${slot.layer}`) : undefined
}

/** A pyramid has the range of all its pieces, and the mean of the last, which shows the whole. */
function noteLevels({ levels }: Snapshot, { frame, layer }: Taken, found: Levels): void {
  if (!Number.isFinite(found.mean)) return

  const { low, high } = levels.get(`${frame} ${layer}`) ?? found
  levels.set(`${frame} ${layer}`, {
    ...found,
    low: Math.min(low, found.low),
    high: Math.max(high, found.high),
  })
}

function levelsOf(bytes: Uint8Array<ArrayBuffer>, dtype: DType): Levels {
  const PixelArray = pixelArrays[dtype]
  const pixels = new PixelArray(bytes.buffer, 0, bytes.length / PixelArray.BYTES_PER_ELEMENT)
  let [low, high, sum, count] = [Infinity, -Infinity, 0, 0]

  // An odd stride doesn't keep to the same few columns of a sensor.
  const stride = Math.ceil(pixels.length / SAMPLED_PIXELS) | 1
  for (let i = 0; i < pixels.length; i += stride) {
    const value = pixels[i] ?? Number.NaN
    if (!Number.isFinite(value)) continue
    if (value < low) low = value
    if (value > high) high = value
    sum += value
    count++
  }
  return { low, high, mean: sum / count }
}
