import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { z } from 'zod'
import { form } from '../../common/form-hints.ts'
import { channelOf } from '../../common/frames/channels.ts'
import type { Frame } from '../../common/frames/frame.ts'
import { isPyramid } from '../../common/frames/pyramid.ts'
import { readImage } from '../../common/frames/read-image.ts'
import { pixelsIn } from '../analysis/crop.ts'
import type { Readable } from '../analysis/pieces.ts'
import type { Box } from '../analysis/registration/plane.ts'
import type { FrameRecord } from '../store/records.ts'
import { locateExample } from './example-images.ts'
import type { ToolContext } from './tool.ts'

/** An image in a tool's or a workflow's input. */
export const ImageSource = z
  .union([z.int().positive(), z.string().min(1)], { error: 'expected a frame id or a path' })
  .meta(form({ names: 'image', upFront: true, about: '' }))
  .describe('A frame id, or the path of a TIFF, PNG, JPEG or NPY file')

export type ImageSource = z.infer<typeof ImageSource>

/** A frame id, also one written as text, or else an absolute path. */
export function locateImage(source: ImageSource, folder: string): number | string {
  if (typeof source === 'number' || /^\d+$/.test(source)) return Number(source)
  return locateExample(source) ?? locateFile(source, folder)
}

/** A path in an input starts from the run's folder, or with `~` from home. */
export function locateFile(path: string, folder: string): string {
  return resolve(folder, path.replace(/^~(?=$|[\\/])/, homedir))
}

/** One channel of a frame or a file, by default its first. */
export async function loadImage(
  context: ToolContext,
  located: number | string,
  channel?: string,
): Promise<Frame> {
  const frame = await loadWholeImage(context, located)
  return { ...frame, channels: [channelOf(frame, channel)] }
}

export async function loadWholeImage(
  context: ToolContext,
  located: number | string,
): Promise<Frame> {
  if (typeof located === 'number') return context.loadFrame(located)
  return (await readImage(located, { allChannels: true })).frame
}

/** As `loadImage`, for work that takes a piece at a time. */
export async function openImage(
  context: ToolContext,
  located: number | string,
  channel?: string,
): Promise<Readable> {
  const mosaic = mosaicAt(context, located)
  if (mosaic) return openMosaic(context, mosaic, channel)

  const frame = await loadImage(context, located, channel)
  const { width, height, geometry, dtype } = frame
  return { width, height, geometry, dtype, read: async (box) => pixelsIn(frame, box) }
}

/** The image, if it is one that is kept in pieces. */
export function mosaicAt(
  { frames }: ToolContext,
  located: number | string,
): FrameRecord | undefined {
  const record = typeof located === 'number' ? frames.get(located) : undefined
  return record && isPyramid(record) ? record : undefined
}

export function openMosaic(
  { frames, signal }: ToolContext,
  mosaic: FrameRecord,
  channel?: string,
): Readable {
  const { width, height, geometry, dtype } = mosaic

  function read({ left: x, top: y, ...size }: Box) {
    signal.throwIfAborted()
    return frames.region(mosaic, { x, y, ...size }, channel)
  }
  return { width, height, geometry, dtype, read }
}

export function describeImage(located: number | string): string {
  return typeof located === 'number' ? `frame ${located}` : located
}
