/** What has gone wrong with one of our files, in words that say what to do about it. */
import Sqlite from 'better-sqlite3'
import { messageOf } from '../../common/errors.ts'

export const REPLACE_IT = 'Put a backup in its place, or move it away to begin a new one.'

/** By the codes of SQLite and of the system. SQLite has a word only for a disk with no room. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/^SQLITE_(CORRUPT|NOTADB)/, `The file is damaged. ${REPLACE_IT}`],
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)/, 'Free some space on its disk.'],
  [/^(SQLITE_IOERR|EIO|EFBIG)/, 'See that its disk is connected, and has room within any quota.'],
  [
    /^(SQLITE_(READONLY|CANTOPEN|PERM)|EROFS|EACCES|EPERM|ENOENT)/,
    'See that you may write to it and to its folder, or copy the folder to where you may.',
  ],
  [/^SQLITE_BUSY/, 'Close the other program that has it open.'],
]

/** The error's own words as a sentence, and its remedy if it has one. */
export function explainFault(error: unknown): string {
  const code = error instanceof Error && 'code' in error ? String(error.code) : ''
  const remedy = REMEDIES.find(([codes]) => codes.test(code))?.[1]
  return remedy ? `${messageOf(error)}. ${remedy}` : `${messageOf(error).replace(/\.$/, '')}.`
}

/** SQLite's errors don't say which file they are about. Any other is returned as it is. */
export function readFailure(file: string, error: unknown): unknown {
  if (!(error instanceof Sqlite.SqliteError)) return error
  return new Error(`${file} can't be read: ${explainFault(error)}`, { cause: error })
}
