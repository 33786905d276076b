import { hash } from 'node:crypto'

/** Gives each call an id of its own, which is the one that it came with wherever possible. */
export function uniqueIds(): (id: string) => string {
  const taken = new Set<string>()

  return (id) => {
    const unique = taken.has(id) ? derivedId(`${id} ${taken.size}`) : id
    taken.add(unique)
    return unique
  }
}

/** Nine letters and digits, which is the only form that Mistral's models take. */
export function derivedId(seed: string): string {
  return hash('sha256', seed).slice(0, 9)
}
