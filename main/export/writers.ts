import type { Damage } from '../store/frame-table.ts'
import type { RunStatus } from '../store/records.ts'
import { writeFlow } from './flow.ts'
import { writeFrames } from './frames.ts'
import { writeMeasurements } from './measurements.ts'
import { writeNexus } from './nexus/nexus.ts'
import { writeRecord } from './record.ts'
import { writeReport } from './report/report.ts'
import { Snapshot } from './snapshot.ts'
import { writeSpectra } from './spectra.ts'
import { writeTrace } from './traces/trace-file.ts'

/** Writes its files into a folder. It streams: no writer holds a run's rows or frames together. */
type Writer = (snapshot: Snapshot, folder: string) => Promise<void>

const WRITERS: readonly Writer[] = [
  writeRecord,
  writeTrace,
  writeMeasurements,
  writeSpectra,
  writeFrames,
  writeNexus,
  writeFlow,
  writeReport,
]

/** Images taken by hand have no one run to report on. */
const OF_IMAGES: readonly Writer[] = [writeRecord, writeFrames]

export type Contents = {
  /** Undefined for the images taken by hand. */
  readonly run: number | undefined
  /** When the snapshot was taken. */
  readonly status: RunStatus
  /** Without the damaged ones, which are left out. */
  readonly frames: number
  readonly damaged: readonly Damage[]
  readonly measurements: number
}

export async function writeAll(
  database: string,
  run: number | undefined,
  folder: string,
): Promise<Contents> {
  const snapshot = Snapshot.take(database, run)
  try {
    for (const write of run === undefined ? OF_IMAGES : WRITERS) await write(snapshot, folder)

    const measurements = snapshot.series.reduce((sum, { points }) => sum + points, 0)
    const frames = snapshot.soundFrameIds.length
    const damaged = [...snapshot.damaged].map(([frame, reason]) => ({ frame, reason }))
    return { run, status: snapshot.run.status, frames, damaged, measurements }
  } finally {
    snapshot.close()
  }
}
