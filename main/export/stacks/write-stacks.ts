/** An export's data frames as stacks, and a list of all their planes. */
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { StackFormat } from '../../../common/export-formats.ts'
import { csvHeader, csvLine } from '../../../common/text/csv.ts'
import { exposureSecondsOf } from '../conditions.ts'
import { PLANE_LIST_FILE, STACK_FOLDER, stemsFor } from '../file-names.ts'
import { annotationsOf } from '../ome-xml.ts'
import type { Snapshot } from '../snapshot.ts'
import { writeText } from '../text-file.ts'
import { stacksOf } from './arrange.ts'
import { writeOmeTiff } from './ome-tiff.ts'
import { writeOmeZarr } from './ome-zarr.ts'
import { factsOf } from './planes.ts'
import { isPresent, type Slot, type Stack, type WrittenStack } from './stack.ts'

const FORMATS = {
  'ome-tiff': { suffix: '.ome.tif', write: writeOmeTiff },
  'ome-zarr': { suffix: '.ome.zarr', write: writeOmeZarr },
} satisfies Record<StackFormat, unknown>

const HEADINGS = [
  ...['file', 't', 'c', 'z', 'channel', 'missing', 'frame', 'time', 'elapsed (s)', 'exposure (s)'],
  ...['stage x', 'stage y', 'stage unit', 'stage z', 'stage z unit'],
]

/** A stack whose every plane is damaged is left out. */
export async function writeStacks(snapshot: Snapshot, folder: string, format: StackFormat) {
  const { suffix, write } = FORMATS[format]
  const stacks = stacksOf(snapshot)
  const stems = stemsFor(stacks.map(({ name }) => name))

  for (const [index, stack] of stacks.entries()) {
    const file = `${STACK_FOLDER}/${stems[index]}${suffix}`
    await write(stack, snapshot, join(folder, file), () => annotate(stack, snapshot))

    const present = stack.slots.filter(isPresent)
    for (const { frame } of present) snapshot.written.set(frame, file)
    if (present.length > 0) snapshot.stacks.push({ ...stack, file })
    else await rm(join(folder, file), { recursive: true })
  }

  if (snapshot.stacks.length > 0) await writeText(join(folder, PLANE_LIST_FILE), lines(snapshot))
}

/** What is known of its first frame stands for the stack. */
function annotate({ name, first, slots, focus }: Stack, snapshot: Snapshot) {
  const { frame, transform, parameters, settings } = annotationsOf(first, snapshot)
  const { run, source, simulated, experiment, sample } = frame
  const missing = slots.flatMap(({ t, c, z, missing }) => {
    return missing ? [[`t=${t} c=${c} z=${z}`, missing]] : []
  })

  return {
    stack: { name, run, source, simulated, experiment, sample, focus, firstFrame: first.id },
    ...(missing.length > 0 && { missing: Object.fromEntries(missing) }),
    ...(transform && { transform }),
    parameters,
    settings,
  }
}

function* lines(snapshot: Snapshot): Generator<string> {
  yield csvHeader(HEADINGS)
  for (const stack of snapshot.stacks)
    for (const slot of stack.slots) yield lineOf(stack, slot, snapshot)
}

function lineOf(stack: WrittenStack, slot: Slot, snapshot: Snapshot): string {
  const { t, c, z, missing, frame } = slot
  const place = [stack.file, t, c, z, stack.channels[c]?.name, missing, frame]
  if (slot.frame === undefined) return csvLine(HEADINGS.map((_, column) => place[column]))

  const facts = factsOf(stack, slot, snapshot)
  const { seconds, x, y, z: focus } = facts
  const time = new Date(stack.began + Math.round(seconds * 1000)).toISOString()
  return csvLine([
    ...[...place, time, seconds, exposureSecondsOf(facts)],
    ...[x?.value, y?.value, x?.unit, focus?.value, focus?.unit],
  ])
}
