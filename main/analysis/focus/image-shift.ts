import type { Point } from '../../../common/frames/frame.ts'

/** Where the sample appeared with the focus at `at`. One that isn't sure may be far off. */
export type Sighting = Point & {
  readonly at: number
  readonly error: number
  readonly isSure: boolean
}

export const NO_SHIFT: Point = { x: 0, y: 0 }

/** How far the image moves for one unit of focus: none if in doubt, and undefined if not known. */
export function fitImageShift(sightings: readonly Sighting[]): Point | undefined {
  const trusted = trustedOf(sightings)
  if (trusted.length < 2) return undefined

  const total = (of: (sighting: Sighting) => number) =>
    trusted.reduce((sum, sighting) => sum + of(sighting) / sighting.error ** 2, 0)
  const meanOf = (key: 'at' | 'x' | 'y') => total((sighting) => sighting[key]) / total(() => 1)

  const middle = meanOf('at')
  const leverage = total(({ at }) => (at - middle) ** 2)
  const slopeAlong = (axis: 'x' | 'y') => {
    const mean = meanOf(axis)
    return total((sighting) => (sighting.at - middle) * (sighting[axis] - mean)) / leverage
  }

  const shift = { x: slopeAlong('x'), y: slopeAlong('y') }
  return Math.hypot(shift.x, shift.y) * Math.sqrt(leverage) > 3 ? shift : NO_SHIFT
}

/** The sure ones. With only one, guesses count if two or more lie on a line through it. */
function trustedOf(sightings: readonly Sighting[]): readonly Sighting[] {
  const sure = sightings.filter(({ isSure }) => isSure)
  const [anchor] = sure
  if (!anchor || sure.length > 1) return sure

  const lines = sightings.map((guess) => sightings.filter((each) => isInLine(anchor, guess, each)))
  return lines.find((line) => new Set(line.map(({ at }) => at)).size > 2) ?? sure
}

/** Whether `point` lies on the line from `from` to `to`, and not too near `from` to tell. */
function isInLine(from: Sighting, to: Sighting, point: Sighting): boolean {
  const share = (point.at - from.at) / (to.at - from.at)
  const missAlong = (axis: 'x' | 'y') => point[axis] - from[axis] - share * (to[axis] - from[axis])

  const isTelling = share === 0 || (Math.abs(share) > 0.2 && Math.abs(share) <= 1)
  return isTelling && Math.hypot(missAlong('x'), missAlong('y')) < 2 * point.error
}
