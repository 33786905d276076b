import type { Damage } from '../store/frame-table.ts'
import type { RunStatus } from '../store/records.ts'
import { writeFlow } from './flow.ts'
import { writeFrameList, writeFrames } from './frames.ts'
import { writeMeasurements } from './measurements.ts'
import { writeNexus } from './nexus/nexus.ts'
import { writeRecord } from './record.ts'
import { writeReport } from './report/report.ts'
import { requireRoom } from './room.ts'
import { type Order, Snapshot } from './snapshot.ts'
import { writeSpectra } from './spectra.ts'
import { writeStacks } from './stacks/write-stacks.ts'
import { writeTrace } from './traces/trace-file.ts'
import { writeWorkspace } from './workspace.ts'

/** Writes its files into a folder. It streams: no writer holds a run's rows or pixels together. */
type Writer = (snapshot: Snapshot, folder: string) => Promise<void>

const WRITERS: readonly Writer[] = [
  writeRecord,
  writeTrace,
  writeMeasurements,
  writeSpectra,
  writePixels,
  writeFrameList,
  writeNexus,
  writeFlow,
  writeWorkspace,
  writeReport,
]

/** Images taken by hand have no one run to report on. */
const OF_IMAGES: readonly Writer[] = [writeRecord, writePixels, writeFrameList]

export type Contents = Pick<Order, 'run' | 'format'> & {
  /** When the snapshot was taken. */
  readonly status: RunStatus
  /** Those whose pixels were written: no damaged one, and in stacks no aid or spoiled one. */
  readonly frames: number
  /** Each one's file, within the folder. */
  readonly stacks: readonly string[]
  /** Planes that a stack was meant to have, and hasn't. Skipped and dropped ones don't count. */
  readonly missing: number
  readonly damaged: readonly Damage[]
  readonly measurements: number
}

export async function writeAll(order: Order, folder: string): Promise<Contents> {
  const snapshot = Snapshot.take(order)
  try {
    await requireRoom(snapshot, folder)
    for (const write of order.run === undefined ? OF_IMAGES : WRITERS) {
      snapshot.throwIfHalted()
      await write(snapshot, folder)
    }
    return { run: order.run, ...contentsOf(snapshot) }
  } finally {
    snapshot.close()
  }
}

function writePixels(snapshot: Snapshot, folder: string): Promise<void> {
  const { format } = snapshot
  return format === 'frames' ? writeFrames(snapshot, folder) : writeStacks(snapshot, folder, format)
}

function contentsOf({ format, run, written, stacks, damaged, series }: Snapshot) {
  const slots = stacks.flatMap((stack) => stack.slots)
  return {
    format,
    status: run.status,
    frames: [...written.keys()].filter((id) => !damaged.has(id)).length,
    stacks: stacks.map(({ file }) => file),
    missing: slots.filter(({ missing }) => missing && !['skipped', 'dropped'].includes(missing))
      .length,
    damaged: [...damaged].sort(([a], [b]) => a - b).map(([frame, reason]) => ({ frame, reason })),
    measurements: series.reduce((sum, { points }) => sum + points, 0),
  }
}
