import { fixedContrastOf, sharedContrast } from '../../common/frames/contrast.ts'
import { thinnedSizeOf, wholeOf } from '../../common/frames/thin.ts'
import type { FrameRecord } from '../../main/store/records.ts'
import { fetchPixels } from '../engine/frames.ts'
import { COLOUR_MAPS, PRIMARIES } from './colour-maps.ts'
import { isInColour } from './layers.ts'
import { paint } from './paint.ts'

/** A whole frame, stretched, in colour if it has any. Only the pixels that it shows are fetched. */
export async function fetchPicture(
  frame: FrameRecord,
  longestSide: number,
  signal?: AbortSignal,
): Promise<ImageData> {
  const stride = Math.ceil(Math.max(frame.width, frame.height) / longestSide)
  const inColour = isInColour(frame)
  const names = inColour ? frame.channels : frame.channels.slice(0, 1)
  const channels = await Promise.all(names.map((name) => fetchPixels(frame, name, signal, stride)))

  const contrast = fixedContrastOf(frame) ?? sharedContrast(channels)
  const layers = channels.map((pixels, index) => {
    const colours = (inColour && PRIMARIES[index]) || COLOUR_MAPS.grey
    return { pixels, contrast, colours, log: false }
  })
  return new ImageData(paint(layers), thinnedSizeOf(wholeOf(frame, stride)).width)
}

export function showOn(canvas: HTMLCanvasElement | null, picture: ImageData): void {
  if (!canvas) return

  // To set a size, even the same, makes a new surface.
  if (canvas.width !== picture.width) canvas.width = picture.width
  if (canvas.height !== picture.height) canvas.height = picture.height
  canvas.getContext('2d')?.putImageData(picture, 0, 0)
}
