/** Reads a stack's planes, and what is known of each. */
import { type DType, pixelArrays } from '../../../common/frames/frame.ts'
import { DamagedFrame } from '../../store/pixel-files.ts'
import type { FrameRecord } from '../../store/records.ts'
import { type Conditions, conditionsOf } from '../conditions.ts'
import type { Snapshot } from '../snapshot.ts'
import { isPresent, type Levels, type Slot, type Stack, type Taken } from './stack.ts'

/** `seconds` have passed since its stack `began`. */
export type PlaneFacts = Conditions & { readonly seconds: number }

/** A plane's levels are taken from about so many of its pixels, spread evenly. */
const SAMPLED_PIXELS = 2 ** 13

export function factsOf(stack: Stack, { frame }: Taken, snapshot: Snapshot): PlaneFacts {
  const record = snapshot.store.frames.get(frame)
  const seconds = (record.at - stack.began) / 1000
  return { ...conditionsOf(record, snapshot, stack.focus), seconds }
}

/** What stands for a missing plane's pixels: NaN if their type has it, and otherwise 0. */
export function blankOf({ dtype }: FrameRecord, pixels: number): Uint8Array {
  const blank = new pixelArrays[dtype](pixels)
  return new Uint8Array((dtype.startsWith('float') ? blank.fill(Number.NaN) : blank).buffer)
}

/**
 * Hands each plane's bytes to `write`. They are good until it resolves. A plane that can't be read is
 * marked as damaged, in its slot and in the snapshot.
 */
export async function readPlanes(
  stack: Stack,
  snapshot: Snapshot,
  write: (slot: Taken, bytes: Uint8Array) => Promise<void>,
): Promise<void> {
  for (const slot of stack.slots.filter(isPresent)) {
    try {
      const bytes = await snapshot.plane({ ...stack.first, id: slot.frame }, slot.layer)
      noteLevels(snapshot, slot, levelsOf(bytes, stack.first.dtype))
      await write(slot, bytes)
    } catch (error) {
      if (!(error instanceof DamagedFrame)) throw error
      slot.missing = 'damaged'
      snapshot.damaged.set(slot.frame, error.message)
    }
  }
}

/** Undefined for a plane that is missing, has not been read, or has no finite pixel. */
export function levelsIn({ levels }: Snapshot, slot: Slot): Levels | undefined {
  return isPresent(slot) ? levels.get(`${slot.frame} ${slot.layer}`) : undefined
}

function noteLevels({ levels }: Snapshot, { frame, layer }: Taken, found: Levels): void {
  if (Number.isFinite(found.mean)) levels.set(`${frame} ${layer}`, found)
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
