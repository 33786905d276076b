/** The places of a useq sequence's grids and plates, in um. In both, each row is at a lower y. */
import { InputError } from '../../../../common/errors.ts'
import type { Point } from '../../../../common/frames/frame.ts'
import type { Size } from '../../../tasks/grant-terms.ts'
import { MOST_SITES } from '../survey-input.ts'
import { cellsOfGrid } from './grid.ts'
import { centreOf, nameOfWell, PLATES } from './plate.ts'
import { type GridPlan, kindOf, type PlatePlan } from './useq-file.ts'

/** Its places are about a position, unless it `isAbsolute`. */
export type Grid = { readonly places: readonly Point[]; readonly isAbsolute: boolean }

type Line = { readonly count: number; readonly first: number }

const GRID_KEYS = ['rows', 'columns', 'width', 'height', 'top', 'bottom', 'left', 'right'] as const

/** Where useq's pitch, in mm, is not ours. A file's A1 and rotation were measured against it. */
const USEQ_PITCHES: Readonly<Record<string, number>> = { 12: 26, 24: 19, 48: 13 }

/** `cover` is what one image shows, for a plan that gives no field of view. */
export function gridOf(plan: GridPlan, cover: Size): Grid {
  const kind = kindOf(plan, GRID_KEYS)
  if (kind === '') return { places: [{ x: plan.x ?? 0, y: plan.y ?? 0 }], isAbsolute: false }

  const view = { x: plan.fov_width ?? cover.width, y: plan.fov_height ?? cover.height }
  const [overlapX, overlapY] = plan.overlap ?? [0, 0]
  const step = { x: view.x * (1 - overlapX / 100), y: view.y * (1 - overlapY / 100) }
  const [across, down] = linesOf(plan, view, step)
  checkCount(across.count * down.count)

  const places = cellsOfGrid(down.count, across.count, plan.mode ?? 'row_wise_snake').map(
    ({ row, column }) => ({ x: across.first + column * step.x, y: -down.first - row * step.y }),
  )
  return { places, isAbsolute: plan.top !== undefined }
}

export function checkCount(sites: number): void {
  if (sites > MOST_SITES)
    throw new InputError(`It has over ${MOST_SITES} sites, which is the limit.`)
}

/** Along x, and along -y. */
function linesOf(plan: GridPlan, view: Point, step: Point): [Line, Line] {
  const {
    rows = 1,
    columns = 1,
    width = 0,
    height = 0,
    top = 0,
    bottom = 0,
    left = 0,
    right = 0,
  } = plan
  const steps = (length: number, axis: keyof Point) => Math.ceil(length / step[axis] - 1e-9)

  function about(count: number, axis: keyof Point): Line {
    return { count, first: plan.relative_to === 'top_left' ? 0 : (-(count - 1) * step[axis]) / 2 }
  }

  function between(one: number, other: number, axis: keyof Point): Line {
    const count = Math.max(steps(Math.abs(one - other) - view[axis], axis), 0) + 1
    return { count, first: Math.min(one, other) + view[axis] / 2 }
  }

  switch (kindOf(plan, [...GRID_KEYS, 'x', 'y'])) {
    case 'rows columns':
      return [about(columns, 'x'), about(rows, 'y')]
    case 'width height':
      return [about(steps(width, 'x'), 'x'), about(steps(height, 'y'), 'y')]
    case 'top bottom left right':
      return [between(left, right, 'x'), between(-top, -bottom, 'y')]
    default:
      throw new InputError(
        'A grid takes rows and columns, or width and height, or top, bottom, left and right.',
      )
  }
}

export function positionsOfPlate(plan: PlatePlan, cover: Size): (Point & { name: string })[] {
  const {
    rows,
    columns,
    well_spacing: [across, down],
  } = formatOf(plan)
  const [x, y] = plan.a1_center_xy
  const layout = {
    a1: { x, y },
    pitch: { x: 1000 * across, y: -1000 * down },
    degrees: plan.rotation ?? 0,
  }

  const { places, isAbsolute } = gridOf(plan.well_points_plan ?? {}, cover)
  if (isAbsolute) throw new InputError("well_points_plan: it must be about the well's centre.")

  const wells = wellsOf(plan, rows, columns)
  checkCount(wells.length * places.length)
  return wells.flatMap((well) => {
    const centre = centreOf(well, layout)
    return places.map((place, field) => ({
      name: places.length > 1 ? `${nameOfWell(well)}-${field + 1}` : nameOfWell(well),
      x: centre.x + place.x,
      y: centre.y + place.y,
    }))
  })
}

function formatOf({ plate }: PlatePlan) {
  if (typeof plate === 'object') return plate

  const wells = String(plate).replace(/-well$/, '')
  const [, known] = Object.entries(PLATES).find(([count]) => count === wells) ?? []
  if (!known)
    throw new InputError('plate: this name is not known. Give its rows, columns and well_spacing.')

  const pitch = USEQ_PITCHES[wells] ?? known.pitch
  return { ...known, well_spacing: [pitch, pitch] as const }
}

/** As NumPy indexes: the lists pair off, one of a single index goes with all, and -1 is the last. */
function wellsOf(
  { selected_wells: [inRows, inColumns] }: PlatePlan,
  rows: number,
  columns: number,
) {
  const length = Math.max(inRows.length, inColumns.length)
  if (length === 0) throw new InputError('selected_wells: it names no well.')

  function indexAt(at: number, indices: readonly number[], size: number): number {
    const index = indices[indices.length === 1 ? 0 : at]
    if (index !== undefined && index >= -size && index < size) return (index + size) % size
    throw new InputError(`selected_wells: its well number ${at + 1} isn't on the plate.`)
  }
  return Array.from({ length }, (_, at) => ({
    row: indexAt(at, inRows, rows),
    column: indexAt(at, inColumns, columns),
  }))
}
