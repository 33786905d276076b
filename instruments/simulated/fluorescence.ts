/** How the stained cells look through the microscope, and how its light bleaches them. */
import type { Point } from '../../common/frames/frame.ts'
import { pixelToStage } from '../../common/frames/geometry.ts'
import { planBlur } from './blur.ts'
import { cellsIn, DYES, type Dye } from './cells.ts'
import type { Effects } from './effects.ts'
import type { Grid, Plane } from './grid.ts'
import { paintShapes } from './paint-shapes.ts'
import { disc } from './shapes.ts'
import type { State } from './state.ts'
import { partWay } from './travel.ts'

/** One dye, as an exposure sees it. */
export type Fluorescence = {
  readonly dye: Dye
  /** How far z is above the best focus for this dye. */
  readonly defocus: number
  /** The blur's standard deviation for each um of defocus. */
  readonly blur: number
  /** How many times each cell's dye has been halved, by the cell's id. */
  readonly halvings: Readonly<Record<string, number>>
}

/** The objective for the dyes has a wider aperture, and so less depth of field. */
const BLUR_RATIO = 3
/** A body this many um out of focus gives half of its light. */
const SECTION_DEPTH = 4
/** The light of a stage on the move is shared among places this many um apart. */
const PATH_STEP = 10

export function fluorescenceOf(state: State, effects: Effects): Fluorescence | undefined {
  const dye = state.channel
  if (dye === 'Pattern') return undefined

  const defocus = state.z.carriage - effects.bestFocus - DYES[dye].offset
  return { dye, defocus, blur: BLUR_RATIO * effects.blur, halvings: state.bleached[dye] }
}

/** Each body is blurred by its own distance from the focus. What all share is done once, cheaply. */
export function paintCells(seed: number, grid: Grid, seen: Fluorescence): Plane {
  const { dye, defocus, blur, halvings } = seen
  const { centre, width, height } = boundsOf(grid)
  const margin = 6 * blur * (Math.abs(defocus) + SECTION_DEPTH)

  const cells = cellsIn(seed, centre, { width: width + margin, height: height + margin })
  const bodies = cells.flatMap(({ id, stained }) =>
    stained[dye].map((body) => {
      const distance = Math.abs(defocus - body.z)
      const share = 2 ** -(halvings[id] ?? 0) / (1 + (distance / SECTION_DEPTH) ** 2)
      return { body, sigma: blur * distance, emission: share * body.brightness }
    }),
  )

  const least = bodies.reduce((low, { sigma }) => Math.min(low, sigma), bodies[0]?.sigma ?? 0)
  const shapes = bodies.map(({ body, sigma, emission }) => ({
    ...disc(body, body.radius, { emission, absorption: 0 }),
    blur: Math.sqrt(sigma ** 2 - least ** 2),
  }))
  const shared = planBlur(grid, { shape: 'gaussian', sigma: least })
  return shared.apply(paintShapes(shapes, shared.grid).emission)
}

/** The share of their light that the cells in view have kept from one exposure to a later one. */
export function fadingBetween(earlier: Fluorescence, later: Fluorescence): number {
  let most = 0
  for (const [id, halvings] of Object.entries(later.halvings)) {
    most = Math.max(most, halvings - (earlier.halvings[id] ?? 0))
  }
  return 2 ** -most
}

/** After the dye's light has been on for `ms`, in which the field went `from` one place `to` another. */
export function bleach(
  { channel: dye, bleached, litField }: State,
  { seed, bleaching }: Effects,
  { from, to, ms }: { from: Point; to: Point; ms: number },
): State['bleached'] {
  if (dye === 'Pattern' || bleaching === 0) return bleached

  const steps = Math.floor(Math.hypot(to.x - from.x, to.y - from.y) / PATH_STEP) + 1
  const dose = (bleaching * ms) / DYES[dye].halfLifeMs / steps
  const halvings = { ...bleached[dye] }

  for (let step = 0.5; step < steps; step++) {
    const at = { x: partWay(from.x, to.x, step / steps), y: partWay(from.y, to.y, step / steps) }
    for (const { id } of cellsIn(seed, at, litField)) halvings[id] = (halvings[id] ?? 0) + dose
  }
  return { ...bleached, [dye]: halvings }
}

/** The upright rectangle that holds a grid at any angle. */
export function boundsOf({ width, height, geometry }: Grid) {
  const { perColumn, perRow } = geometry
  return {
    centre: pixelToStage(geometry, { x: (width - 1) / 2, y: (height - 1) / 2 }),
    width: width * Math.abs(perColumn.x) + height * Math.abs(perRow.x),
    height: width * Math.abs(perColumn.y) + height * Math.abs(perRow.y),
  }
}
