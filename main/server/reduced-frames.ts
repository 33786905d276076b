import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { InputError } from '../../common/errors.ts'
import {
  MOST_REDUCED,
  REDUCED_SIDES,
  reducedSize,
  shownChannels,
} from '../../common/frames/reduce.ts'
import { reduceOffThread } from '../analysis/reduce-plane.ts'
import { parseInput } from '../executor/parse-input.ts'
import type { FrameTable } from '../store/frame-table.ts'
import type { FrameRecord } from '../store/records.ts'

const CACHE_BYTES = 32 * 1024 * 1024

const Query = z.object({
  ids: z
    .string()
    .transform((list) => list.split(',').map(Number))
    .pipe(z.array(z.int().positive()).max(MOST_REDUCED.frames)),
  side: z.coerce.number().pipe(z.literal(REDUCED_SIDES)),
  channel: z.string().optional(),
})

/** Answers a query with the reduced planes of its frames, one after another. */
export function reducedFrames(frames: FrameTable): (query: unknown) => Promise<Uint8Array> {
  const cache = new LRUCache<string, Float32Array>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (plane) => plane.byteLength,
  })

  async function planeOf(frame: FrameRecord, channel: string, side: number) {
    const key = `${frame.id} ${side} ${channel}`
    const overview = () => frames.overview(frame.id, 2 * side, [channel])
    const plane =
      cache.get(key) ?? (await reduceOffThread(await overview(), reducedSize(frame, side)))

    cache.set(key, plane)
    return new Uint8Array(plane.buffer)
  }

  return async (query) => {
    const { ids, side, channel } = parseInput('/frames/reduced', Query, query)
    const records = ids.map((id) => frames.get(id))
    checkSize(records, side)

    const planes = []
    for (const frame of records) {
      for (const name of shownChannels(frame.channels, channel)) {
        planes.push(await planeOf(frame, name, side))
      }
    }
    return Buffer.concat(planes)
  }
}

function checkSize(frames: readonly FrameRecord[], side: number): void {
  const sizes = frames.map((frame) => reducedSize(frame, side))
  const pixels = sizes.reduce((sum, { width, height }) => sum + width * height, 0)
  if (pixels <= MOST_REDUCED.pixels) return

  throw new InputError(`That is ${pixels} pixels, and the limit is ${MOST_REDUCED.pixels}.`)
}
