/** The arithmetic of a z-stack's ends, step and count of planes. */
import { offsetBy, withoutNoise } from '../../../common/frames/units.ts'
import type { Json, JsonObject } from '../../../common/json.ts'

export function endsOf({ range }: JsonObject): readonly Json[] {
  return Array.isArray(range) ? range : [null, null]
}

export function stepOf(stack: JsonObject): number | undefined {
  const [bottom, top] = endsOf(stack)
  const steps = Number(stack.points) - 1
  if (typeof bottom !== 'number' || typeof top !== 'number' || !(steps > 0)) return undefined
  return Number(((top - bottom) / steps).toPrecision(6))
}

/** As many planes as fit. The top comes down to the last of them, and never goes up. */
export function withStep(stack: JsonObject, step: number): JsonObject {
  const [bottom, top] = endsOf(stack)
  if (typeof bottom !== 'number' || typeof top !== 'number') return stack

  const steps = Math.floor((top - bottom) / step + 1e-6)
  if (!(steps >= 1 && Number.isFinite(steps))) return { ...stack, points: undefined }

  const last = withoutNoise(bottom + steps * step, Math.abs(bottom) + Math.abs(top))
  return { ...stack, range: [bottom, Math.min(last, top)], points: steps + 1 }
}

/**
 * With one end where the focus is now. That is measured from the `focus` of the site that the stage
 * is at. Without one there is nothing to measure from, so the stack becomes absolute.
 */
export function withEndAt(stack: JsonObject, end: 0 | 1, at: number, focus?: number): JsonObject {
  const ends = endsOf(stack)
  if (stack.absolute) return { ...stack, range: ends.with(end, at) }
  if (focus !== undefined) return { ...stack, range: ends.with(end, offsetBy(at, -focus)) }
  return { ...stack, absolute: true, range: end === 0 ? [at, null] : [null, at] }
}
