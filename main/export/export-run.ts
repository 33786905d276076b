import { join } from 'node:path'
import type { ExportFormat } from '../../common/export-formats.ts'
import { onOwnThread } from '../../common/worker/off-thread.ts'
import { readFailure } from '../store/file-faults.ts'
import { IN_SEGMENT, lineageOf, withChildren } from '../store/lineage.ts'
import type { Store } from '../store/store.ts'
import { REPORT_FILE } from './file-names.ts'
import { fillNewFolder } from './new-folder.ts'
import type { Order } from './snapshot.ts'
import type { Contents } from './writers.ts'

export type Export = Contents & {
  /** Absolute, on the computer that has the database. */
  readonly folder: string
  readonly report: string
}

export type ExportOptions = {
  /** `frames` unless it is given. */
  readonly format?: ExportFormat | undefined
  /** Ends it early, with the folder as it was. */
  readonly signal?: AbortSignal
}

const writeOnOwnThread = onOwnThread(import.meta.url, writeExport)

/** Writes a run into a new or empty folder. It needs only the database, which may be in use. */
export async function exportRun(
  database: string,
  run: number,
  folder: string,
  options: ExportOptions = {},
): Promise<Export> {
  const contents = await fill(folder, database, run, options)
  return { ...contents, folder, report: join(folder, REPORT_FILE) }
}

/** The same for all the images that were taken by hand, which get no report. */
export async function exportByHand(database: string, folder: string, options: ExportOptions = {}) {
  return { ...(await fill(folder, database, undefined, options)), folder, report: null }
}

/** Stacks, if the run or one below it took data along any axis. */
export function formatFor(store: Store, id: number): ExportFormat {
  const runs = withChildren(store, store.runs.get(id)).flatMap((run) => lineageOf(store, run.id))
  const placed = `${IN_SEGMENT} AND role = 'data' AND "index" != '{}'`
  return runs.some((segment) => store.frames.first(placed, segment)) ? 'ome-tiff' : 'frames'
}

async function fill(
  folder: string,
  database: string,
  run: number | undefined,
  { format = 'frames', signal }: ExportOptions,
): Promise<Contents> {
  signal?.throwIfAborted()
  const halt = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT))
  const raise = () => Atomics.store(halt, 0, 1)
  signal?.addEventListener('abort', raise)
  // Its draft is removed as the process ends, and the thread must not go on filling it.
  process.once('exit', raise)

  try {
    const order = { database, run, format, halt }
    return await fillNewFolder(folder, (draft) => writeOnOwnThread(order, draft))
  } finally {
    signal?.removeEventListener('abort', raise)
    process.off('exit', raise)
  }
}

export async function writeExport(order: Order, into: string): Promise<Contents> {
  const { writeAll } = await import('./writers.ts')
  return writeAll(order, into).catch((error: unknown) => {
    throw readFailure(order.database, error)
  })
}
