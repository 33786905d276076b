import { existsSync } from 'node:fs'
import { join } from 'node:path'

/**
 * Where a run's relative paths begin now. A folder that is gone is taken to have moved with the lab
 * file, perhaps from another system: it is the longest end of its path that the lab's folder has.
 */
export function presentFolder(recorded: string, labFolder: string): string {
  if (existsSync(recorded)) return recorded

  const names = recorded.split(/[\\/]/)
  const candidates = names.map((_, first) => join(labFolder, ...names.slice(first)))
  return candidates.find((folder) => existsSync(folder)) ?? labFolder
}
