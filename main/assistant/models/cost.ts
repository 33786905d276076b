import type { Usage } from '../../store/model-records.ts'
import type { Price } from './model-config.ts'

/** In US dollars, or null without a price. Cached tokens with no price of their own cost as input. */
export function costOf(usage: Usage, price: Price | undefined): number | null {
  if (!price) return null

  const { input, output, cacheRead = input, cacheWrite = input } = price
  const fresh = Math.max(0, usage.input - usage.cacheRead - usage.cacheWrite)
  const cached = usage.cacheRead * cacheRead + usage.cacheWrite * cacheWrite
  return (fresh * input + cached + usage.output * output) / 1e6
}
