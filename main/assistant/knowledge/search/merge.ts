/** The usual constant of reciprocal rank fusion. */
const DAMPING = 60

/** Merges rankings whose scores can't be compared. What several of them hold comes first. */
export function mergeRankings<Item>(rankings: readonly (readonly Item[])[]): Item[] {
  const scores = new Map<Item, number>()

  for (const ranking of rankings) {
    for (const [rank, item] of ranking.entries()) {
      scores.set(item, (scores.get(item) ?? 0) + 1 / (DAMPING + rank))
    }
  }
  return [...scores].sort(([, a], [, b]) => b - a).map(([item]) => item)
}
