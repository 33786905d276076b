import { closest, distance } from 'fastest-levenshtein'
import { InputError } from './errors.ts'

const LONGEST_LIST = 12
const LONGEST_NAME = 200

/** What to say after "There is no ...": the likeliest name meant, or else the names there are. */
export function suggestName(name: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none.'

  const typed = name.slice(0, LONGEST_NAME).toLowerCase()
  const nearest = closest(typed, known)
  const isNear = distance(typed, nearest.toLowerCase()) <= Math.max(2, nearest.length / 3)

  if (isNear || known.length > LONGEST_LIST) return `Did you mean ${nearest}?`
  return `Choose from ${known.join(', ')}.`
}

export function lookUp<Item>(
  noun: string,
  name: string,
  items: readonly Item[],
  nameOf: (item: Item) => string,
): Item {
  const item = items.find((each) => nameOf(each) === name)
  if (item) return item
  throw new InputError(`There is no ${noun} "${name}". ${suggestName(name, items.map(nameOf))}`)
}
