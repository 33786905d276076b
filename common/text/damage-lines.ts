import { countedWithCommas } from './counted.ts'

const MOST_NAMED = 5

/** Why frames can't be read. One lost file takes thousands with it, so only the first are given. */
export function damageLines(reasons: readonly string[]): string[] {
  const others = reasons.length - MOST_NAMED
  const more = others > 0 ? [`And ${countedWithCommas(others, 'other frame')}.`] : []
  return [...reasons.slice(0, MOST_NAMED), ...more]
}
