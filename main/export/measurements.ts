/** Each series of measurements as a CSV file. */
import { join } from 'node:path'
import { seriesFile } from './file-names.ts'
import { csvHeader, csvLine } from './formats/csv.ts'
import { headingOf, quantityAt, type Series, valueAt } from './series.ts'
import type { Snapshot } from './snapshot.ts'
import { writeText } from './text-file.ts'

export async function writeMeasurements(snapshot: Snapshot, folder: string): Promise<void> {
  for (const series of snapshot.series) {
    await writeText(join(folder, seriesFile(series)), linesOf(series))
  }
}

function* linesOf({ columns, read }: Series): Generator<string> {
  const summed = columns.filter(({ hasSpectra }) => hasSpectra)
  const spectra = summed.map(({ name }) => `${name} spectrum`)
  yield csvHeader([...columns.map(headingOf), ...spectra, 'frame', 'mark', 'time', 'run'])

  for (const point of read()) {
    const { frame, mark, at, run } = point
    const values = columns.map((column) => valueAt(point, column))
    const ids = summed.map((column) => quantityAt(point, column)?.spectrum)
    yield csvLine([...values, ...ids, frame, mark, new Date(at).toISOString(), run])
  }
}
