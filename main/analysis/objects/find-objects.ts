/** Finds cells or particles in one channel. All is in pixels. */
import type { Pixels, Point } from '../../../common/frames/frame.ts'
import { clamp, medianOf } from '../../../common/numbers.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Plane, Size } from '../fft.ts'
import { backgroundOf, withoutBackground } from './background.ts'
import type { Hills } from './hills.ts'
import { outline } from './outline.ts'
import { viewOf } from './scale.ts'
import { signalOf, withoutBlanks } from './signal.ts'

export type Sought = {
  readonly isDark: boolean
  /** A bright patch that holds a square of this side is taken for background. */
  readonly widest: number
  /** A mosaic of whole numbers has 0 where there is no tile. */
  readonly isMosaic?: boolean
}

export type Found = Point & {
  readonly area: number
  readonly mean: number
  /** The second moments about its centre, from which its ellipse follows. */
  readonly spread: { readonly xx: number; readonly xy: number; readonly yy: number }
  /** Whether it reaches the edge of the image. */
  readonly isCut: boolean
}

/** An object as one scale shows it. Its `clarity` is its height in deviations of the noise there. */
type Sighting = Point & {
  readonly height: number
  readonly clarity: number
  /** Its pixels in the image itself. */
  readonly pixels: readonly number[]
}

/** What is too faint in single pixels may show in the means of squares of these sides. */
const BINS = [1, 2, 4, 8]

/** An object this clear has a sound outline, which no coarser view can better. */
const CLEAR = 8

/** A coarser view must be this much clearer to replace a finer one. */
const CLEARER = 1.3

/** A narrower image has no room for both an object and its ground. */
const SHORTEST_SIDE = 8

/** What covers more of an image than this is the ground, between objects of the other shade. */
const MOST_COVERED = 0.8

const LEAST_PIXELS = 4
const SPOT_PIXELS = 50

export const findObjectsOffThread = offThread(import.meta.url, findObjects)

/** The `widest` for an image. A least area, in pixels, tells of objects that are larger than usual. */
export function widestIn({ width, height }: Size, minArea = 0): number {
  const shortSide = Math.min(width, height)
  const forCells = Math.min(0.6 * shortSide, clamp(0.4 * shortSide, 110, 160))
  const asked = Math.min(3 * Math.sqrt(minArea), 0.8 * shortSide)
  return Math.max(forCells, Math.min(shortSide, 2048) / 6, asked)
}

export function findObjects(
  pixels: Pixels,
  size: Size,
  { isDark, widest, isMosaic }: Sought,
): Found[] {
  const shortSide = Math.min(size.width, size.height)
  const signal =
    shortSide >= SHORTEST_SIDE && signalOf(isMosaic ? withoutBlanks(pixels) : pixels, size, isDark)
  if (!signal) return []

  const background = backgroundOf(signal, widest)
  const rest = withoutBackground(signal, background)
  const kept = new Kept(size)

  for (const bin of BINS.filter((each) => shortSide >= SHORTEST_SIDE * each)) {
    const { plane, noise } = viewOf(rest, bin, background, signal.quantum)
    const isKnown = (at: number) => {
      const [column, row] = [at % plane.width, Math.floor(at / plane.width)]
      return (
        kept.clarityAt(bin * (row * size.width + column) + (bin >> 1) * (size.width + 1)) >= CLEAR
      )
    }
    const sightings = sightingsOf(outline(plane, noise, isKnown), plane, noise, bin, size)
    kept.consider(sightings.filter((each) => each.pixels.length >= LEAST_PIXELS))
  }

  const covered = kept.all().reduce((sum, each) => sum + each.pixels.length, 0)
  if (covered > MOST_COVERED * pixels.length) return []

  return withoutDebris(kept.all())
    .filter((sighting) => standsOut(sighting, signal, kept) && !isFieldStop(sighting, size))
    .map((sighting) => measure({ ...sighting, pixels: atHalfHeight(sighting, rest) }, pixels, size))
}

function sightingsOf(
  { labels, summits, pixels }: Hills,
  plane: Plane,
  noise: Plane,
  bin: number,
  size: Size,
) {
  const members = Array.from(summits, (): number[] => [])
  for (const at of pixels) members[labels[at] ?? 0]?.push(at)

  return members
    .filter((own) => own.length > 0)
    .map((own): Sighting => {
      const meanOf = ({ values }: Plane) => {
        return own.reduce((sum, at) => sum + (values[at] ?? 0), 0) / own.length
      }
      const height = meanOf(plane)
      const { x, y } = centreOf(own, plane, height)
      return {
        x: (x + 0.5) * bin - 0.5,
        y: (y + 0.5) * bin - 0.5,
        height,
        clarity: height / meanOf(noise),
        pixels: bin === 1 ? own : unbinned(own, plane, bin, size),
      }
    })
}

/** The rim counts for less, which places a small spot to a fraction of a pixel. Texture doesn't. */
function centreOf(own: readonly number[], { width, values }: Plane, height: number): Point {
  let [x, y, total] = [0, 0, 0]
  for (const at of own) {
    const weight = Math.max(Math.min(values[at] ?? 0, height) - height / 2, Math.abs(height) / 20)
    x += weight * (at % width)
    y += weight * Math.floor(at / width)
    total += weight
  }
  return { x: x / total, y: y / total }
}

/** The last square of a row or a column also takes the pixels that were left over. */
function unbinned(own: readonly number[], plane: Size, bin: number, size: Size): number[] {
  const pixels: number[] = []
  for (const at of own) {
    const [column, row] = [at % plane.width, Math.floor(at / plane.width)]
    const right = column === plane.width - 1 ? size.width : (column + 1) * bin
    const bottom = row === plane.height - 1 ? size.height : (row + 1) * bin
    for (let y = row * bin; y < bottom; y++) {
      for (let x = column * bin; x < right; x++) pixels.push(y * size.width + x)
    }
  }
  return pixels
}

/** The best sighting so far of each object. */
class Kept {
  readonly #sightings: (Sighting | undefined)[] = [undefined]
  readonly #owners: Int32Array

  constructor({ width, height }: Size) {
    this.#owners = new Int32Array(width * height)
  }

  /** Takes each that is new, or is a much clearer view of what it covers. */
  consider(coarser: readonly Sighting[]): void {
    for (const sighting of coarser) {
      const covered = new Set<number>()
      for (const at of sighting.pixels) if (this.has(at)) covered.add(this.#owners[at] ?? 0)

      const isBetter = [...covered].every((owner) => {
        const clarity = this.#sightings[owner]?.clarity ?? 0
        return clarity < CLEAR && CLEARER * clarity < sighting.clarity
      })
      if (!isBetter) continue

      for (const owner of covered) this.#sightings[owner] = undefined
      const owner = this.#sightings.push(sighting) - 1
      for (const at of sighting.pixels) this.#owners[at] = owner
    }
  }

  has(at: number): boolean {
    return this.#sightings[this.#owners[at] ?? 0] !== undefined
  }

  clarityAt(at: number): number {
    return this.#sightings[this.#owners[at] ?? 0]?.clarity ?? 0
  }

  all(): Sighting[] {
    return this.#sightings.filter((each) => each !== undefined)
  }
}

/** What can hardly be seen, among objects that are many times as bright, is not one of them. */
function withoutDebris(sightings: readonly Sighting[]): Sighting[] {
  const usual = medianOf(sightings.filter(isClear).map(({ height }) => height)) ?? 0
  return sightings.filter((each) => each.height > usual / 7 || isClear(each))
}

function isClear({ clarity }: Sighting): boolean {
  return clarity > 1.5 * CLEAR
}

const DIRECTIONS = Array.from({ length: 12 }, (_, i) => (i * Math.PI) / 6)

/**
 * Whether the image itself falls away on most sides. The bright side of a step, such as that of a
 * field stop, stands above a smooth background too, but is no object.
 */
function standsOut(sighting: Sighting, signal: Plane, kept: Kept): boolean {
  const { width, height, values } = signal
  const own =
    sighting.pixels.reduce((sum, at) => sum + (values[at] ?? 0), 0) / sighting.pixels.length
  const run = Math.ceil(Math.sqrt(sighting.pixels.length) / 2) + 2

  const drops = DIRECTIONS.flatMap((angle) => {
    let [sum, count] = [0, 0]
    for (let step = 1; count < run; step++) {
      const x = Math.round(sighting.x + step * Math.cos(angle))
      const y = Math.round(sighting.y + step * Math.sin(angle))
      if (x < 0 || y < 0 || x >= width || y >= height) break
      if (kept.has(y * width + x)) continue

      sum += values[y * width + x] ?? 0
      count++
    }
    return count > 0 ? own - sum / count : []
  })
  return drops.filter((drop) => drop > sighting.height / 4).length >= 0.8 * drops.length
}

/** What a round field stop leaves of a corner is hollow toward the middle, as no cell there is. */
function isFieldStop({ pixels }: Sighting, { width, height }: Size): boolean {
  const corners = [0, width - 1, (height - 1) * width, height * width - 1]
  const corner = corners.find((at) => pixels.includes(at))
  if (corner === undefined) return false

  const across = pixels.filter((at) => Math.floor(at / width) === Math.floor(corner / width)).length
  const down = pixels.filter((at) => at % width === corner % width).length
  return pixels.length < (across * down) / 2
}

/** Smoothing widens a small spot. Where noise allows, its pixels are judged again as they came. */
function atHalfHeight(sighting: Sighting, { values }: Plane): readonly number[] {
  const { pixels } = sighting
  if (!isClear(sighting) || pixels.length > SPOT_PIXELS) return pixels

  const top = pixels.reduce((highest, at) => Math.max(highest, values[at] ?? 0), 0)
  const half = Math.min(top, 1.6 * sighting.height) / 2
  return pixels.filter((at) => (values[at] ?? 0) >= half)
}

function measure({ x, y, pixels: own }: Sighting, pixels: Pixels, { width, height }: Size): Found {
  const spread = { xx: 1 / 12, xy: 0, yy: 1 / 12 }
  let [sum, known, isCut] = [0, 0, false]

  for (const at of own) {
    const [column, row] = [at % width, Math.floor(at / width)]
    spread.xx += (column - x) ** 2 / own.length
    spread.xy += ((column - x) * (row - y)) / own.length
    spread.yy += (row - y) ** 2 / own.length
    isCut ||= column === 0 || row === 0 || column === width - 1 || row === height - 1

    const value = pixels[at] ?? 0
    if (!Number.isFinite(value)) continue
    sum += value
    known++
  }
  return { x, y, area: own.length, mean: sum / known, spread, isCut }
}
