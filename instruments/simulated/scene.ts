/** Frames at a camera's pace: the sample is painted once, and each frame is cut from that. */
import type { Channel, Point } from '../../common/frames/frame.ts'
import { stageToPixel } from '../../common/frames/geometry.ts'
import { normalFrom, seededRandom } from '../../common/random.ts'
import { type FlatField, flatFieldOf } from './camera-flaws.ts'
import {
  type ChannelName,
  FULL_SCALE,
  MANY_PHOTONS,
  poissonQuantile,
  responseOf,
  withHotPixels,
} from './detector.ts'
import { type Fluorescence, fadingBetween } from './fluorescence.ts'
import { type Grid, widen } from './grid.ts'
import { onSample, paint } from './render.ts'
import type { Sample } from './sample.ts'
import type { View } from './view.ts'

export const SCENE_MODULE = import.meta.url

/** The blurred sample in and around a field. Its arrays are shared, so no worker copies them. */
export type Scene = {
  readonly grid: Grid
  readonly sigma: number
  readonly fluorescence: Fluorescence | undefined
  readonly planes: readonly (readonly [ChannelName, Float32Array])[]
  readonly flatField: FlatField | null
}

/** How many pixels the image may drift or be moved before the sample is painted again. */
const MARGIN = 24

/** Noise is looked up among this many draws, by the top bits of a random number. */
const DRAW_BITS = 11
const DRAWS = 2 ** DRAW_BITS
/** For a few photons, each mean that is a multiple of one over this has its own draws. */
const LEVELS_PER_PHOTON = 16

let noiseTables: { readonly bell: Float32Array; readonly few: Uint8Array } | undefined

export function paintScene(sample: Sample, frame: Grid, view: View): Scene {
  const { offset, blur, detector, fluorescence } = view
  const grid = widen(onSample(frame, offset), 1, MARGIN)
  const { emission, absorption } = paint(sample, grid, view)
  const flat = detector.flaws && flatFieldOf(frame, detector.flaws, detector.seed)

  return {
    grid,
    sigma: blur.sigma,
    fluorescence,
    planes: [
      ['signal', shared(emission.values)],
      ...(absorption ? [['transmission', shared(absorption.values)] as const] : []),
    ],
    flatField: flat ? { gain: shared(flat.gain), dark: shared(flat.dark) } : null,
  }
}

export function shows(scene: Scene, frame: Grid, view: View): boolean {
  const { x, y } = cornerOf(scene, frame, view)
  const [painted, seen] = [scene.fluorescence, view.fluorescence]
  const isAlike = painted?.dye === seen?.dye && painted?.defocus === seen?.defocus
  return (
    isAlike && scene.sigma === view.blur.sigma && Math.min(x, y) >= 0 && Math.max(x, y) < 2 * MARGIN
  )
}

/** The channels of one frame that the scene `shows`, with noise of their own. */
export function filmScene(scene: Scene, frame: Grid, view: View): Channel[] {
  const { flatField } = scene
  const corner = cornerOf(scene, frame, view)
  const noDark = new Float32Array(frame.width)

  const [painted, seen] = [scene.fluorescence, view.fluorescence]
  const fading = painted && seen ? fadingBetween(painted, seen) : 1

  return scene.planes.map(([name, plane]) => {
    const { seed, noise, frameNumber } = view.detector
    const random = seededRandom(seed, 'noise', name, frameNumber)
    const { bare, slope } = responseOf(name, view.detector)
    const response = { bare, slope: slope * fading }
    const pixels = new Uint16Array(frame.width * frame.height)
    const means = new Float32Array(frame.width)

    for (let row = 0, start = 0; row < frame.height; row++, start += frame.width) {
      const from = { x: corner.x, y: corner.y + row }
      lightRow(means, plane, scene.grid.width, from, response)
      if (flatField) multiply(means, flatField.gain.subarray(start))
      countRow(
        pixels.subarray(start),
        means,
        flatField?.dark.subarray(start) ?? noDark,
        noise,
        random.bits(),
      )
    }
    return withHotPixels(name, pixels, view.detector)
  })
}

/** Where in the scene the frame's first pixel lies. */
function cornerOf({ grid }: Scene, frame: Grid, { offset }: View): Point {
  return stageToPixel(grid.geometry, onSample(frame, offset).geometry.origin)
}

/** The mean counts along a row that begins between the plane's pixels, by linear interpolation. */
function lightRow(
  means: Float32Array,
  plane: Float32Array,
  width: number,
  from: Point,
  { bare, slope }: ReturnType<typeof responseOf>,
): void {
  const [right, down] = [from.x % 1, from.y % 1]
  const upper = plane.subarray(Math.floor(from.y) * width + Math.floor(from.x))
  const lower = upper.subarray(width)
  let left = (upper[0] ?? 0) * (1 - down) + (lower[0] ?? 0) * down

  for (let i = 0; i < means.length; i++) {
    const next = (upper[i + 1] ?? 0) * (1 - down) + (lower[i + 1] ?? 0) * down
    const mean = bare + slope * (left + right * (next - left))
    means[i] = Math.max(mean, 0)
    left = next
  }
}

/** The detector's own model of noise, from tables and the cheapest of random numbers. */
function countRow(
  pixels: Uint16Array,
  means: Float32Array,
  dark: Float32Array,
  noise: number,
  seed: number,
): void {
  noiseTables ??= { bell: bellDraws(), few: fewPhotonDraws() }
  const { bell, few } = noiseTables
  // Imported constants would be looked up again for each pixel.
  const many = MANY_PHOTONS | 0
  const fullScale = FULL_SCALE | 0

  for (let i = 0, bits = seed | 0; i < means.length; i++) {
    bits = (Math.imul(bits, 1_664_525) + 1_013_904_223) | 0
    const draw = bits >>> (32 - DRAW_BITS)
    const mean = means[i] ?? 0
    const error =
      mean > many
        ? Math.sqrt(mean) * (bell[draw] ?? 0)
        : (few[((mean * LEVELS_PER_PHOTON + 0.5) | 0) * DRAWS + draw] ?? 0) - mean

    const counts = (mean + noise * error + (dark[i] ?? 0) + 0.5) | 0
    pixels[i] = Math.min(Math.max(counts, 0), fullScale)
  }
}

/** With a mean of exactly 0 and a variance of exactly 1. */
function bellDraws(): Float32Array {
  const random = seededRandom('bell')
  const half = Array.from({ length: DRAWS / 2 }, () => normalFrom(random))
  const spread = Math.hypot(...half) / Math.sqrt(half.length)
  return Float32Array.from(half.flatMap((draw) => [draw / spread, -draw / spread]))
}

function fewPhotonDraws(): Uint8Array {
  return new Uint8Array((MANY_PHOTONS * LEVELS_PER_PHOTON + 1) * DRAWS).map((_, i) =>
    poissonQuantile(Math.floor(i / DRAWS) / LEVELS_PER_PHOTON, ((i % DRAWS) + 0.5) / DRAWS),
  )
}

function multiply(means: Float32Array, gains: Float32Array): void {
  for (let i = 0; i < means.length; i++) means[i] = (means[i] ?? 0) * (gains[i] ?? 1)
}

function shared(values: Float32Array): Float32Array {
  const copy = new Float32Array(new SharedArrayBuffer(values.byteLength))
  copy.set(values)
  return copy
}
