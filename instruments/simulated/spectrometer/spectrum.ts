import { rangeOf } from '../../../common/numbers.ts'
import type { Range } from '../../contract.ts'

export type SpectrumPoint = { readonly energy: number; readonly signal: number }

export type Spectrum = {
  /** In eV. */
  readonly limits: Range
  /** From its lowest signal to its highest. */
  readonly height: number
  signalAt(energy: number): number
}

/** A natural cubic spline through points of distinct, rising energies. */
export function splineThrough(points: readonly SpectrumPoint[]): Spectrum {
  const knots = withCurvature(points)
  const energies = points.map(({ energy }) => energy)

  function signalAt(energy: number): number {
    const index = energies.findLastIndex((knot) => knot <= energy)
    const left = knots[Math.max(index, 0)]
    const right = knots[index + 1]
    if (!left || !right || left === right) return left?.signal ?? Number.NaN

    const gap = right.energy - left.energy
    const part = ({ signal, curvature }: Knot, share: number) =>
      share * signal + ((share ** 3 - share) * curvature * gap ** 2) / 6
    const share = (energy - left.energy) / gap
    return part(left, 1 - share) + part(right, share)
  }

  const [lowest, highest] = rangeOf(points.map(({ signal }) => signal))
  return { limits: rangeOf(energies), height: highest - lowest, signalAt }
}

type Knot = SpectrumPoint & { curvature: number }

/** Solves the spline's tridiagonal system: eliminates forward, and substitutes backward. */
function withCurvature(points: readonly SpectrumPoint[]): Knot[] {
  const knots = points.map((point) => ({ ...point, curvature: 0, coupling: 0 }))

  for (const [index, knot] of knots.entries()) {
    const [before, after] = [knots[index - 1], knots[index + 1]]
    if (!before || !after) continue

    const [left, right] = [knot.energy - before.energy, after.energy - knot.energy]
    const bend = (after.signal - knot.signal) / right - (knot.signal - before.signal) / left
    const pivot = 2 * (left + right) - left * before.coupling
    knot.coupling = right / pivot
    knot.curvature = (6 * bend - left * before.curvature) / pivot
  }

  let following = 0
  for (const knot of knots.toReversed()) {
    knot.curvature -= knot.coupling * following
    following = knot.curvature
  }
  return knots
}
