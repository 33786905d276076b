/** Each series of measurements as a CSV file. */
import { join } from 'node:path'
import { csvHeader, csvLine } from '../../common/text/csv.ts'
import { seriesFile } from './file-names.ts'
import { headingOf, quantityAt, type Series, valueAt } from './series.ts'
import type { Snapshot } from './snapshot.ts'
import { writeText } from './text-file.ts'

export async function writeMeasurements(snapshot: Snapshot, folder: string): Promise<void> {
  for (const series of snapshot.series) {
    await writeText(join(folder, seriesFile(series)), linesOf(series))
  }
}

function* linesOf({ columns, read, run: { presentation } }: Series): Generator<string> {
  const sample = presentation.sample === undefined ? {} : { sample: presentation.sample }
  const averaged = columns.filter(({ hasErrors }) => hasErrors)
  const errors = averaged.map(({ name, unit }) => headingOf({ name: `${name} error`, unit }))
  const summed = columns.filter(({ hasSpectra }) => hasSpectra)
  const spectra = summed.map(({ name }) => `${name} spectrum`)
  yield csvHeader([
    ...columns.map(headingOf),
    ...errors,
    ...spectra,
    'frame',
    'mark',
    'time',
    'run',
    ...Object.keys(sample),
  ])

  for (const point of read()) {
    const { frame, mark, at, run } = point
    const values = columns.map((column) => valueAt(point, column))
    const spreads = averaged.map((column) => quantityAt(point, column)?.error)
    const ids = summed.map((column) => quantityAt(point, column)?.spectrum)
    yield csvLine([
      ...values,
      ...spreads,
      ...ids,
      frame,
      mark,
      new Date(at).toISOString(),
      run,
      ...Object.values(sample),
    ])
  }
}
