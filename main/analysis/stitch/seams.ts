/** How well a mosaic's tiles fit together, and if badly, why. */
import type { Point } from '../../../common/frames/frame.ts'
import { stageToPixel } from '../../../common/frames/geometry.ts'
import { medianOf } from '../../../common/numbers.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Mask } from '../registration/camera/mask.ts'
import { adjustOffThread, type Seam } from './adjust.ts'
import { allOf, inLanes, Lane, lanesFor, type ReadTile } from './lanes.ts'
import {
  type Loaded,
  NARROWEST_SEAM,
  type Overlap,
  overlapsOf,
  type Placed,
  placeByGeometry,
  type Tiles,
} from './layout.ts'
import type { Measured } from './seam.ts'

export type TileFit = {
  /** How far to move each tile, in pixels. */
  readonly corrections: Point[]
  /** Of the overlaps along the tiles' sides. Those at corners help, but are often too small to match. */
  readonly overlaps: number
  readonly matched: number
  readonly fault: Fault | null
}

export type Fault =
  | ({ readonly kind: 'mirrored' } & Mirroring)
  /** Each tile shows the place of the one that was taken `frames` before it. */
  | { readonly kind: 'late'; readonly frames: number }
  /** They match, but the stage's moves look `scale` times as long as they should, and turned. */
  | { readonly kind: 'miscalibrated'; readonly scale: number; readonly degrees: number }
  | { readonly kind: 'mismatched' | 'plain' }

/** Which of the stage's axes run backwards, and whether x then goes where y should. */
export type Mirroring = { readonly x: boolean; readonly y: boolean; readonly isSwapped: boolean }

const MIRRORINGS = [1, 2, 3, 4, 5, 6, 7].map((bits): Mirroring => {
  return { x: (bits & 1) > 0, y: (bits & 2) > 0, isSwapped: (bits & 4) > 0 }
})

const LAGS = [1, 2, 3]

/** A mosaic is sound if this share of its overlaps with detail match. A mirrored axis leaves half. */
const SOUND = 0.75

const OVERLAPS_TO_TRY = 12
const TILES_TO_KNOW_CAMERA = 4

const WORST_SCALE = 0.02
const WORST_DEGREES = 1.2

type Tally = { readonly seams: Seam[]; readonly mismatched: number }

/** Registers these overlaps of tiles that are laid out so. */
type Measure = (placed: readonly Placed[], overlaps: readonly Overlap[]) => Promise<Tally>

/** Registers one imager's frames, in the order taken, where they overlap. */
export async function fitTiles(tiles: Tiles, read: ReadTile): Promise<TileFit> {
  const nominal = placeByGeometry(tiles, tiles[0].geometry)
  const measure = await measurerFor(nominal, read)
  const all = overlapsOf(nominal, NARROWEST_SEAM)
  const sides = all.filter((overlap) => isAlongSide(overlap, tiles))
  const tally = await measure(nominal, sides)

  const matched = tally.seams.length
  const isWhole = matched >= SOUND * sides.length && sides.length > 0
  const misplaced = isWhole
    ? null
    : await misplacementOf(tiles, measure, matched / sides.length || 0)

  const corners = all.filter((overlap) => !isAlongSide(overlap, tiles))
  const { seams: more } = await measure(nominal, stillOfUse(corners, sides, tally.seams))
  return {
    corrections: await adjustOffThread(tiles.length, [...tally.seams, ...more]),
    overlaps: sides.length,
    matched,
    fault: misplaced ?? (sides.length > 0 ? faultOf(nominal, tally, sides.length) : null),
  }
}

/** A tile whose sides have all matched gains nothing from its corners. */
function stillOfUse(
  corners: readonly Overlap[],
  sides: readonly Overlap[],
  seams: readonly Seam[],
) {
  const matched = new Set(seams.map(({ a, b }) => `${a} ${b}`))
  const loose = sides.filter(({ a, b }) => !matched.has(`${a} ${b}`)).flatMap(({ a, b }) => [a, b])
  const isLoose = new Set(loose)
  return sides.length === 0
    ? corners
    : corners.filter(({ a, b }) => isLoose.has(a) || isLoose.has(b))
}

async function measurerFor(nominal: readonly Placed[], read: ReadTile): Promise<Measure> {
  const count = Math.min(nominal.length, TILES_TO_KNOW_CAMERA)
  const spread = Array.from({ length: count }, (_, n) => Math.floor((n * nominal.length) / count))
  const lane = new Lane(read)
  const camera = await maskOffThread(await lane.load(spread.flatMap((at) => nominal[at] ?? [])))
  const lanes = [lane, ...lanesFor(read).slice(1)]

  return async (placed, overlaps) => {
    const measured = await allOf(
      inLanes(lanes, overlaps, async (overlap, lane) => {
        const [first, second] = [placed[overlap.a], placed[overlap.b]]
        if (!first || !second) return 'plain'
        return seamOffThread(await lane.load([first, second]), overlap, camera)
      }),
    )
    return {
      seams: measured.filter((each) => typeof each !== 'string'),
      mismatched: measured.filter((each) => each === 'mismatched').length,
    }
  }
}

const maskOffThread = offThread(import.meta.url, findCameraMask)
const seamOffThread = offThread(import.meta.url, findSeam)

/** Registration compiles WebAssembly, so these two load it only in the worker. */
export async function findCameraMask([first, ...others]: readonly Loaded[]): Promise<Mask> {
  if (!first) throw new RangeError('There is no tile.')
  return (await import('./seam.ts')).cameraMaskOf([first, ...others])
}

export async function findSeam(
  pair: readonly [Loaded, Loaded],
  overlap: Overlap,
  camera: Mask,
): Promise<Measured> {
  return (await import('./seam.ts')).measureSeam(pair, overlap, camera)
}

function isAlongSide({ box }: Overlap, [{ width, height }]: Tiles): boolean {
  return box.right - box.left > width / 2 || box.bottom - box.top > height / 2
}

function faultOf(
  nominal: readonly Placed[],
  { seams, mismatched }: Tally,
  overlaps: number,
): Fault | null {
  if (seams.length < SOUND * (seams.length + mismatched)) return { kind: 'mismatched' }
  if (seams.length < overlaps / 2) return { kind: 'plain' }

  const changes = seams.map(({ a, b, ...correction }) => {
    const [x, y] = [axisOf(nominal, a, b, 'x'), axisOf(nominal, a, b, 'y')]
    const seen = { x: x + correction.x, y: y + correction.y }
    const angle = Math.atan2(x * seen.y - y * seen.x, x * seen.x + y * seen.y)
    return {
      scale: Math.hypot(seen.x, seen.y) / Math.hypot(x, y),
      degrees: (angle * 180) / Math.PI,
    }
  })
  const scale = medianOf(changes.map((change) => change.scale)) ?? 1
  const degrees = medianOf(changes.map((change) => change.degrees)) ?? 0

  // A stage's own errors differ from one move to the next.
  const isSteady = (isOff: (change: (typeof changes)[number]) => boolean) =>
    changes.length >= 3 && changes.filter(isOff).length >= SOUND * changes.length
  const isOff =
    isSteady((change) => (change.scale - 1) * Math.sign(scale - 1) > WORST_SCALE) ||
    isSteady((change) => change.degrees * Math.sign(degrees) > WORST_DEGREES)
  return isOff ? { kind: 'miscalibrated', scale, degrees } : null
}

function axisOf(placed: readonly Placed[], from: number, to: number, axis: keyof Point): number {
  return (placed[to]?.[axis] ?? 0) - (placed[from]?.[axis] ?? 0)
}

/** Lays the tiles out as each likely fault would have them, and sees if clearly more of them match. */
async function misplacementOf(
  tiles: Tiles,
  measure: Measure,
  matchedShare: number,
): Promise<Fault | null> {
  const { geometry } = tiles[0]
  const mirrored = MIRRORINGS.map((mirroring) => ({
    fault: { kind: 'mirrored', ...mirroring } as const,
    placed: tiles.map((tile) => {
      return { tile, ...stageToPixel(geometry, mirror(tile.geometry.origin, mirroring)) }
    }),
  }))
  const nominal = placeByGeometry(tiles, geometry)
  const late = LAGS.map((frames) => ({
    fault: { kind: 'late', frames } as const,
    placed: tiles.slice(frames).map((tile, index) => ({ x: 0, y: 0, ...nominal[index], tile })),
  }))

  const tried = []
  for (const { fault, placed } of [...mirrored, ...late]) {
    tried.push({ fault, share: await sampledShareOf(placed, tiles, measure) })
  }
  const [best] = tried.sort((one, other) => other.share - one.share)
  return best && best.share > Math.max(0.4, matchedShare + 0.2) ? best.fault : null
}

function mirror(place: Point, mirroring: Mirroring): Point {
  const [x, y] = [mirroring.x ? -place.x : place.x, mirroring.y ? -place.y : place.y]
  return mirroring.isSwapped ? { x: y, y: x } : { x, y }
}

async function sampledShareOf(placed: readonly Placed[], tiles: Tiles, measure: Measure) {
  const sides = overlapsOf(placed, NARROWEST_SEAM).filter((each) => isAlongSide(each, tiles))
  // An odd step takes overlaps of both directions.
  const step = 1 + 2 * Math.floor(sides.length / OVERLAPS_TO_TRY / 2)
  const tried = sides.filter((_, index) => index % step === 0)
  return (await measure(placed, tried)).seams.length / tried.length || 0
}
