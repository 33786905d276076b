/** Whether two frames that match in place show anything that the camera alone couldn't have made. */
import { distance } from '../../../../common/frames/geometry.ts'
import type { Plane } from '../../fft.ts'
import type { Placement } from '../align.ts'
import { confidenceOf, RELIABLE } from '../confidence.ts'
import { binned, both, boxBlurred, mapped, type Pair } from '../plane.ts'
import { hiddenShareOf, hidesCell, type Mask } from './mask.ts'
import { LEAST_MOTION, lengthOf } from './motion.ts'
import { placeDespitePattern } from './pixel-pattern.ts'
import { minus } from './scales.ts'
import type { View } from './view.ts'

/** The mean product of two frames' detail at one scale, their mean power, and how many values count. */
type Shared = { readonly product: number; readonly power: number; readonly count: number }

/** A shadow that the frame's border cuts can't be recognised, so this share of each side is left out. */
const MARGIN = 0.08

const FEWEST_CELLS = 10

/** A pattern of pixels is as strong at every scale, give or take this factor. */
const PATTERN_SLACK = 1.3

const LEAST_CORRELATION = 0.25
const LEAST_SIGNIFICANCE = 4

/** Where shadows hide this share of a frame, their rims and fainter ones add this much significance. */
const MANY_SHADOWS = 0.15
const SHADOWS_DOUBT = 1.5

const SLIGHTLY_LOPSIDED = 2.5

/** With less than this share of it hidden, a frame has had nothing painted over that could match. */
const UNBLEMISHED = 0.05

/** Whether the frames still match as `plain` has it, with all that may be the camera left out. */
export function showsSample(view: View, plain: Placement): boolean {
  const { stop, shadows, unshadowed, hasChanged } = view
  const isInPlace = lengthOf(plain.offset) <= LEAST_MOTION
  const hidden = hiddenShareOf(shadows)
  const doubt = SHADOWS_DOUBT * Math.min(1, (hidden - hiddenShareOf(stop)) / MANY_SHADOWS)
  const hasDetail = isInPlace && sharesDetail(unshadowed, shadows, LEAST_SIGNIFICANCE + doubt)
  if (hasDetail && hidden === 0) return true
  if (!hasDetail && isInPlace && hidden > UNBLEMISHED) return false

  const flat = both(both(unshadowed, withoutShading), withoutShading)
  const placed = placeDespitePattern(flat, plain.offset)
  if (!placed) return false

  const gap = distance(placed.offset, plain.offset)
  if (hasDetail) return gap < LEAST_MOTION || placed.lopsidedness < SLIGHTLY_LOPSIDED

  // Frames that haven't changed at all are in place more exactly than a fit despite a pattern can say.
  const isUnchanged = isInPlace && !hasChanged
  const error = isUnchanged ? Math.min(plain.error, placed.error) : placed.error
  const agrees = gap < Math.max(LEAST_MOTION, isUnchanged ? 2 * placed.error : 0)
  return agrees && confidenceOf({ ...placed, error }, []) >= 0.8 * RELIABLE
}

/** Whether two planes have detail in common that is coarser than noise, and no stripe or shading. */
export function sharesDetail(pair: Pair, mask: Mask, significance = LEAST_SIGNIFICANCE): boolean {
  const pattern = Math.max(0, sharedAt(pair, mask, 1).product)

  for (let side = 2; Math.min(mask.width, mask.height) >= FEWEST_CELLS * side; side *= 2) {
    const { product, power, count } = sharedAt(pair, mask, side)
    const correlation = (product - PATTERN_SLACK * pattern) / power
    const isSignificant = correlation * Math.sqrt(count) > significance
    if (correlation > LEAST_CORRELATION && isSignificant) return true
  }
  return false
}

/** By second differences along both axes at once, of squares of `side`. No stripe or shading has any. */
function sharedAt(pair: Pair, mask: Mask, side: number): Shared {
  const bin = Math.ceil(side / 2)
  const reach = side / bin
  const [a, b] = both(pair, (plane) => (reach > 1 ? pairedUp(binned(plane, bin)) : plane))
  const { width, height } = a
  const left = Math.max(reach, Math.round(MARGIN * width))
  const top = Math.max(reach, Math.round(MARGIN * height))
  let [count, products, squaresA, squaresB] = [0, 0, 0, 0]

  for (let y = top; y <= height - top - reach; y++) {
    for (let x = left; x <= width - left - reach; x++) {
      if (hidesCell(mask, x, y, bin)) continue

      const inA = side * twistAt(a, y * width + x, reach)
      const inB = side * twistAt(b, y * width + x, reach)
      count++
      products += inA * inB
      squaresA += inA * inA
      squaresB += inB * inB
    }
  }

  // The squares overlap, so about seven of them count as one.
  return {
    product: products / count,
    power: Math.sqrt(squaresA * squaresB) / count,
    count: count / 7,
  }
}

function twistAt({ width, values }: Plane, at: number, reach: number): number {
  const bendAt = (middle: number) =>
    (values[middle - reach] ?? 0) - 2 * (values[middle] ?? 0) + (values[middle + reach] ?? 0)
  return bendAt(at - reach * width) - 2 * bendAt(at) + bendAt(at + reach * width)
}

/** The mean of each cell and the three after and below it. */
function pairedUp(cells: Plane): Plane {
  const { width, values } = cells
  const rowAt = (at: number) => (values[at] ?? 0) + (values[at + 1] ?? 0)
  return mapped(cells, (_, at) => (rowAt(at) + rowAt(at + width)) / 4)
}

function withoutShading(plane: Plane): Plane {
  const radius = Math.ceil(Math.min(plane.width, plane.height) / 10)
  return minus(plane, boxBlurred(boxBlurred(plane, radius), radius))
}
