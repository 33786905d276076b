/**
 * Uneven illumination, found from the tiles themselves. An overlap shows one piece of the sample
 * through two parts of the camera, which is exact but tells only of the rim. The mean of all the tiles
 * tells of the middle too, and counts for more as more tiles average the sample away.
 */
import { Matrix, solve } from 'ml-matrix'
import { type Pixels, type Point, sharedPixels } from '../../../common/frames/frame.ts'
import { clamp, dot, medianOf } from '../../../common/numbers.ts'
import { seededRandom } from '../../../common/random.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { allOf, inLanes, type Lane } from './lanes.ts'
import { type Loaded, NARROWEST_SEAM, overlapsOf, type Placed, type Tile } from './layout.ts'

/** A pixel's true value is `dark + (value - dark) * gains[pixel]`. The brightest place has a gain of 1. */
export type Shading = {
  readonly dark: number
  readonly gains: Pixels
  /** How much dimmer the dimmest place is than the brightest, as a share. */
  readonly falloff: number
}

/** A tile's means over squares of `side` pixels. */
type Thumbnail = Placed & {
  readonly side: number
  readonly columns: number
  readonly rows: number
  readonly means: Float32Array
}

/** One piece of the sample, as bright as two tiles show it. */
type Pair = { readonly terms: Float64Array; readonly values: readonly [number, number] }

/** The logarithm of the shading should have `value` where its polynomial has these terms. */
type Equation = { readonly terms: Float64Array; readonly value: number; readonly weight: number }

const THUMBNAIL_SIDE = 64
const MOST_TILES = 400
const PAIRS = 4000
const DEGREE = 6

/** What is expected of a term of the second degree or less, before the tiles are seen. */
const USUAL_TERM = 0.3

/** A sample's features are large, so a tile's squares are worth only so many separate ones. */
const INDEPENDENT_SQUARES = 12
const SQUARES_A_SIDE = 12

/** The camera's offset, as shares of the darkest that the tiles get. */
const DARK_SHARES = [0, 0.3, 0.55, 0.75, 0.9]

/** Less shading than this is left alone, as is any that explains too little of the overlaps. */
const LEAST_SHADING = 0.02
const LEAST_EXPLAINED = 0.1
const MOST_GAIN = 5

const POWERS = Array.from({ length: DEGREE + 1 }, (_, x) => x).flatMap((x, _, all) => {
  return all.filter((y) => x + y > 0 && x + y <= DEGREE).map((y) => ({ x, y }))
})

const shrinkOffThread = offThread(import.meta.url, shrink)
const fitOffThread = offThread(import.meta.url, fitShading)

/** Null if the tiles are evenly lit, or can't tell. */
export async function shadingOf(placed: readonly Placed[], lanes: readonly Lane[]) {
  const thumbnails = inLanes(lanes, middleOf(placed), async (each, lane) => {
    return shrinkOffThread(...(await lane.load([each])))
  })
  return fitOffThread(await allOf(thumbnails))
}

/** Tiles are taken row by row, so a run of them still has overlaps both ways. */
function middleOf(placed: readonly Placed[]): readonly Placed[] {
  const first = Math.max(0, Math.floor((placed.length - MOST_TILES) / 2))
  return placed.slice(first, first + MOST_TILES)
}

export function shrink({ pixels, ...placed }: Loaded): Thumbnail {
  const { width, height } = placed.tile
  // An even side takes a Bayer mosaic's colours alike.
  const side = 2 * Math.ceil(Math.max(width, height) / THUMBNAIL_SIDE / 2)
  const [columns, rows] = [Math.floor(width / side), Math.floor(height / side)]
  const means = new Float32Array(columns * rows)

  for (let y = 0; y < rows * side; y++) {
    for (let column = 0, at = y * width; column < columns; column++) {
      let sum = 0
      for (const end = at + side; at < end; at++) sum += pixels[at] ?? 0
      const square = Math.floor(y / side) * columns + column
      means[square] = (means[square] ?? 0) + sum / side ** 2
    }
  }
  return { ...placed, side, columns, rows, means }
}

export function fitShading(thumbnails: readonly Thumbnail[]): Shading | null {
  const [first] = thumbnails
  const pairs = pairsIn(thumbnails)
  if (!first || pairs.length < PAIRS / 4) return null

  const darkest = Float64Array.from(pairs.flatMap(({ values }) => values)).sort()[PAIRS / 100] ?? 0
  const fits = DARK_SHARES.map((share) => fitWith(share * darkest, pairs, thumbnails))
  const best = fits.reduce((one, other) => (other.misfit < 0.97 * one.misfit ? other : one))

  const before = misfitOf(pairs, 0, new Float64Array(POWERS.length))
  if (!(best.misfit < (1 - LEAST_EXPLAINED) * before && best.showsInMean)) return null

  const gains = gainsOf(first.tile, best.weights)
  let most = 1
  for (const gain of gains) most = Math.max(most, gain)

  const falloff = 1 - 1 / most
  return falloff > LEAST_SHADING ? { dark: best.dark, gains, falloff } : null
}

function pairsIn(thumbnails: readonly Thumbnail[]): Pair[] {
  const overlaps = overlapsOf(thumbnails, NARROWEST_SEAM)
  const { between } = seededRandom('shading')

  return Array.from({ length: overlaps.length > 0 ? 2 * PAIRS : 0 }, (): Pair[] => {
    const { a = 0, b = 0, box } = overlaps[Math.floor(between(0, overlaps.length))] ?? {}
    const [one, other] = [thumbnails[a], thumbnails[b]]
    if (!one || !other || !box) return []

    const x = between(box.left, box.right)
    const y = between(box.top, box.bottom)
    const [p, q] = [
      { x: x - one.x, y: y - one.y },
      { x: x - other.x, y: y - other.y },
    ]
    const values = [meanAt(one, p), meanAt(other, q)] as const
    if (!values.every((value) => value > 0)) return []

    const others = termsAt(one.tile, q)
    return [{ terms: termsAt(one.tile, p).map((term, at) => term - (others[at] ?? 0)), values }]
  })
    .flat()
    .slice(0, PAIRS)
}

/** Between the middles of the squares. NaN beyond the outer ones. */
function meanAt({ side, columns, rows, means }: Thumbnail, pixel: Point): number {
  const [x, y] = [(pixel.x + 0.5) / side - 0.5, (pixel.y + 0.5) / side - 0.5]
  if (x < 0 || y < 0 || x >= columns - 1 || y >= rows - 1) return Number.NaN

  const along = (row: number) => {
    const at = row * columns + Math.floor(x)
    return (means[at] ?? 0) * (1 - (x % 1)) + (means[at + 1] ?? 0) * (x % 1)
  }
  return along(Math.floor(y)) * (1 - (y % 1)) + along(Math.floor(y) + 1) * (y % 1)
}

/** A pair that disagrees by far more than most, as at dust or a field stop, counts for little. */
function fitWith(dark: number, pairs: readonly Pair[], thumbnails: readonly Thumbnail[]) {
  const lit = pairs.filter(({ values }) => values.every((value) => value > dark))
  const ratios = lit.map(({ terms, values: [one, other] }) => {
    return { terms, value: Math.log((one - dark) / (other - dark)) }
  })
  const middles = meanEquationsOf(thumbnails, dark)
  let weights: Float64Array = new Float64Array(POWERS.length)

  for (let pass = 0; pass < 5; pass++) {
    const misses = ratios.map(({ terms, value }) => Math.abs(dot(terms, weights) - value))
    const usual = Math.max(1.5 * (medianOf(misses) ?? 0), 1e-4)
    const rims = ratios.map((ratio, at) => {
      return { ...ratio, weight: 1 / (usual ** 2 + (misses[at] ?? 0) ** 2) / 10 }
    })
    weights = leastSquares([...rims, ...middles])
  }

  // Tiles that differ in brightness as wholes, as under a fading lamp, pass for a slope at their rims.
  const squares = (fitted: Float64Array) =>
    middles.reduce((sum, { terms, value }) => sum + (dot(terms, fitted) - value) ** 2, 0)
  const showsInMean = squares(weights) < squares(new Float64Array(POWERS.length))
  return { dark, weights, showsInMean, misfit: misfitOf(pairs, dark, weights) }
}

/** Each tile is taken relative to its own mean, so the terms are too. */
function meanEquationsOf(thumbnails: readonly Thumbnail[], dark: number): Equation[] {
  const [first] = thumbnails
  if (!first) return []

  const shares = Array.from({ length: SQUARES_A_SIDE }, (_, at) => (at + 0.5) / SQUARES_A_SIDE)
  const places = shares.flatMap((y) => {
    return shares.map((x) => ({ x: x * first.tile.width, y: y * first.tile.height }))
  })
  const tiles = thumbnails
    .map((each) => centred(places.map((place) => Math.log(meanAt(each, place) - dark))))
    .filter((logs) => logs.every(Number.isFinite))
  if (tiles.length < 4) return []

  const typical = places.map((_, at) => medianOf(tiles.map((logs) => logs[at] ?? 0)) ?? 0)
  const misses = tiles.flatMap((logs) => logs.map((log, at) => Math.abs(log - (typical[at] ?? 0))))
  const scatter = Math.max(2 * (medianOf(misses) ?? 0), 1e-3)
  const weight = (tiles.length * INDEPENDENT_SQUARES) / places.length / scatter ** 2

  const all = places.map((place) => termsAt(first.tile, place))
  const byTerm = POWERS.map((_, term) => centred(all.map((terms) => terms[term] ?? 0)))
  return centred(typical).map((value, at) => {
    return { terms: Float64Array.from(byTerm, (terms) => terms[at] ?? 0), value, weight }
  })
}

function centred(values: readonly number[]): number[] {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length
  return values.map((value) => value - mean)
}

/** Light falls off smoothly, so the higher a term's degree, the less of it is expected. */
function leastSquares(equations: readonly Equation[]): Float64Array {
  const weighed = new Matrix(equations.map(({ terms, weight }) => terms.map((it) => it * weight)))
  const transposed = weighed.transpose()
  const expected = POWERS.map(({ x, y }) => USUAL_TERM / 3 ** Math.max(0, x + y - 2))

  const normal = transposed
    .mmul(new Matrix(equations.map(({ terms }) => terms)))
    .add(Matrix.diag(expected.map((size) => 1 / size ** 2)))
  const known = transposed.mmul(Matrix.columnVector(equations.map(({ value }) => value)))
  return Float64Array.from(solve(normal, known).getColumn(0))
}

/** How far the two tiles of a pair differ once corrected, as a share of their values. */
function misfitOf(pairs: readonly Pair[], dark: number, weights: Float64Array): number {
  const misses = pairs.map(({ terms, values: [one, other] }) => {
    const half = Math.exp(dot(terms, weights) / 2)
    return Math.min(Math.abs((one - dark) / half - (other - dark) * half) / (one + other), 0.1)
  })
  return misses.reduce((sum, miss) => sum + miss, 0) / misses.length
}

function termsAt({ width, height }: Tile, pixel: Point): Float64Array {
  const [x, y] = [unitOf(pixel.x, width), unitOf(pixel.y, height)]
  return Float64Array.from(POWERS, (power) => x ** power.x * y ** power.y)
}

/** From -1 at one edge of the tile to 1 at the other. */
function unitOf(pixel: number, length: number): number {
  return (2 * pixel + 1) / length - 1
}

function gainsOf({ width, height }: Tile, weights: Float64Array): Pixels {
  const gains = sharedPixels('float32', width * height)
  let brightest = -Infinity

  for (let row = 0; row < height; row++) {
    const byPower = new Float64Array(DEGREE + 1)
    for (const [term, { x, y }] of POWERS.entries()) {
      byPower[x] = (byPower[x] ?? 0) + (weights[term] ?? 0) * unitOf(row, height) ** y
    }

    for (let column = 0; column < width; column++) {
      const x = unitOf(column, width)
      let log = 0
      for (let power = DEGREE; power >= 0; power--) log = log * x + (byPower[power] ?? 0)
      gains[row * width + column] = log
      brightest = Math.max(brightest, log)
    }
  }

  for (let at = 0; at < gains.length; at++) {
    gains[at] = clamp(Math.exp(brightest - (gains[at] ?? 0)), 1, MOST_GAIN)
  }
  return gains
}
