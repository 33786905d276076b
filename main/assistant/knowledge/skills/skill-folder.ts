/** The files of one skill. Neither a path nor a link leads out of its folder. */
import { readdir, realpath, stat } from 'node:fs/promises'
import { isAbsolute, join, relative, resolve, sep } from 'node:path'
import { InputError } from '../../../../common/errors.ts'
import { SKILL_FILE } from './skill-file.ts'

const MOST_LISTED = 200
const UNLISTED = /^(\.|node_modules$|__pycache__$|Thumbs\.db$|desktop\.ini$)/

/** Windows and macOS let people save it as skill.md. */
export function isSkillFile(name: string): boolean {
  return name.toLowerCase() === SKILL_FILE.toLowerCase()
}

/** The real path of a regular file. `path` may have either kind of slash. */
export async function fileIn(folder: string, path: string): Promise<string> {
  const root = await realpath(folder)
  const asked = resolve(root, path.replaceAll('\\', '/'))
  const outside = new InputError(`${path} leads outside the skill's folder.`)
  if (!isWithin(root, asked)) throw outside

  const real = await realpath(asked).catch(() => undefined)
  if (real && !isWithin(root, real)) throw outside
  if (real && (await stat(real)).isFile()) return real
  throw new InputError(`The skill has no file ${path}.`)
}

/** All but SKILL.md, nearest the top first, with forward slashes. */
export async function filesOf(folder: string): Promise<string[]> {
  const files: string[] = []
  const folders = ['']

  for (const within of folders) {
    const entries = await readdir(join(folder, within), { withFileTypes: true }).catch(() => [])

    for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name))) {
      const path = within + entry.name
      if (files.length >= MOST_LISTED) return files
      if (UNLISTED.test(entry.name) || isSkillFile(path)) continue

      if (entry.isDirectory()) folders.push(`${path}/`)
      else if (await fileIn(folder, path).catch(() => false)) files.push(path)
    }
  }
  return files
}

function isWithin(root: string, path: string): boolean {
  const way = relative(root, path)
  return !isAbsolute(way) && way.split(sep)[0] !== '..'
}
