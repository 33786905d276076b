/** Where a user's labs and databases are kept. Nothing here creates a file. */

import { createHash } from 'node:crypto'
import { existsSync, readlinkSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, extname, join, resolve } from 'node:path'
import envPaths from 'env-paths'
import { readChoices } from './choices.ts'

export const MAX_LAB_FILE_BYTES = 2 ** 20

/** Links may lead in a circle. */
const MOST_LINKS = 8

/** A lab and a database as a user chose them, by `--lab` and `--db`. */
export interface Choice {
  readonly lab?: string | undefined
  readonly db?: string | undefined
}

export interface Location {
  /** Null for the built-in lab. */
  readonly lab: string | null
  readonly database: string
}

/** Fills in the defaults. Both paths come out absolute. */
export function locate(choice: Choice): Location {
  const lab = choice.lab === undefined ? defaultLab(choice) : resolvePath(choice.lab)
  const database = choice.db === undefined ? databaseOf(lab) : resolvePath(choice.db)
  return { lab, database: canonical(database) }
}

export function dataFolder(): string {
  return resolvePath(process.env.FIDUCIAL_HOME || envPaths('fiducial', { suffix: '' }).data)
}

/** The user's own skills, which every lab has. */
export function skillsFolder(): string {
  return join(dataFolder(), 'skills')
}

/** The Python environments that were made for labs which name no interpreter. */
export function pythonFolder(): string {
  return join(dataFolder(), 'python')
}

/** Where running engines keep their addresses and their locks on lab files. */
export function enginesFolder(): string {
  return join(dataFolder(), 'engines')
}

/** Where keys and the engines' tokens are kept. */
export function privatePaths(lab: string | null): string[] {
  return [dataFolder(), enginesFolder(), ...(lab === null ? [] : [lab])]
}

/** An example that was left open brings its own database, and is never put on a named one. */
function defaultLab({ db }: Choice): string | null {
  const example = db === undefined ? readChoices(dataFolder()).example : undefined
  return example && existsSync(example) ? example : savedLab()
}

export function savedLab(): string | null {
  return existsSync(savedLabFile()) ? savedLabFile() : null
}

export function savedLabFile(): string {
  return join(dataFolder(), 'lab.yaml')
}

/** The experiment that was last chosen for a lab, or else its first. */
export function databaseOf(lab: string | null): string {
  const current = readChoices(dataFolder()).experiments[choiceKey(lab)]?.current
  return current && existsSync(current) ? current : defaultDatabase(lab)
}

export function choiceKey(lab: string | null): string {
  return lab === null ? '' : canonical(lab)
}

export function defaultDatabase(lab: string | null): string {
  return join(dataFolder(), 'databases', `${lab === null ? 'simulated' : labelOf(lab)}.db`)
}

/** A short name that stands for one file, by whichever path it is reached: `beamline-3fa9c1d2e07b`. */
export function labelOf(file: string): string {
  const path = canonical(file)
  const hash = createHash('sha256').update(path).digest('hex').slice(0, 12)
  return `${basename(path, extname(path)).slice(0, 40)}-${hash}`
}

/** The one true spelling of a path, through any links, whether or not the file exists yet. */
export function canonical(path: string): string {
  return throughLinks(path, MOST_LINKS)
}

function throughLinks(path: string, linksLeft: number): string {
  if (!existsSync(path)) return whereItWillBe(path, linksLeft)

  try {
    return realpathSync.native(path)
  } catch {
    return path // A pipe, such as a shell's <(...), exists but has no real path.
  }
}

/** A link may be made before the file that it leads to. */
function whereItWillBe(path: string, linksLeft: number): string {
  if (dirname(path) === path) return path

  const folder = throughLinks(dirname(path), linksLeft)
  const target = linksLeft > 0 ? targetOf(path) : undefined
  return target
    ? throughLinks(resolve(folder, target), linksLeft - 1)
    : join(folder, basename(path))
}

function targetOf(link: string): string | undefined {
  try {
    return readlinkSync(link)
  } catch {
    return undefined
  }
}

/** Resolves a path against a folder, with `~` for the home folder. */
export function resolvePath(path: string, folder = process.cwd()): string {
  return /^~($|[\\/])/.test(path) ? join(homedir(), path.slice(2)) : resolve(folder, path)
}

/** A bare name is left to be found on PATH. */
export function resolveProgram(program: string, folder: string): string {
  return /[\\/]/.test(program) ? resolvePath(program, folder) : program
}
