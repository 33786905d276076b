/** The run as one NeXus file, with an NXdata for each series and each stack of spectra or frames. */
import { open } from 'node:fs/promises'
import { join } from 'node:path'
import { File, type Group, ready } from 'h5wasm/node'
import { NEXUS_FILE } from '../file-names.ts'
import type { Snapshot } from '../snapshot.ts'
import { addGroup, addText, annotate } from './fields.ts'
import { addStack, stacksOf } from './frame-stacks.ts'
import { addSeries } from './series-data.ts'
import { addSpectra } from './spectrum-stacks.ts'

export async function writeNexus(snapshot: Snapshot, folder: string): Promise<void> {
  // Otherwise HDF5 only prints an error, such as a full disk, and goes on.
  const hdf5 = await ready
  hdf5.activate_throwing_error_handler()

  const path = join(folder, NEXUS_FILE)
  const file = new File(path, 'x')
  try {
    const file_time = new Date(snapshot.at).toISOString()
    annotate(file, { NX_class: 'NXroot', default: 'entry', creator: 'Fiducial', file_time })
    await fillEntry(addGroup(file, 'entry', 'NXentry'), snapshot)
  } finally {
    file.close()
  }

  const written = await open(path, 'r+')
  await written.sync().finally(() => written.close())
}

async function fillEntry(entry: Group, snapshot: Snapshot): Promise<void> {
  describeRun(entry, snapshot)

  const stacks = snapshot.format === 'frames' ? stacksOf(snapshot) : []
  for (const series of snapshot.series) addSeries(entry, series)
  for (const stack of snapshot.spectra) addSpectra(entry, stack, snapshot.store)
  for (const stack of stacks) await addStack(entry, stack, snapshot)

  annotate(entry, { default: (snapshot.series[0] ?? snapshot.spectra[0] ?? stacks[0])?.key })
}

function describeRun(entry: Group, { run, store, isSimulated }: Snapshot): void {
  const { experiment } = store
  const hasEnded = ['completed', 'failed', 'cancelled'].includes(run.status)

  addText(entry, 'title', run.title)
  addText(entry, 'entry_identifier', String(run.id))
  addText(entry, 'experiment_identifier', experiment?.name)
  addText(entry, 'program_name', 'Fiducial')
  addText(entry, 'start_time', new Date(run.createdAt).toISOString())
  if (hasEnded) addText(entry, 'end_time', new Date(run.updatedAt).toISOString())
  const sample = run.presentation.sample ?? experiment?.sample
  if (sample) addText(addGroup(entry, 'sample', 'NXsample'), 'name', sample)

  const facts = addGroup(entry, 'fiducial', 'NXcollection')
  addText(facts, 'workflow', run.workflow)
  addText(facts, 'status', run.status)
  addText(facts, 'error', run.error)
  addText(facts, 'input', JSON.stringify(run.input))
  addText(facts, 'result', JSON.stringify(run.result))
  facts.create_dataset({ name: 'simulated', data: Number(isSimulated), dtype: '<B' })
}
