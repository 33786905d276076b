/** Every order of the items, their own first. */
export function permutationsOf<Item>(items: readonly Item[]): Item[][] {
  if (items.length === 0) return [[]]
  return items.flatMap((first, place) =>
    permutationsOf(items.toSpliced(place, 1)).map((rest) => [first, ...rest]),
  )
}
