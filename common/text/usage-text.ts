/** Tokens and their cost in words, the same in the console and on the command line. */

const COUNT = new Intl.NumberFormat('en-US')

const UNDER_A_CENT = new Intl.NumberFormat('en-US', {
  style: 'currency',
  currency: 'USD',
  maximumSignificantDigits: 2,
})

export function formatCount(count: number): string {
  return COUNT.format(count)
}

/** A cost of less than a cent is not rounded to nothing. */
export function formatCost(dollars: number | null): string {
  if (dollars === null) return 'cost unknown'
  return dollars > 0 && dollars < 0.01 ? UNDER_A_CENT.format(dollars) : `$${dollars.toFixed(2)}`
}

/** The sum of some costs, of which those of models without a price are null. */
export function formatTotalCost(costs: readonly (number | null)[]): string {
  const known = costs.reduce<number>((sum, cost) => sum + (cost ?? 0), 0)
  if (!costs.includes(null)) return formatCost(known)
  return known > 0 ? `at least ${formatCost(known)}` : formatCost(null)
}
