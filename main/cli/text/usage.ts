import { formatCost, formatCount, formatTotalCost } from '../../../common/text/usage-text.ts'
import type { ModelUse } from '../../store/model-records.ts'
import { type Line, toned } from '../output.ts'
import { table } from './layout.ts'

const HEADINGS = ['MODEL', 'CALLS', 'TOKENS IN', 'OF THEM CACHED', 'TOKENS OUT', 'COST']

/** What a run and its children have spent on each model. Nothing if they asked none. */
export function usageLines(uses: readonly ModelUse[]): Line[] {
  if (uses.length === 0) return []

  const rows = uses.map((use) => [
    `${use.model} (${use.provider})`,
    ...[use.calls, use.input, use.cacheRead, use.output].map(formatCount),
    formatCost(use.cost) + (use.estimated ? ' (tokens estimated)' : ''),
  ])
  const total = ['total', '', '', '', '', formatTotalCost(uses.map(({ cost }) => cost))]
  const headings = HEADINGS.map((word) => toned('dim', word))

  return [...table([headings, ...rows, ...(uses.length > 1 ? [total] : [])]), '']
}
