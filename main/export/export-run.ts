import { join } from 'node:path'
import { onOwnThread } from '../../common/worker/off-thread.ts'
import { readFailure } from '../store/file-faults.ts'
import { REPORT_FILE } from './file-names.ts'
import { fillNewFolder } from './new-folder.ts'
import type { Contents } from './writers.ts'

export type Export = Contents & {
  /** Absolute, on the computer that has the database. */
  readonly folder: string
  readonly report: string
}

const writeOnOwnThread = onOwnThread(import.meta.url, writeExport)

/** Writes a run into a new or empty folder. It needs only the database, which may be in use. */
export async function exportRun(database: string, run: number, folder: string): Promise<Export> {
  const fill = (draft: string) => writeOnOwnThread(database, run, draft)
  const contents = await fillNewFolder(folder, fill)
  return { ...contents, folder, report: join(folder, REPORT_FILE) }
}

/** The same for all the images that were taken by hand, which get no report. */
export async function exportByHand(database: string, folder: string) {
  const contents = await fillNewFolder(folder, (draft) =>
    writeOnOwnThread(database, undefined, draft),
  )
  return { ...contents, folder, report: null }
}

export async function writeExport(
  database: string,
  run: number | undefined,
  into: string,
): Promise<Contents> {
  const { writeAll } = await import('./writers.ts')
  return writeAll(database, run, into).catch((error: unknown) => {
    throw readFailure(database, error)
  })
}
