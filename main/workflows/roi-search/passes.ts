/** Which fields a pass takes, and in what order. */
import { InputError } from '../../../common/errors.ts'
import type { Point } from '../../../common/frames/frame.ts'
import { withoutNoise } from '../../../common/frames/units.ts'
import type { Size } from '../../tasks/grant-terms.ts'
import { countTiles, spreadTiles } from '../tiles.ts'
import { type FieldSize, type Ground, MOST_OVERLAP, nearestCentre } from './search-ground.ts'
import type { SearchInput } from './search-input.ts'
import type { Search } from './search-state.ts'

const MOST_TILES = 10_000

/** With this share of an example's size in common, a tile holds half of one at a corner of four. */
const OVERLAP_OF_EXAMPLE = 0.42

/** A model needs to see a feature whole, and its size isn't known. */
const OVERLAP_FOR_MODEL = 0.25

/** A coarse pass that finds nothing is wasted, so it must be this many times shorter. */
const LEAST_SAVING = 3

/** The zooms that a coarse pass may use, widest first. */
export function zoomsFor({ target, all, zoomOut }: SearchInput, ground: Ground): number[] {
  if (target.image === undefined || all) return []

  const tilesAt = (zoom: number) => countTiles(ground.area, fieldOfPass(ground, zoom), 0)
  return Array.from({ length: zoomOut - 1 }, (_, index) => zoomOut - index).filter((zoom) => {
    return tilesAt(zoom) * LEAST_SAVING <= tilesAt(1)
  })
}

/** A coarse field has no more pixels than the user's, and widens only as far as the area. */
export function fieldOfPass({ area, field }: Ground, zoom: number): FieldSize {
  if (zoom === 1) return field

  const widen = (length: number, [low, high]: readonly [number, number]) => {
    return Math.max(length, Math.min(withoutNoise(length * zoom, length), high - low))
  }
  const step = withoutNoise(field.step * zoom, field.step)
  return { width: widen(field.width, area.x), height: widen(field.height, area.y), step }
}

/** The tiles of the present pass, in square rings around where the search began. */
export function tilesOf(ground: Ground, { pass, example, start }: Search): Point[] {
  const { area } = ground
  const view = pass.view ?? fieldOfPass(ground, pass.zoom)
  const overlap = (side: keyof Size) => {
    if (!example) return OVERLAP_FOR_MODEL
    return Math.min((OVERLAP_OF_EXAMPLE * example[side]) / view[side], MOST_OVERLAP)
  }
  checkTileCount(countTiles(area, view, 0))

  const columns = spreadTiles(area.x, view.width, overlap('width'))
  const rows = spreadTiles(area.y, view.height, overlap('height'))
  const home = { x: nearestIndex(columns, start.x), y: nearestIndex(rows, start.y) }

  const tiles = rows.flatMap((y, row) =>
    columns.map((x, column) => {
      const [across, down] = [column - home.x, row - home.y]
      const ring = Math.max(Math.abs(across), Math.abs(down))
      return { x, y, ring, angle: Math.atan2(down, across) }
    }),
  )
  return tiles
    .sort((a, b) => a.ring - b.ring || a.angle - b.angle)
    .map((tile) => nearestCentre(ground, tile))
}

export function checkTileCount(count: number): void {
  if (count <= MOST_TILES) return
  throw new InputError(
    `roi-search: the area takes ${count} fields, and the limit is ${MOST_TILES}. ` +
      'Use a smaller area or a larger field.',
  )
}

function nearestIndex(values: readonly number[], wanted: number): number {
  const distances = values.map((value) => Math.abs(value - wanted))
  return distances.indexOf(Math.min(...distances))
}
