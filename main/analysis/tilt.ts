/** The least-squares plane through some heights. */
import type { Point } from '../../common/frames/frame.ts'

export type Height = Point & { readonly z: number }

/** It passes through (x, y, z), and rises by so much for each unit of x and of y. */
export type Tilt = Height & { readonly perX: number; readonly perY: number }

/** Points whose spread across their line is less than this share of that along it fix no tilt. */
const NARROWEST = 0.02

export function areInLine(points: readonly Point[]): boolean {
  const { xx, xy, yy } = momentsOf(points.map((point) => ({ ...point, z: 0 })))
  const [mean, half] = [(xx + yy) / 2, Math.hypot((xx - yy) / 2, xy)]
  return !(mean - half > NARROWEST ** 2 * (mean + half))
}

/** The points must not be in a line. */
export function fitTilt(points: readonly Height[]): Tilt {
  const { centre, xx, xy, yy, xz, yz } = momentsOf(points)
  const determinant = xx * yy - xy * xy
  return {
    ...centre,
    perX: (xz * yy - yz * xy) / determinant,
    perY: (yz * xx - xz * xy) / determinant,
  }
}

export function heightOn(tilt: Tilt, { x, y }: Point): number {
  return tilt.z + tilt.perX * (x - tilt.x) + tilt.perY * (y - tilt.y)
}

/** How far the furthest point is from their plane. Null for three, which any plane fits. */
export function residualOf(points: readonly Height[]): number | null {
  if (points.length <= 3) return null

  const tilt = fitTilt(points)
  return Math.max(...points.map((point) => Math.abs(point.z - heightOn(tilt, point))))
}

function momentsOf(points: readonly Height[]) {
  const mean = (of: (point: Height) => number) => {
    return points.reduce((sum, point) => sum + of(point), 0) / points.length
  }
  const centre = { x: mean(({ x }) => x), y: mean(({ y }) => y), z: mean(({ z }) => z) }
  const of = (a: keyof Height, b: keyof Height) => {
    return mean((point) => (point[a] - centre[a]) * (point[b] - centre[b]))
  }
  return {
    centre,
    xx: of('x', 'x'),
    xy: of('x', 'y'),
    yy: of('y', 'y'),
    xz: of('x', 'z'),
    yz: of('y', 'z'),
  }
}
