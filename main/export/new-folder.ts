import { rmdirSync, rmSync } from 'node:fs'
import { mkdir, readdir, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { InputError, messageOf } from '../../common/errors.ts'
import { whenFree } from '../../common/when-free.ts'
import { REPORT_FILE } from './file-names.ts'

/** Holds the files until all are whole, so that not even a power cut leaves them looking so. */
const DRAFT = 'INCOMPLETE'

/** Fills a new or empty folder. If that fails, or the process ends, the folder is as it was. */
export async function fillNewFolder<Result>(
  folder: string,
  fill: (draft: string) => Promise<Result>,
): Promise<Result> {
  const draft = join(folder, DRAFT)
  const isNew = await claim(folder, draft)
  const abandon = () => removeDraft(draft, isNew ? folder : undefined)
  process.once('exit', abandon)

  try {
    const result = await fill(draft)
    await publish(draft, folder)
    return result
  } catch (error) {
    abandon()
    if (error instanceof InputError) throw error
    throw new Error(`${folder}: nothing was exported: ${messageOf(error)}`, { cause: error })
  } finally {
    process.off('exit', abandon)
  }
}

/** Finds out by trying, and leaves the folder as it was. It exists while `check` runs. */
export async function requireUsable(folder: string, check: () => Promise<void>): Promise<void> {
  const draft = join(folder, DRAFT)
  const isNew = await claim(folder, draft)
  await check().finally(() => removeDraft(draft, isNew ? folder : undefined))
}

/** What a crash left of an export. */
export function discardDraft(folder: string): Promise<void> {
  return rm(join(folder, DRAFT), { recursive: true, force: true })
}

/** Resolves with whether the folder had to be made. Of two exports, only one can make the draft. */
async function claim(folder: string, draft: string): Promise<boolean> {
  try {
    const made = await mkdir(folder, { recursive: true })
    requireEmpty(folder, await readdir(folder))
    await mkdir(draft)
    return made !== undefined
  } catch (error) {
    if (error instanceof InputError) throw error
    throw new InputError(`${folder} can't be used as a folder: ${messageOf(error)}.`)
  }
}

function requireEmpty(folder: string, names: readonly string[]): void {
  if (names.length === 0) return
  throw new InputError(
    `${folder} is not empty: it holds ${names[0]}. Name a new or empty folder. Nothing was changed.`,
  )
}

/** The report goes last, since it vouches for the rest. */
async function publish(draft: string, folder: string): Promise<void> {
  const names = await readdir(draft)
  const inTheWay = (await readdir(folder)).filter((name) => names.includes(name))
  requireEmpty(folder, inTheWay)

  names.sort((a, b) => Number(a === REPORT_FILE) - Number(b === REPORT_FILE))
  for (const name of names) await whenFree(() => rename(join(draft, name), join(folder, name)))
  rmdirSync(draft)
}

function removeDraft(draft: string, madeFolder: string | undefined): void {
  try {
    rmSync(draft, { recursive: true, force: true, maxRetries: 3 })
    if (madeFolder) rmdirSync(madeFolder)
  } catch {
    // What is left is somebody else's, or says by its name that it is incomplete.
  }
}
