import { join } from 'node:path'
import { isPyramid } from '../../common/frames/pyramid.ts'
import { formatBytes } from '../../common/text/format-bytes.ts'
import { planeBytesOf } from '../store/frame-table.ts'
import { freeBytesFor } from '../store/free-space.ts'
import { RECORD_FILE } from './file-names.ts'
import type { Snapshot } from './snapshot.ts'
import { workspaceOf } from './workspace.ts'

/** About what a call, with its step and any frame, takes in the record, the trace and the tables. */
const BYTES_A_CALL = 3000

/** Before anything is written: an export that fills the experiment's own disk would stop the lab. */
export async function requireRoom(snapshot: Snapshot, folder: string): Promise<void> {
  const { files } = await workspaceOf(snapshot)
  const rows = snapshot.count(snapshot.store.calls, 'true') + snapshot.frameIds.length
  const besides = files.reduce((sum, { bytes }) => sum + bytes, rows * BYTES_A_CALL)

  const needed = pixelBytesOf(snapshot) + besides
  const free = await freeBytesFor(join(folder, RECORD_FILE))
  if (needed > free) {
    throw new Error(`it needs ${formatBytes(needed)}, and that disk has ${formatBytes(free)} free.`)
  }
}

/** Single frames are in the NeXus file too. A pyramid isn't, and its reduced copies add a third. */
function pixelBytesOf(snapshot: Snapshot): number {
  const isStacked = snapshot.format !== 'frames'
  let bytes = 0
  for (const frame of snapshot.frames()) {
    if (isStacked && frame.role === 'aid') continue
    const copies = isPyramid(frame) ? 4 / 3 : isStacked ? 1 : 2
    bytes += copies * frame.channels.length * planeBytesOf(frame)
  }
  return bytes
}
