import type { Channel } from '../../common/frames/frame.ts'
import { type Random, seededRandom } from '../../common/random.ts'
import { type CameraFlaws, type FlatField, flatFieldOf } from './camera-flaws.ts'
import type { Plane } from './grid.ts'

export type Detector = {
  /** For how long light reached the sample. */
  readonly litMs: number
  readonly noise: number
  readonly hotPixels: number
  readonly flaws?: CameraFlaws
  readonly seed: number
  /** Each frame has its own noise. Hot pixels stay where they are. */
  readonly frameNumber: number
}

const COUNTS_PER_MS = 100
const BACKGROUND = 0.05
export const FULL_SCALE = 65_535
/** Above this mean, a count of photons is taken to follow a bell curve. */
export const MANY_PHOTONS = 20

/** What each channel sees of bare substrate and of solid material, as shares of full brightness. */
const RESPONSES = {
  signal: { bare: BACKGROUND, solid: BACKGROUND + 1 },
  transmission: { bare: 1, solid: 0.3 },
}

export type ChannelName = keyof typeof RESPONSES

/** Counts photons in each channel. In the planes, 0 is bare substrate and 1 is solid material. */
export function detect(emission: Plane, absorption: Plane | null, detector: Detector): Channel[] {
  const flatField = detector.flaws ? flatFieldOf(emission, detector.flaws, detector.seed) : null
  const signal = readOut('signal', emission, flatField, detector)
  return absorption ? [signal, readOut('transmission', absorption, flatField, detector)] : [signal]
}

/** A pixel's mean count is `bare`, plus `slope` times its value in the plane. */
export function responseOf(name: ChannelName, { litMs }: Detector) {
  const bare = RESPONSES[name].bare * litMs * COUNTS_PER_MS
  return { bare, slope: RESPONSES[name].solid * litMs * COUNTS_PER_MS - bare }
}

export function withHotPixels(name: ChannelName, pixels: Uint16Array, detector: Detector): Channel {
  const defects = seededRandom(detector.seed, 'hot pixels', name)
  for (let left = Math.round(detector.hotPixels * pixels.length); left > 0; left--) {
    pixels[Math.floor(defects.between(0, pixels.length))] = FULL_SCALE
  }
  return { name, pixels }
}

/** The count of photons that a `share` of all draws with this mean don't exceed. */
export function poissonQuantile(mean: number, share: number): number {
  let count = 0
  let probability = Math.exp(-mean)
  for (let rest = share - probability; rest > 0; rest -= probability) {
    probability *= mean / ++count
  }
  return count
}

function readOut(
  name: ChannelName,
  { values }: Plane,
  flatField: FlatField | null,
  detector: Detector,
): Channel {
  const { noise, seed } = detector
  const { bare, slope } = responseOf(name, detector)
  const random = seededRandom(seed, 'noise', name, detector.frameNumber)
  const pixels = new Uint16Array(values.length)

  for (let i = 0; i < pixels.length; i++) {
    const mean = Math.max(bare + slope * (values[i] ?? 0), 0) * (flatField?.gain[i] ?? 1)
    const counts = noise === 0 ? mean : mean + noise * (poisson(mean, random) - mean)
    pixels[i] = Math.min(Math.max(counts + (flatField?.dark[i] ?? 0) + 0.5, 0), FULL_SCALE)
  }
  return withHotPixels(name, pixels, detector)
}

/** Exact for a few photons, and a bell curve of the same mean and variance for many. */
export function poisson(mean: number, random: Random): number {
  if (mean > MANY_PHOTONS) return mean + Math.sqrt(mean) * bell(random.bits())
  return poissonQuantile(mean, random.between(0, 1))
}

/** The sum of four random bytes is nearly normal, and far cheaper than a logarithm and a cosine. */
function bell(bits: number): number {
  const sum = (bits & 255) + ((bits >>> 8) & 255) + ((bits >>> 16) & 255) + (bits >>> 24)
  return (sum - 510) / 147.8
}
