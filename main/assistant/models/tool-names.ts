import { hash } from 'node:crypto'

const LONGEST = 64

export interface Aliases {
  /** What a provider accepts. Also for a name that is no longer offered. */
  forModel(name: string): string
  /** The name that a model means. One that it made up comes back as it is. */
  fromModel(alias: string): string
}

/** A tool's name may have letters, digits, `_` and `-`. */
export function toolNames(offered: readonly string[]): Aliases {
  return aliasesOf(offered, /[^\w-]/g)
}

/** What is illegal becomes `_`, and a name that is too long or taken gets a hash, in any order. */
export function aliasesOf(offered: readonly string[], illegal: RegExp): Aliases {
  const aliases = new Map<string, string>()
  const names = new Map<string, string>()
  const plainOf = (name: string) => name.replace(illegal, '_')

  function freeAlias(name: string): string {
    const plain = plainOf(name)
    if (plain.length > 0 && plain.length <= LONGEST && !names.has(plain)) return plain

    const suffix = `_${hash('sha256', name).slice(0, 8)}`
    return plain.slice(0, LONGEST - suffix.length) + suffix
  }

  // A name that needs no change has the first claim on itself.
  const unchanged = offered.filter((name) => plainOf(name) === name)
  for (const name of new Set([...unchanged, ...offered.toSorted()])) {
    const alias = freeAlias(name)
    aliases.set(name, alias)
    names.set(alias, name)
  }

  return {
    forModel: (name) => aliases.get(name) ?? freeAlias(name),
    fromModel: (alias) => names.get(alias) ?? alias,
  }
}
