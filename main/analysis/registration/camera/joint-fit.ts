/**
 * A pattern is the same in both frames, so it blurs a shift less than noise of its strength would. This
 * is the likelihood of two layers, one shifted and one in place, each Gaussian within a band.
 */
import type { Point } from '../../../../common/frames/frame.ts'
import { BANDS, type CrossSpectrum, crossSpectrum, frequencyOf } from '../cross-spectrum.ts'
import type { Pair } from '../plane.ts'
import { principalOf } from '../refine.ts'
import { UNMOVED } from './pixel-pattern.ts'

/** One frequency, in units of its band's power: the cross spectrum, and the frames' summed power. */
type Term = Readonly<{ u: number; v: number; real: number; imaginary: number; power: number }>

/** The shares of a band's power that move and that stay. */
type Shares = { readonly moved: number; readonly fixed: number }

const STEPS = 4

/** A band whose phases an offset turns so little can't be parted into the two layers. */
const LEAST_TURNED = 0.6
const LEAST_MOVED = 0.03
const MOST_SHARED = 0.98

/** The most likely offset near `start`, and its standard error in the worst direction. */
export function jointFit([a, b]: Pair, start: Point): { offset: Point; error: number } {
  const whole = { left: 0, top: 0, width: a.width, height: a.height }
  const cross = crossSpectrum(a, b, whole, UNMOVED)
  const own = [a, b].map((plane) => crossSpectrum(plane, plane, whole, UNMOVED))
  const bands = termsOf(cross, own).flatMap((terms) => {
    const shares = sharesOf(terms, start)
    return shares ? { terms, shares } : []
  })

  let fit = { offset: start, error: Infinity }
  for (let steps = 0; steps < STEPS && bands.length > 0; steps++) {
    const { x, y, xx, xy, yy, scatter } = sumsAt(bands, fit.offset)
    const determinant = xx * yy - xy ** 2
    const offset = {
      x: fit.offset.x - (yy * x - xy * y) / determinant,
      y: fit.offset.y - (xx * y - xy * x) / determinant,
    }
    // Where the layers aren't as supposed, the slopes scatter more than the curvature foretells.
    const misfit = Math.max(1, scatter / (xx + yy))
    fit = {
      offset,
      error: Math.sqrt((misfit * cross.redundancy) / principalOf({ xx, xy, yy }).least),
    }
  }
  return fit
}

function termsOf(cross: CrossSpectrum, own: readonly CrossSpectrum[]): Term[][] {
  const { width, height, values, bandOf, bands } = cross
  const terms = Array.from({ length: BANDS }, (): Term[] => [])

  for (const [i, band] of bandOf.entries()) {
    const { powerA = 0, powerB = 0 } = bands[band] ?? {}
    const scale = Math.sqrt(powerA * powerB)
    terms[band]?.push({
      u: frequencyOf(Math.floor(i / height), width),
      v: frequencyOf(i % height, height),
      real: (values[2 * i] ?? 0) / scale,
      imaginary: (values[2 * i + 1] ?? 0) / scale,
      power: (own[0]?.values[2 * i] ?? 0) / powerA + (own[1]?.values[2 * i] ?? 0) / powerB,
    })
  }
  return terms
}

function sharesOf(terms: readonly Term[], { x, y }: Point): Shares | null {
  let [shifted, inPlace, likeness] = [0, 0, 0]
  for (const { u, v, real, imaginary } of terms) {
    const turn = u * x + v * y
    shifted += (real * Math.cos(turn) - imaginary * Math.sin(turn)) / terms.length
    inPlace += real / terms.length
    likeness += Math.cos(turn) / terms.length
  }

  const moved = (shifted - likeness * inPlace) / (1 - likeness ** 2)
  const fixed = Math.max(0, inPlace - likeness * moved)
  if (!(moved > LEAST_MOVED) || likeness > LEAST_TURNED) return null

  const scale = Math.min(1, MOST_SHARED / (moved + fixed))
  return { moved: scale * moved, fixed: scale * fixed }
}

/** The slope of the negative log likelihood, its expected curvature, and the slopes' scatter. */
function sumsAt(bands: readonly { terms: readonly Term[]; shares: Shares }[], offset: Point) {
  const sums = { x: 0, y: 0, xx: 0, xy: 0, yy: 0, scatter: 0 }

  for (const { terms, shares } of bands) {
    const { moved, fixed } = shares
    for (const { u, v, real, imaginary, power } of terms) {
      const turn = u * offset.x + v * offset.y
      const [cosine, sine] = [Math.cos(turn), Math.sin(turn)]
      const unshared = 1 - moved ** 2 - fixed ** 2 - 2 * moved * fixed * cosine
      const unsharedSlope = (2 * moved * fixed * sine) / unshared
      const residual = power - 2 * (moved * (real * cosine - imaginary * sine) + fixed * real)
      const residualSlope = 2 * moved * (real * sine + imaginary * cosine)

      const slope = unsharedSlope + (residualSlope - residual * unsharedSlope) / unshared
      const curvature = (2 * moved ** 2) / unshared + unsharedSlope ** 2
      sums.x += slope * u
      sums.y += slope * v
      sums.xx += curvature * u * u
      sums.xy += curvature * u * v
      sums.yy += curvature * v * v
      sums.scatter += slope ** 2 * (u * u + v * v)
    }
  }
  return sums
}
