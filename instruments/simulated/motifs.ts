import type { Point } from '../../common/frames/frame.ts'
import type { Random } from '../../common/random.ts'
import { bar, disc, type Material, ring, type Shape, siemensStar } from './shapes.ts'

/** Draws something within about 13 um of `at`. */
export type Motif = (at: Point, random: Random) => Shape[]

const GOLD: Material = { emission: 1, absorption: 0.8 }
const CHROME: Material = { emission: 0.6, absorption: 1 }
const CYTOPLASM: Material = { emission: 0.16, absorption: 0.25 }
const NUCLEUS: Material = { emission: 0.25, absorption: 0.45 }
const DYE: Material = { emission: 0.65, absorption: 0 }
const SOOT: Material = { emission: 0.08, absorption: 0.9 }

/** The particles in the corners break the star's symmetry. */
export const star: Motif = (at, random) => [
  siemensStar(at, 10, 24, GOLD),
  ...[1, 3, 5, 7].flatMap((eighth) =>
    scatter(toward(at, (eighth * Math.PI) / 4, 14.3), 2.8, 7, random).map((point) =>
      disc(point, random.between(0.08, 0.5), { ...DYE, absorption: random.between(0, 0.6) }),
    ),
  ),
]

/** A cross in a ring. */
export const landmark: Motif = (at) => [
  ring(at, 5, 6, GOLD),
  bar(toward(at, 0, -3.8), toward(at, 0, 3.8), 1.2, GOLD),
  ...[-1, 1].map((side) =>
    bar({ x: at.x, y: at.y + side * 0.6 }, { x: at.x, y: at.y + side * 3.8 }, 1.2, GOLD),
  ),
]

export const particles: Motif = (at, random) =>
  scatter(at, 15, 110, random).map((point) => {
    const radius = 0.08 + 1.1 * random.between(0, 1) ** 4
    const material = { emission: random.between(0.4, 1), absorption: random.between(0.1, 0.7) }
    return disc(point, radius, random.between(0, 1) < 0.2 ? SOOT : material)
  })

export const cells: Motif = (at, random) => {
  const turn = anyAngle(random)
  return [0, 1, 2].flatMap((third) => {
    const centre = toward(at, turn + (third * 2 * Math.PI) / 3, random.between(7.2, 9))
    const radius = random.between(3.8, 6.2)
    return [
      disc(centre, radius, CYTOPLASM),
      disc(toward(centre, anyAngle(random), radius / 4), radius / 2.6, NUCLEUS),
      ...scatter(centre, radius - 0.4, 36, random).map((point) =>
        disc(point, random.between(0.06, 0.24), DYE),
      ),
    ]
  })
}

/** Thin wires that curve across one another. */
export const fibres: Motif = (at, random) =>
  scatter(at, 8, 7, random).flatMap((middle) => {
    const width = random.between(0.1, 0.4)
    const bend = random.between(-0.1, 0.1)
    let heading = anyAngle(random)
    let tip = toward(middle, heading + 8 * bend, -9)

    return Array.from({ length: 16 }, () => {
      const from = tip
      heading += bend + random.between(-0.08, 0.08)
      tip = toward(from, heading, 1.2)
      return bar(from, tip, width, { emission: 0.8, absorption: 0.4 })
    })
  })

/** Groups of three bars, from 1.2 um wide down to 0.1 um, across and along. */
export const resolutionBars: Motif = (at, random) => {
  const angle = anyAngle(random)
  const place = (along: number, across: number) =>
    toward(toward(at, angle, along), angle + Math.PI / 2, across)
  let start = -12

  return [1.2, 0.85, 0.6, 0.4, 0.28, 0.2, 0.14, 0.1].flatMap((width) => {
    const left = start
    start += 6.5 * width
    return [0.5, 2.5, 4.5].flatMap((n) => [
      bar(place(left + n * width, -0.5), place(left + n * width, -0.5 - 5 * width), width, CHROME),
      bar(place(left, 0.5 + n * width), place(left + 5 * width, 0.5 + n * width), width, CHROME),
    ])
  })
}

/** A hexagonal raft of equal beads, with vacancies. */
export const beads: Motif = (at, random) => {
  const angle = anyAngle(random)
  const spacing = random.between(1.3, 2.2)
  const steps = Array.from({ length: 13 }, (_, i) => (i - 6) * spacing)

  return steps
    .flatMap((a) => steps.map((b) => toward(toward(at, angle, a), angle + Math.PI / 3, b)))
    .filter(({ x, y }) => Math.hypot(x - at.x, y - at.y) < spacing * random.between(3.6, 5.8))
    .filter(() => random.between(0, 1) > 0.07)
    .map((point) => disc(point, 0.38 * spacing, { emission: 0.7, absorption: 0.5 }))
}

function toward(from: Point, angle: number, distance: number): Point {
  return { x: from.x + distance * Math.cos(angle), y: from.y + distance * Math.sin(angle) }
}

export function scatter(at: Point, radius: number, count: number, random: Random): Point[] {
  return Array.from({ length: count }, () =>
    toward(at, anyAngle(random), radius * Math.sqrt(random.between(0, 1))),
  )
}

export function anyAngle(random: Random): number {
  return random.between(0, 2 * Math.PI)
}
