import { setImmediate as yieldThread } from 'node:timers/promises'
import { z } from 'zod'
import { InputError } from '../../common/errors.ts'
import { bytesOfPixels } from '../../common/frames/frame.ts'
import { MOST_PROJECTED, raiseTo } from '../../common/frames/project.ts'
import { checkStride } from '../../common/frames/thin.ts'
import { parseInput } from '../executor/parse-input.ts'
import type { FrameTable } from '../store/frame-table.ts'

/** More would hold up Stop. */
const PIXELS_AT_ONCE = 2 ** 20

const Id = z.int().positive()

const Query = z.object({
  ids: z
    .string()
    .transform((list) => list.split(',').map(Number))
    .pipe(z.tuple([Id], Id))
    .refine((ids) => ids.length <= MOST_PROJECTED, `the limit is ${MOST_PROJECTED} frames`),
  channel: z.string().optional(),
  stride: z.coerce.number().default(1),
})

/** The highest value of each pixel among some frames, in their own type. */
export async function projectionOf(frames: FrameTable, query: unknown): Promise<Uint8Array> {
  const { ids, channel, stride } = parseInput('/frames/projection', Query, query)
  const first = frames.get(ids[0])
  checkStride(first, stride)
  const highest = await frames.thinned(first, stride, channel)

  for (const frame of ids.slice(1).map((id) => frames.get(id))) {
    const { id, width, height, dtype } = frame
    if (width !== first.width || height !== first.height || dtype !== first.dtype) {
      throw new InputError(`Frames ${first.id} and ${id} differ in size or type.`)
    }

    const plane = await frames.thinned(frame, stride, channel)
    for (let from = 0; from < plane.length; from += PIXELS_AT_ONCE) {
      const to = from + PIXELS_AT_ONCE
      raiseTo(highest.subarray(from, to), plane.subarray(from, to))
      await yieldThread()
    }
  }
  return bytesOfPixels(highest)
}
