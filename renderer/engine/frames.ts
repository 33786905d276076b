import { LRUCache } from 'lru-cache'
import { MAX_FRAME_BYTES, type Pixels, pixelArrays } from '../../common/frames/frame.ts'
import { MOST_PROJECTED, raiseTo } from '../../common/frames/project.ts'
import type { FrameRecord } from '../../main/store/records.ts'

const recent = new LRUCache<string, ArrayBuffer>({
  max: 1000,
  maxSize: 256 * 2 ** 20,
  sizeCalculation: (bytes) => bytes.byteLength,
})

/** One channel's stored values, of every `stride`th column and row. */
export async function fetchPixels(
  frame: FrameRecord,
  channel: string,
  signal?: AbortSignal,
  stride = 1,
): Promise<Pixels> {
  const query = new URLSearchParams({ channel, stride: String(stride) })
  return fetchValues(frame, `/frames/${frame.id}/pixels?${query}`, signal)
}

/**
 * The highest value of each pixel among some frames like this one. They are asked for a few at a
 * time, so that of a stack that is growing only the last few are projected again.
 */
export async function fetchProjection(
  frame: FrameRecord,
  ids: readonly number[],
  channel: string,
  stride: number,
): Promise<Pixels> {
  if (ids.length === 1) return fetchPixels(frame, channel, undefined, stride)

  const partFrom = (from: number) => {
    const some = ids.slice(from, from + MOST_PROJECTED).join()
    const query = new URLSearchParams({ ids: some, channel, stride: String(stride) })
    return fetchValues(frame, `/frames/projection?${query}`)
  }

  const highest = (await partFrom(0)).slice()
  for (let from = MOST_PROJECTED; from < ids.length; from += MOST_PROJECTED) {
    raiseTo(highest, await partFrom(from))
  }
  return highest
}

async function fetchValues(frame: FrameRecord, url: string, signal?: AbortSignal): Promise<Pixels> {
  // The time tells apart frames of two databases that one address has served.
  const key = `${frame.at} ${url}`

  const bytes = recent.get(key) ?? (await (await request(url, { signal })).arrayBuffer())
  recent.set(key, bytes)
  return new pixelArrays[frame.dtype](bytes)
}

/** The planes of these frames, one after another, with no side longer than `side`. */
export async function fetchReduced(ids: readonly number[], side: number, channel?: string) {
  const query = new URLSearchParams({ ids: ids.join(), side: String(side) })
  if (channel !== undefined) query.set('channel', channel)

  const response = await request(`/frames/reduced?${query}`, {})
  return new Float32Array(await response.arrayBuffer())
}

export async function fetchBytes(url: string): Promise<ArrayBuffer> {
  return (await request(url, {})).arrayBuffer()
}

export function previewUrl(frame: number): string {
  return `/frames/${frame}/preview`
}

export async function uploadImage(file: File): Promise<FrameRecord> {
  if (file.size > MAX_FRAME_BYTES) {
    throw new Error(`${file.name} is larger than ${MAX_FRAME_BYTES / 2 ** 30} GiB.`)
  }

  const url = `/frames?${new URLSearchParams({ name: file.name })}`
  return (await request(url, { method: 'POST', body: file })).json()
}

async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init)
  if (!response.ok) throw new Error(await response.text())
  return response
}
