/** Lengths of time as people write them. A bare number is refused: it could be seconds or minutes. */
import { z } from 'zod'

const NO_UNIT = 'must be a time with its unit, such as 30s, 5min or 2h'

const UNITS = [
  { symbol: 'd', ms: 86_400_000, spelling: /^(d|days?)$/ },
  { symbol: 'h', ms: 3_600_000, spelling: /^(h|hrs?|hours?)$/ },
  { symbol: 'min', ms: 60_000, spelling: /^(m|mins?|minutes?)$/ },
  { symbol: 's', ms: 1000, spelling: /^(s|secs?|seconds?)$/ },
  { symbol: 'ms', ms: 1, spelling: /^(ms|milliseconds?)$/ },
]

const PART = /(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)\s*/gy

/** Reads `90s`, `1h 30m`, `every 10 minutes` or `every hour`. NaN if it is nothing of the kind. */
export function millisecondsIn(written: string): number {
  const text = written
    .trim()
    .toLowerCase()
    .replace(/^every\s+(?=[a-z])/, '1')
    .replace(/^every\s+/, '')

  const parts = [...text.matchAll(PART)]
  if (text === '' || parts.map(([part]) => part).join('') !== text) return Number.NaN

  return parts.reduce((sum, [, amount, unit = '']) => {
    return sum + Number(amount) * Number(UNITS.find(({ spelling }) => spelling.test(unit))?.ms)
  }, 0)
}

/** In the largest unit that makes it a whole number: "90 s", "2 h". */
export function exactDuration(ms: number): string {
  const unit = UNITS.find((each) => ms % each.ms === 0)
  return unit ? `${ms / unit.ms} ${unit.symbol}` : `${Math.round(ms)} ms`
}

/** To two figures: "45 s", "12 min". */
export function roughDuration(ms: number): string {
  const units = [
    ['h', 5_400_000, 3_600_000],
    ['min', 90_000, 60_000],
  ] as const
  const [unit, , size] = units.find(([, from]) => ms >= from) ?? ['s', 0, 1000]
  return `${Number((ms / size).toPrecision(2))} ${unit}`
}

/** An input that stays as it was written. */
export function durationText(shortest: string, longest: string) {
  const isOutside = (ms: number) => ms < millisecondsIn(shortest) || ms > millisecondsIn(longest)

  const text = z
    .string()
    .refine((written) => !Number.isNaN(millisecondsIn(written)), NO_UNIT)
    .refine(
      (written) => !isOutside(millisecondsIn(written)),
      `must be from ${shortest} to ${longest}`,
    )

  // So that a bare number is told what it lacks.
  return z.preprocess((given) => (typeof given === 'number' ? String(given) : given), text)
}
