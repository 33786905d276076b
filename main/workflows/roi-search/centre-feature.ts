/** Turns a model's rough pointing into the centre of what it pointed at. */
import type { Point } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { gatherCells, type Lattice, meanOf, type PlacedFrame } from './cells.ts'
import { pitchOf } from './footprint.ts'

export type Pointing = Point & { readonly size: number }

/** How far a cell stands out from the background, less its noise. x and y count cells. */
type Contrast = Point & { readonly weight: number }

const CELLS_ACROSS_FEATURE = 16
const MOST_CELLS_A_SIDE = 96

/** The windows that are tried, as radii in units of the feature's size, which is only a guess. */
const WINDOWS = [0.6, 0.75, 0.9]

/** A feature stands alone if the band around its window holds less than this share of its weight. */
const MOST_IN_BAND = 0.08

export const centreFeatureOffThread = offThread(import.meta.url, centreFeature)

/**
 * The centre of contrast of the nearest thing of about that size that stands clear of its
 * surroundings, bright or dark, within `reach` of the pointing. Null if there is no such thing.
 */
export function centreFeature(frame: PlacedFrame, pointing: Pointing, reach: number): Point | null {
  const side = 2 * (reach + 1.2 * pointing.size)
  const pitch = Math.max(
    2 * pitchOf(frame),
    pointing.size / CELLS_ACROSS_FEATURE,
    side / MOST_CELLS_A_SIDE,
  )
  const across = Math.ceil(side / pitch)
  const contrast = contrastOf(frame, { columns: across, rows: across, pitch }, pointing)
  const size = Math.max(pointing.size / pitch, 3)

  for (const window of WINDOWS) {
    const [nearest] = startsWithin(reach / pitch, size / 2)
      .map((start) => settle(contrast, start, window * size))
      .filter((centre) => Math.hypot(centre.x, centre.y) <= reach / pitch)
      .filter((centre) => standsAlone(contrast, centre, window * size))
      .sort((a, b) => Math.hypot(a.x, a.y) - Math.hypot(b.x, b.y))
    if (nearest) return { x: pointing.x + nearest.x * pitch, y: pointing.y + nearest.y * pitch }
  }
  return null
}

function contrastOf(frame: PlacedFrame, lattice: Lattice, centre: Point): Contrast[] {
  const [white, black] = gatherCells(frame, lattice, centre)
  const cells = meanOf([white, black])
  const background = quantile(cells, 0.5)
  const noise = quantile(
    white.map((value, at) => Math.abs(value - Number(black[at]))),
    0.5,
  )

  const departures = cells.map((value) => Math.abs(value - background))
  const floor = Math.max(3 * noise, 0.25 * quantile(departures, 0.999))
  const middle = (lattice.columns - 1) / 2

  return Array.from(departures, (departure, at) => ({
    x: (at % lattice.columns) - middle,
    y: Math.floor(at / lattice.columns) - middle,
    weight: departure - floor,
  })).filter(({ weight }) => weight > 0)
}

function startsWithin(reach: number, spacing: number): Point[] {
  const count = Math.floor(reach / spacing)
  const offsets = Array.from({ length: 2 * count + 1 }, (_, index) => (index - count) * spacing)
  return offsets.flatMap((y) => offsets.map((x) => ({ x, y })))
}

/** Mean shift: moves a round window onto the centre of what it holds, until it stays. */
function settle(contrast: readonly Contrast[], start: Point, radius: number): Point {
  let centre = start
  for (let round = 0; round < 30; round++) {
    const inside = within(contrast, centre, radius)
    const total = weightOf(inside)
    const mean = (axis: keyof Point) => {
      return inside.reduce((sum, cell) => sum + cell[axis] * cell.weight, 0) / total
    }

    const moved = { x: mean('x'), y: mean('y') }
    if (total === 0 || (moved.x === centre.x && moved.y === centre.y)) break
    centre = moved
  }
  return centre
}

/** It must also fill its window, or any speck would pass for it. */
function standsAlone(contrast: readonly Contrast[], centre: Point, radius: number): boolean {
  const weightWithin = (share: number) => weightOf(within(contrast, centre, share * radius))
  const own = weightWithin(1)
  return weightWithin(1.25) - own < MOST_IN_BAND * own && weightWithin(0.25) < 0.9 * own
}

function within(contrast: readonly Contrast[], centre: Point, radius: number): Contrast[] {
  return contrast.filter(({ x, y }) => (x - centre.x) ** 2 + (y - centre.y) ** 2 <= radius ** 2)
}

function weightOf(contrast: readonly Contrast[]): number {
  return contrast.reduce((sum, { weight }) => sum + weight, 0)
}

function quantile(values: Float64Array, share: number): number {
  const sorted = values.filter(Number.isFinite).sort()
  return sorted[Math.floor(share * (sorted.length - 1))] ?? Number.NaN
}
