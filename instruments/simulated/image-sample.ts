import { autoContrast } from '../../common/frames/contrast.ts'
import { decodeImage } from '../../common/frames/decode-image.ts'
import type { Frame } from '../../common/frames/frame.ts'
import { statisticsOf } from '../../common/frames/statistics.ts'
import { offThread } from '../../common/worker/off-thread.ts'
import { type ImageSample, type Level, SOLID } from './paint-image.ts'

const DEFAULT_PIXEL_SIZE = 0.1

export const loadImageSample = offThread(import.meta.url, readImageSample)

export async function readImageSample(path: string, pixelSize?: number): Promise<ImageSample> {
  const image = await decodeImage(path)
  const { width, height } = image.frame

  let level = brightnessOf(image.frame)
  const levels = [level]
  while (Math.max(level.width, level.height) > 1) {
    level = halve(level)
    levels.push(level)
  }

  const x = pixelSize ?? image.pixelSize?.x ?? DEFAULT_PIXEL_SIZE
  const y = pixelSize ?? image.pixelSize?.y ?? DEFAULT_PIXEL_SIZE
  return { kind: 'image', width, height, pixelSize: { x, y }, levels }
}

/** The channels' mean, scaled linearly so that a few wild pixels don't dim all the others. */
function brightnessOf({ width, height, channels }: Frame): Level {
  const mean = new Float32Array(width * height)
  for (const { pixels } of channels) {
    for (let i = 0; i < mean.length; i++) {
      mean[i] = (mean[i] ?? 0) + (pixels[i] ?? 0) / channels.length
    }
  }

  const { low, high } = autoContrast(mean)
  const { min, max } = statisticsOf([mean])
  const black = min === max ? low : Math.max(min ?? low, low - (high - low))
  const scale = SOLID / (high - black)

  const level = sharedLevel(width, height)
  for (let i = 0; i < mean.length; i++) {
    level.values[i] = Math.min(Math.max(((mean[i] ?? 0) - black) * scale + 0.5, 0), 65_535)
  }
  return level
}

function halve({ width, height, values }: Level): Level {
  const half = sharedLevel(Math.ceil(width / 2), Math.ceil(height / 2))
  const at = (x: number, y: number) => (x < width && y < height ? (values[y * width + x] ?? 0) : 0)

  for (let y = 0; y < height; y += 2) {
    for (let x = 0; x < width; x += 2) {
      const sum = at(x, y) + at(x + 1, y) + at(x, y + 1) + at(x + 1, y + 1)
      half.values[(y / 2) * half.width + x / 2] = Math.round(sum / 4)
    }
  }
  return half
}

/** Shared memory reaches the worker at each exposure without being copied. */
function sharedLevel(width: number, height: number): Level {
  return { width, height, values: new Uint16Array(new SharedArrayBuffer(2 * width * height)) }
}
