/** Reads a stack's planes, and what is known of each. */
import { type DType, pixelArrays } from '../../../common/frames/frame.ts'
import { planeBytesOf } from '../../store/frame-table.ts'
import { DamagedFrame } from '../../store/pixel-files.ts'
import type { FrameRecord } from '../../store/records.ts'
import { type Conditions, conditionsOf } from '../conditions.ts'
import type { Snapshot } from '../snapshot.ts'
import { isPresent, type Levels, type Slot, type Stack, type Taken } from './stack.ts'

/** `seconds` have passed since its stack `began`. */
export type PlaneFacts = Conditions & { readonly seconds: number }

/** So many planes are read and written at once, as far as they fit in `LANE_BYTES` together. */
const LANES = 6
const LANE_BYTES = 2 ** 27

/** A plane's levels are taken from about so many of its pixels, spread evenly. */
const SAMPLED_PIXELS = 2 ** 14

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
 * Hands each plane's bytes to `write`, several at a time. They are good until it resolves. A plane that
 * can't be read is marked as damaged, in its slot and in the snapshot.
 */
export async function readPlanes(
  stack: Stack,
  snapshot: Snapshot,
  write: (slot: Taken, bytes: Uint8Array) => Promise<void>,
): Promise<void> {
  const waiting = stack.slots.filter(isPresent).reverse()
  const size = planeBytesOf(stack.first)

  async function lane(): Promise<void> {
    const bytes = new Uint8Array(size)
    for (let slot = waiting.pop(); slot; slot = waiting.pop()) {
      try {
        snapshot.throwIfHalted()
        await snapshot.store.frames.readChannel(slot.frame, slot.layer, bytes)
        noteLevels(snapshot, slot, levelsOf(bytes, stack.first.dtype))
        await write(slot, bytes)
      } catch (error) {
        if (!(error instanceof DamagedFrame)) {
          waiting.length = 0
          throw error
        }
        slot.missing = 'damaged'
        snapshot.damaged.set(slot.frame, error.message)
      }
    }
  }

  const length = Math.min(LANES, waiting.length, Math.ceil(LANE_BYTES / size))
  // All must have ended before a failure has their files removed.
  for (const outcome of await Promise.allSettled(Array.from({ length }, lane))) {
    if (outcome.status === 'rejected') throw outcome.reason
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
  const pixels = new pixelArrays[dtype](bytes.buffer)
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
