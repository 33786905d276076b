import { offThread } from '../worker/off-thread.ts'
import { channelOf, isColour } from './channels.ts'
import type { Contrast } from './contrast.ts'
import type { Frame } from './frame.ts'
import { drawImage } from './preview/image.ts'
import { drawPlot } from './preview/plot.ts'
import { loadSharp } from './sharp.ts'

export type Preview = {
  readonly mediaType: string
  readonly bytes: Uint8Array
  /** What the axes and the grey levels mean, in words. */
  readonly caption: string
}

const encodeOffThread = offThread(import.meta.url, encodePreview)

/** The picture of a frame that a vision model sees: stretched, bounded in size, with axes. */
export async function renderPreview(
  frame: Frame,
  { channel, contrast }: { readonly channel?: string; readonly contrast?: Contrast } = {},
): Promise<Preview> {
  const inColour = channel === undefined && frame.height > 1 && isColour(frame)
  const channels = inColour ? frame.channels : [channelOf(frame, channel)]
  const { width, height, geometry, dtype } = frame

  // Only what is shown is copied to the worker.
  return encodeOffThread({ width, height, geometry, dtype, channels }, contrast)
}

export async function encodePreview(frame: Frame, contrast?: Contrast): Promise<Preview> {
  const { canvas, caption } = frame.height === 1 ? drawPlot(frame) : drawImage(frame, contrast)
  const { width, height, channels, data } = canvas

  // Noise makes a PNG several times as large, and each picture is sent again in later rounds.
  const sharp = await loadSharp()
  const bytes = await sharp(data, { raw: { width, height, channels } })
    .toColourspace(channels === 1 ? 'b-w' : 'srgb')
    .jpeg({ quality: 80, optimiseCoding: false })
    .toBuffer()
  return { mediaType: 'image/jpeg', bytes, caption }
}
