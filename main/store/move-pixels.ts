/** The long part of the upgrade from format 1. */
import Sqlite from 'better-sqlite3'
import { systemClock } from '../../common/clock.ts'
import { InputError } from '../../common/errors.ts'
import { formatBytes } from '../../common/text/format-bytes.ts'
import { onOwnThread } from '../../common/worker/off-thread.ts'
import { Connection } from './connection.ts'
import { explainFault } from './file-faults.ts'
import { readOldPlane } from './format-1.ts'
import { frameFolderOf } from './frame-folder.ts'
import { INSERT_PLANE, planeBytesOf } from './frame-table.ts'
import { freeBytesFor } from './free-space.ts'
import { migrations } from './migrations.ts'
import { EXPERIMENT, recordTables, requireSound } from './open-database.ts'
import { PixelWriter } from './pixel-files.ts'
import type { FrameRecord } from './records.ts'
import { writeInGroups } from './write-in-groups.ts'

/** Shared between threads, with one number in each. It counts bytes of pixels. */
export type Gauge = Readonly<Record<'done' | 'total' | 'isGivenUp', Float64Array>>

type OldFrame = Pick<FrameRecord, 'id' | 'width' | 'height' | 'dtype'> & { channels: number }

const FRAMES =
  'SELECT id, width, height, dtype, json_array_length(channels) AS channels FROM frames'

/** For the new columns, and for what the file system itself needs. */
const SPARE_BYTES = 2 ** 20

export const movePixelsOnOwnThread = onOwnThread(import.meta.url, movePixels)

/** Makes `draft` and its files, and then gives `database` the draft's contents. */
export async function movePixels(database: string, draft: string, gauge: Gauge): Promise<void> {
  requireSound(database)
  const old = new Connection(database, { snapshot: true })
  let made: Sqlite.Database | undefined

  try {
    const frames = old.sql<OldFrame>(FRAMES).all()
    const total = frames.reduce((sum, frame) => sum + frame.channels * planeBytesOf(frame), 0)
    await requireRoom(old, total)
    gauge.total[0] = total

    made = new Sqlite(draft)
    copyRecords(database, made)
    await copyPixels(old, frames, made, gauge)
    old.close()

    // This reads none of the old pages, so no damage among them can stop it, and it shortens the file.
    const { totalPages } = await made.backup(database, { progress: () => 2 ** 30 })
    if (totalPages === 0) throw new Error('another program has it open. Close that one')
  } catch (error) {
    if (error instanceof InputError) throw error
    throw new InputError(`${database} was not upgraded, and is as it was: ${explainFault(error)}`)
  } finally {
    made?.close()
    if (old.isOpen) old.close()
  }
}

/** The records are written twice: in the draft, and in the database's log. */
async function requireRoom(old: Connection, pixelBytes: number): Promise<void> {
  const inUse = old.sql<number>(
    `SELECT sum(pgsize) FROM sqlite_schema JOIN dbstat('main', 1) USING (name)
     WHERE tbl_name != 'pixels'`,
  )
  const needed = pixelBytes + 2.5 * (inUse.pluck().get() ?? 0) + SPARE_BYTES
  const free = await freeBytesFor(old.file)
  if (free >= needed) return

  throw new InputError(
    `${old.file} is from an earlier Fiducial. To upgrade it takes ${formatBytes(needed, 3)} for a ` +
      `while, and its disk has ${formatBytes(free, 3)} free. Free some space, or move its folder to a ` +
      'larger disk. It was not changed, and `fiducial export` reads it as it is.',
  )
}

/** The draft needs no journal or sync, since a kill makes the upgrade begin again. */
function copyRecords(database: string, made: Sqlite.Database): void {
  const [first = '', ...later] = migrations
  made.exec('PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF')
  made.exec(first)

  made.prepare('ATTACH ? AS old').run(database)
  for (const table of recordTables(made)) {
    made.exec(
      `DELETE FROM main."${table}"; INSERT INTO main."${table}" SELECT * FROM old."${table}"`,
    )
  }
  made.exec('DETACH old')

  for (const migration of later) made.exec(migration)
  made.pragma(`user_version = ${migrations.length}`)
  made.pragma(`application_id = ${EXPERIMENT.applicationId}`)
}

/** What can be read of a damaged plane is kept too, but with no checksum, so it is never shown. */
async function copyPixels(
  old: Connection,
  frames: readonly OldFrame[],
  made: Sqlite.Database,
  gauge: Gauge,
): Promise<void> {
  const writer = new PixelWriter(frameFolderOf(made.name), systemClock)
  const insert = made.prepare(INSERT_PLANE)
  let done = 0

  try {
    await writeInGroups(oldPlanes(old, frames), {
      bytesOf: ({ pixels }) => pixels.length,
      async write({ frame, channel, pixels, isWhole }) {
        const [plane] = await writer.append([pixels])
        return {
          ...plane,
          frame,
          channel,
          bytes: pixels.length,
          ...(!isWhole && { checksum: null }),
        }
      },
      commit: made.transaction((planes: readonly { bytes: number }[]) => {
        for (const plane of planes) insert.run(plane)
        done += planes.reduce((sum, { bytes }) => sum + bytes, 0)
        gauge.done[0] = done
        if (gauge.isGivenUp[0]) throw new Error('it was cancelled')
      }),
    })
  } finally {
    await writer.close()
  }
}

async function* oldPlanes(old: Connection, frames: readonly OldFrame[]) {
  for (const frame of frames) {
    for (let channel = 0; channel < frame.channels; channel++) {
      const pixels = new Uint8Array(planeBytesOf(frame))
      const isWhole = await readOldPlane(old, frame.id, channel, pixels)
      yield { frame: frame.id, channel, pixels, isWhole }
    }
  }
}
