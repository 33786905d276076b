import { clamp } from '../../common/numbers.ts'
import { convolve, convolveSeparable, ENLARGE_MARGIN, enlarge } from './filters.ts'
import { type Grid, type Plane, pitchOf, widen } from './grid.ts'
import { PIXEL_SIGMA } from './paint-shapes.ts'

/** `sigma` is the standard deviation along one axis, in um. A disc's radius is twice that. */
export type Blur = { readonly shape: 'gaussian' | 'disc'; readonly sigma: number }

export type BlurPlan = {
  /** Where to paint the sharp sample. It takes in the surroundings that blur into the frame. */
  readonly grid: Grid
  /** Turns what was painted there into the frame's blurred pixels. */
  apply(sharp: Plane): Plane
}

/** A wider blur is computed on coarser pixels, so it costs no more. */
const WIDEST_SIGMA_PIXELS = 1.8

export function planBlur(frame: Grid, blur: Blur): BlurPlan {
  const sigmaPixels = blur.sigma / pitchOf(frame)
  const scale = Math.max(1, sigmaPixels / WIDEST_SIGMA_PIXELS)
  // Coarser pixels bring some of the blur themselves.
  const variance = (sigmaPixels ** 2 - PIXEL_SIGMA ** 2 * (scale ** 2 - 1)) / scale ** 2
  const { radius, filter } = (blur.shape === 'disc' ? discFilter : gaussianFilter)(variance)

  if (scale === 1) return { grid: widen(frame, 1, radius), apply: filter }
  return {
    grid: widen(frame, scale, radius + ENLARGE_MARGIN),
    apply: (sharp) => enlarge(filter(sharp), scale, frame),
  }
}

type Filter = { readonly radius: number; filter(plane: Plane): Plane }

function gaussianFilter(variance: number): Filter {
  // A sampled bell that is much narrower than a pixel would hardly blur at all.
  const isNarrow = variance < 0.4
  const radius = isNarrow ? 1 : Math.ceil(3.3 * Math.sqrt(variance))
  const weights = isNarrow
    ? [variance / 2, 1 - variance, variance / 2]
    : offsets(radius).map((offset) => Math.exp(-(offset ** 2) / (2 * variance)))

  return { radius, filter: (plane) => convolveSeparable(plane, normalise(weights)) }
}

function discFilter(variance: number): Filter {
  // Within a pixel the two shapes can't be told apart.
  if (variance < 0.4) return gaussianFilter(variance)

  // The soft rim, one pixel wide, adds 1/4 to the squared radius.
  const rim = Math.sqrt(4 * variance - 0.25) + 0.5
  const radius = Math.floor(rim)
  const weights = offsets(radius).flatMap((y) =>
    offsets(radius).map((x) => clamp(rim - Math.hypot(x, y), 0, 1)),
  )
  return { radius, filter: (plane) => convolve(plane, normalise(weights)) }
}

function offsets(radius: number): number[] {
  return Array.from({ length: 2 * radius + 1 }, (_, i) => i - radius)
}

function normalise(weights: readonly number[]): Float64Array {
  const total = weights.reduce((sum, weight) => sum + weight)
  return Float64Array.from(weights, (weight) => weight / total)
}
