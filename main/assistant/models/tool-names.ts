import { hash } from 'node:crypto'

const LONGEST = 64

export interface ToolNames {
  /** What a provider accepts: letters, digits, `_` and `-`. Also for a tool no longer offered. */
  forModel(tool: string): string
  /** The tool that a model means. A name that it made up comes back as it is. */
  fromModel(name: string): string
}

/** Dots become `_`, and a name that is too long or taken gets a hash. Order makes no difference. */
export function toolNames(offered: readonly string[]): ToolNames {
  const names = new Map<string, string>()
  const tools = new Map<string, string>()

  function freeName(tool: string): string {
    const plain = plainName(tool)
    if (plain.length > 0 && plain.length <= LONGEST && !tools.has(plain)) return plain

    const suffix = `_${hash('sha256', tool).slice(0, 8)}`
    return plain.slice(0, LONGEST - suffix.length) + suffix
  }

  // A name that needs no change has the first claim on itself.
  const unchanged = offered.filter((tool) => plainName(tool) === tool)
  for (const tool of new Set([...unchanged, ...offered.toSorted()])) {
    const name = freeName(tool)
    names.set(tool, name)
    tools.set(name, tool)
  }

  return {
    forModel: (tool) => names.get(tool) ?? freeName(tool),
    fromModel: (name) => tools.get(name) ?? name,
  }
}

function plainName(tool: string): string {
  return tool.replace(/[^\w-]/g, '_')
}
