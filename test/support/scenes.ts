/** Scenes, and true crops of them, for testing what matches one image with another. */
import { join } from 'node:path'
import { decodeImage } from '../../common/frames/decode-image.ts'
import { pixelToStage } from '../../common/frames/geometry.ts'
import { normalFrom } from '../../common/random.ts'

export const SAMPLES = ['sem-axons.png', 'ihc-colon.png', 'fluo-nuclei.tif', 'phase-cell.png']

/** A real sample in grey, from 0 to 1. */
export async function sampleScene(data, name) {
  const { frame } = await decodeImage(join(data, 'samples', name))
  const channels = frame.channels.slice(0, frame.channels.length < 3 ? 1 : 3)
  const grey = sceneOf(frame.width, frame.height, (x, y) =>
    channels.reduce((sum, { pixels }) => sum + pixels[y * frame.width + x], 0),
  )
  const peak = grey.values.reduce((a, b) => Math.max(a, b))
  return mapped(grey, (value) => value / peak)
}

export function sceneOf(width, height, valueAt) {
  const values = new Float64Array(width * height).map((_, i) =>
    valueAt(i % width, Math.floor(i / width)),
  )
  return { width, height, values }
}

export const mapped = (scene, change) => ({ ...scene, values: scene.values.map(change) })

/** Random texture whose grains are about `sigma` pixels in radius. */
export function texture(side, sigma, random) {
  const noise = sceneOf(side, side, () => normalFrom(random))
  return mapped(blurred(noise, sigma), (value) => 0.5 + 0.4 * sigma * value)
}

/** Round spots, all alike, on a dark ground. */
export function spots(side, count, sigma, random) {
  const scene = sceneOf(side, side, () => 0.05)
  for (let n = 0; n < count; n++) {
    const [x, y] = [random.between(0, side), random.between(0, side)]
    for (
      let row = Math.max(0, Math.ceil(y - 5 * sigma));
      row < Math.min(side, y + 5 * sigma);
      row++
    ) {
      for (let column = 0; column < side; column++) {
        scene.values[row * side + column] += Math.exp(
          -((column - x) ** 2 + (row - y) ** 2) / (2 * sigma ** 2),
        )
      }
    }
  }
  return scene
}

/** A part of a scene, whose corner may lie between pixels. Nothing wraps around. */
export function crop(scene, left, top, width, height = width) {
  const lanczos = (fraction) =>
    normalised(
      Array.from({ length: 13 }, (_, i) => sinc(i - 6 - fraction) * sinc((i - 6 - fraction) / 7)),
    )
  const [x, y] = [Math.round(left), Math.round(top)]
  return filtered(filtered(scene, lanczos(left - x), x, width), lanczos(top - y), y, height)
}

export function blurred(scene, sigma) {
  const radius = Math.ceil(4 * sigma)
  const kernel = normalised(
    Array.from({ length: 2 * radius + 1 }, (_, i) =>
      Math.exp(-((i - radius) ** 2) / (2 * sigma ** 2)),
    ),
  )
  return filtered(filtered(scene, kernel, 0, scene.width), kernel, 0, scene.height)
}

/** Photon counts, where a value of 1 gives `counts` on average. */
export function counted(scene, counts, random) {
  return mapped(scene, (value) => {
    const mean = Math.max(0, value * counts)
    if (mean > 30) return Math.round(mean + Math.sqrt(mean) * normalFrom(random))

    let count = 0
    for (let rest = Math.exp(mean) * random.between(0, 1); rest > 1; count++)
      rest *= random.between(0, 1)
    return count
  })
}

export function frameOf({ width, height, values }, geometry = null) {
  return { width, height, geometry, dtype: 'float64', channels: [{ name: 'grey', pixels: values }] }
}

/**
 * What a camera centred on (x, y) sees of a scene whose pixels are `pixelSize` wide, and which has
 * moved by `drift`. The frame tells its true geometry.
 */
export function viewOf(scene, pixelSize, view) {
  const { width, height, zoom = 1, degrees = 0, flip = false, unit = 'um' } = view
  const { drift = { x: 0, y: 0 } } = view
  const [cos, sin] = [Math.cos, Math.sin].map(
    (of) => (of((degrees * Math.PI) / 180) * pixelSize) / zoom,
  )
  const axes = {
    unit,
    perColumn: { x: cos, y: sin },
    perRow: flip ? { x: sin, y: -cos } : { x: -sin, y: cos },
  }
  const origin = pixelToStage(
    { ...axes, origin: view },
    { x: (1 - width) / 2, y: (1 - height) / 2 },
  )
  const geometry = { ...axes, origin }

  const seen = sceneOf(width, height, (column, row) => {
    const { x, y } = pixelToStage(geometry, { x: column, y: row })
    return bilinear(scene, (x - drift.x) / pixelSize, (y - drift.y) / pixelSize)
  })
  return frameOf(seen, geometry)
}

function bilinear({ width, height, values }, x, y) {
  if (x < 0 || y < 0 || x >= width - 1 || y >= height - 1) return 0.5

  const along = (at) => values[at] + (x % 1) * (values[at + 1] - values[at])
  const at = Math.floor(y) * width + Math.floor(x)
  return along(at) + (y % 1) * (along(at + width) - along(at))
}

const sinc = (x) => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x))

function normalised(kernel) {
  const total = kernel.reduce((a, b) => a + b)
  return kernel.map((weight) => weight / total)
}

/** Filters `count` columns from `first` on, and transposes them. */
function filtered({ width, height, values }, kernel, first, count) {
  const radius = (kernel.length - 1) / 2
  const result = new Float64Array(count * height)
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < count; x++) {
      let sum = 0
      for (let i = 0; i < kernel.length; i++) {
        sum +=
          kernel[i] * values[y * width + Math.min(width - 1, Math.max(0, first + x + i - radius))]
      }
      result[x * height + y] = sum
    }
  }
  return { width: height, height: count, values: result }
}
