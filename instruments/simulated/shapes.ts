import type { Point } from '../../common/frames/frame.ts'

/** How brightly a shape shows in the signal channel, and how darkly in transmission. */
export type Material = { readonly emission: number; readonly absorption: number }

/** Shapes add up where they overlap. (x, y) is the centre, in um. */
export type Shape = Point & {
  readonly material: Material
  /** How far it reaches from its centre. */
  readonly radius: number
  /** The standard deviation of a blur of its own, as from lying out of focus. */
  readonly blur?: number
  /** How much it covers a point, relative to its centre, once blurred by a Gaussian of `sigma`. */
  coverage(dx: number, dy: number, sigma: number): number
}

export function disc({ x, y }: Point, radius: number, material: Material): Shape {
  const coverage = (dx: number, dy: number, sigma: number) =>
    discCoverage(dx * dx + dy * dy, radius, sigma)
  return { x, y, material, radius, coverage }
}

export function ring({ x, y }: Point, inner: number, outer: number, material: Material): Shape {
  const coverage = (dx: number, dy: number, sigma: number) =>
    discCoverage(dx * dx + dy * dy, outer, sigma) - discCoverage(dx * dx + dy * dy, inner, sigma)
  return { x, y, material, radius: outer, coverage }
}

/** A straight line with square ends. */
export function bar(from: Point, to: Point, width: number, material: Material): Shape {
  const length = Math.hypot(to.x - from.x, to.y - from.y)
  const cos = (to.x - from.x) / length
  const sin = (to.y - from.y) / length

  function coverage(dx: number, dy: number, sigma: number): number {
    const across = band(dy * cos - dx * sin, width, sigma)
    return across && across * band(dx * cos + dy * sin, length, sigma)
  }
  const radius = Math.hypot(length, width) / 2
  return { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2, material, radius, coverage }
}

export function siemensStar(at: Point, radius: number, spokes: number, material: Material): Shape {
  function coverage(dx: number, dy: number, sigma: number): number {
    const squared = dx * dx + dy * dy
    const outline = discCoverage(squared, radius, sigma)
    if (outline === 0) return 0

    const turns = (Math.atan2(dy, dx) * spokes) / (2 * Math.PI)
    const period = (2 * Math.PI * Math.sqrt(squared)) / spokes
    return outline * grating(Math.abs(turns - Math.round(turns)), period, sigma)
  }
  return { x: at.x, y: at.y, material, radius, coverage }
}

/** Equal lines and spaces. `phase` runs from 0, in a line's middle, to 0.5, in a space's. */
function grating(phase: number, period: number, sigma: number): number {
  if (sigma < period / 6) {
    return band(phase * period, period / 2, sigma) + band((1 - phase) * period, period / 2, sigma)
  }

  // Lines this fine have lost all but their first harmonic.
  const contrast = Math.exp(-2 * ((Math.PI * sigma) / period) ** 2)
  return 0.5 + (2 / Math.PI) * contrast * Math.cos(2 * Math.PI * phase)
}

/** Both forms keep the disc's total, so a particle smaller than a pixel is dimmed, never lost. */
function discCoverage(squaredDistance: number, radius: number, sigma: number): number {
  if (radius > 1.8 * sigma) {
    const halfHeightRadius = Math.sqrt(radius * radius - sigma * sigma)
    return edge((halfHeightRadius - Math.sqrt(squaredDistance)) / sigma)
  }

  const spread = 2 * sigma * sigma + (radius * radius) / 2
  return ((radius * radius) / spread) * Math.exp(-squaredDistance / spread)
}

function band(distance: number, width: number, sigma: number): number {
  return edge((distance + width / 2) / sigma) - edge((distance - width / 2) / sigma)
}

/** The normal distribution function, to within 0.0002. */
function edge(sigmas: number): number {
  if (sigmas > 4) return 1
  if (sigmas < -4) return 0
  return 1 / (1 + Math.exp(-sigmas * (1.5976 + 0.070566 * sigmas * sigmas)))
}
