/** A folder's files. Their times come from another clock, so are compared only with each other. */
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { InputError } from '../../../common/errors.ts'
import { offThread } from '../../../common/worker/off-thread.ts'

export interface Entry {
  readonly name: string
  readonly inode: bigint
  readonly size: bigint
  readonly modified: bigint
  readonly born: bigint
  /** A file system that keeps no time of birth gives zero, or the time of the last change. */
  readonly isBirthSure: boolean
}

const MOST_FILES = 50_000

/** Oldest first. */
export const listFiles = offThread(import.meta.url, readFolder)

export function readFolder(folder: string): Entry[] {
  const names = new Set(readdirSync(folder))
  if (names.size > MOST_FILES) {
    throw new InputError(`${folder} holds more than ${MOST_FILES} files. Move the old ones away.`)
  }
  const entries = [...names].flatMap((name) => entryOf(folder, name))

  // A file that was renamed meanwhile is looked for under its new name.
  if (entries.length < names.size) {
    const added = readdirSync(folder).filter((name) => !names.has(name))
    entries.push(...added.flatMap((name) => entryOf(folder, name)))
  }

  const { compare } = new Intl.Collator('en', { numeric: true })
  return entries.sort((a, b) => Number(a.modified - b.modified) || compare(a.name, b.name))
}

export function isUnchanged(before: Entry, now: Entry): boolean {
  return before.size === now.size && before.modified === now.modified
}

/** Whether they are one file, under whatever names. A new file may get a deleted one's inode. */
export function isSameFile(before: Entry, now: Entry): boolean {
  const wereBornApart = (before.isBirthSure || now.isBirthSure) && before.born !== now.born
  return before.inode === now.inode && !wereBornApart
}

function entryOf(folder: string, name: string): Entry[] {
  try {
    const file = statSync(join(folder, name), { bigint: true })
    const { ino: inode, size, mtimeNs: modified, birthtimeNs: born, ctimeNs } = file
    const isBirthSure = born !== 0n && born !== ctimeNs
    return file.isFile() ? [{ name, inode, size, modified, born, isBirthSure }] : []
  } catch {
    // It has gone since the folder was read, or its writer has it locked.
    return []
  }
}
