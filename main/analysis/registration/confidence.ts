import { clamp } from '../../../common/numbers.ts'
import type { Evidence } from './evidence.ts'
import type { Support } from './support.ts'

/** The confidence from which a match may be acted on. */
export const RELIABLE = 0.5

/**
 * From 0 to 1. Each way in which a match can mislead has a test, whose margin is 1 where it is just
 * passed. The weakest of them sets the confidence.
 */
export function confidenceOf(match: Evidence & Support, rivals: readonly Evidence[]): number {
  // One blob is much like another, so a match that rests on few features must be nearly perfect.
  const breadth = clamp((match.cells - 5) / 20, 0, 1)
  const mayDiffer = 0.15 + 0.35 * breadth

  const margin = Math.min(
    0.35 / match.error,
    match.roundness / 0.03,
    (match.significance / 5.5) ** 2,
    mayDiffer / (1 - match.agreement),
    Math.max(match.cells / 7 + match.detail ** 2, match.significance / 25) ** 2,
    ...rivals.map((rival) => ((0.7 * match.information) / rival.information) ** 2),
  )
  return margin > 0 ? 1 - 1 / (1 + margin ** 2) : 0
}
