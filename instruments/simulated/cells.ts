/** The generated sample's other layer: cells stained with two dyes, on a tilted slide. */
import type { Point } from '../../common/frames/frame.ts'
import { type Random, seededRandom } from '../../common/random.ts'
import { anyAngle, scatter } from './motifs.ts'

/** `offset` is how much higher a dye is in focus, in um. `halfLifeMs` is of time in the light. */
export const DYES = {
  DAPI: { offset: 0, halfLifeMs: 180_000 },
  FITC: { offset: 0.5, halfLifeMs: 60_000 },
}

export type Dye = keyof typeof DYES

/** A round body. `z` is where it is in focus, from the microscope's best focus, in um. */
export type Body = Point & {
  readonly z: number
  readonly radius: number
  readonly brightness: number
}

/** Its place and radius are those of its nucleus. */
export type Cell = Omit<Body, 'brightness'> & {
  readonly id: number
  readonly stained: Readonly<Record<Dye, readonly Body[]>>
}

/** How far from the nucleus's centre any part of a cell lies. */
export const CELL_REACH = 6.5
/** The cells cover a square of this side, about (0, 0). Beyond it is bare glass. */
export const CULTURE_WIDTH = 798
export const SLIDE_TILT = { x: 0.01, y: -0.006 }

const SPACING = 14
const JITTER = 3.5
const OCCUPIED_SHARE = 0.8

let latest: { readonly seed: number; readonly cells: readonly Cell[] } | undefined

export function cellsOf(seed: number): readonly Cell[] {
  if (latest?.seed !== seed) latest = { seed, cells: grow(seededRandom(seed, 'cells')) }
  return latest.cells
}

/** Those of which some part lies in a rectangle about `centre`. */
export function cellsIn(seed: number, centre: Point, size: { width: number; height: number }) {
  return cellsOf(seed).filter(
    ({ x, y }) =>
      Math.abs(x - centre.x) < size.width / 2 + CELL_REACH &&
      Math.abs(y - centre.y) < size.height / 2 + CELL_REACH,
  )
}

/** Where the middle of the layer of cells is in focus, from the microscope's best focus. */
export function slideHeightAt({ x, y }: Point): number {
  return SLIDE_TILT.x * x + SLIDE_TILT.y * y
}

/** No two nuclei touch, and one is always near (0, 0). */
function grow(random: Random): Cell[] {
  const count = CULTURE_WIDTH / SPACING
  const lines = Array.from({ length: count }, (_, i) => (i - (count - 1) / 2) * SPACING)
  const jitter = (value: number) => value + random.between(-JITTER, JITTER)

  return lines
    .flatMap((y) => lines.map((x) => ({ x, y })))
    .filter(({ x, y }) => random.between(0, 1) < OCCUPIED_SHARE || (x === 0 && y === 0))
    .map(({ x, y }, id) => cellAt({ x: jitter(x), y: jitter(y) }, id, random))
}

function cellAt(at: Point, id: number, random: Random): Cell {
  const z = slideHeightAt(at) + random.between(-1, 1)
  const nucleus = { ...at, z, radius: random.between(2, 2.8) }
  const specks = (places: Point[], depth: number, radius: number, brightness: number) =>
    places.map((place) => ({ ...place, z: z + random.between(-depth, depth), radius, brightness }))

  const chromatin = specks(scatter(at, nucleus.radius - 0.7, 4, random), 0.5, 0.3, 0.2)
  const vesicles = specks(ringAround(nucleus, 10, random), 2, 0.28, 0.9)
  const cytoplasm = { ...at, z, radius: random.between(5.4, CELL_REACH), brightness: 0.2 }
  const stained = {
    DAPI: [{ ...nucleus, brightness: random.between(0.6, 0.9) }, ...chromatin],
    FITC: [cytoplasm, { ...nucleus, brightness: -0.12 }, ...vesicles],
  }
  return { ...nucleus, id, stained }
}

function ringAround({ x, y, radius }: Point & { radius: number }, count: number, random: Random) {
  return Array.from({ length: count }, () => {
    const [angle, distance] = [anyAngle(random), random.between(radius + 0.4, 5)]
    return { x: x + distance * Math.cos(angle), y: y + distance * Math.sin(angle) }
  })
}
