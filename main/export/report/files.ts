import { countedWithCommas } from '../../../common/text/counted.ts'
import {
  FLOW_FOLDER,
  FRAME_LIST_FILE,
  NEXUS_FILE,
  PLANE_LIST_FILE,
  RECORD_FILE,
  STACK_FOLDER,
  seriesFile,
  TRACE_FILE,
  WORKSPACE_FOLDER,
} from '../file-names.ts'
import { flowTextOf } from '../flow.ts'
import type { Content } from '../formats/markup.ts'
import type { Series } from '../series.ts'
import type { Snapshot } from '../snapshot.ts'
import { filesOf } from '../spectra.ts'
import type { Stack } from '../stacks/stack.ts'
import { facts } from './wording.ts'

/** Of stacks, and of a workspace's files. */
const MOST_LISTED = 40

/** What else the folder holds, for a reader who has never seen Fiducial. */
export function* files(snapshot: Snapshot): Generator<Content> {
  const { frameIds, series, format } = snapshot
  const tables = series.map((each) => [seriesFile(each), describeTable(each)])
  const spectra = snapshot.spectra.flatMap(filesOf).map(({ file, members }) => {
    return [
      file,
      `${countedWithCommas(members.length, 'spectrum')}, each a column beside the axis.`,
    ]
  })

  yield facts({
    ...(format === 'frames' ? singleFrames(snapshot) : stackFiles(snapshot)),
    ...(frameIds.length > 0 && { [FRAME_LIST_FILE]: 'A list of the frames.' }),
    ...Object.fromEntries([...tables, ...spectra]),
    ...(flowTextOf(snapshot) !== undefined && {
      [`${FLOW_FOLDER}/`]: "The flow as it was run, each task's output, and its log of decisions.",
    }),
    ...workspaceFiles(snapshot),
    [NEXUS_FILE]: `The measurements${format === 'frames' ? ', spectra and frames' : ' and spectra'} as NeXus (HDF5).`,
    [RECORD_FILE]: 'Every message, call, approval and note, as JSON Lines.',
    [TRACE_FILE]: 'When each run, call and wait began and ended, as spans in JSON Lines.',
  })
}

function singleFrames({ written }: Snapshot) {
  const frames = countedWithCommas(written.size, 'frame')
  const text = `${frames} as OME-TIFF, at full depth, with pixel size and stage position.`
  return written.size > 0 && { 'frames/': text }
}

function stackFiles({ stacks, written, frameIds, damaged }: Snapshot) {
  const leftOut = frameIds.filter((id) => !written.has(id) && !damaged.has(id)).length
  const overview = [
    `${countedWithCommas(written.size, 'frame')} in ${countedWithCommas(stacks.length, 'stack')}, at full depth.`,
    leftOut > 0 && `Left out, as aids or as spoiled: ${countedWithCommas(leftOut, 'frame')}.`,
  ]
  const listed = stacks.slice(0, MOST_LISTED).map((stack) => [stack.file, describeStack(stack)])

  return {
    ...(frameIds.length > 0 && { [`${STACK_FOLDER}/`]: overview.filter(Boolean).join(' ') }),
    ...Object.fromEntries(listed),
    ...(stacks.length > 0 && {
      [PLANE_LIST_FILE]: "Each plane's time, exposure and stage position, or why it is missing.",
    }),
  }
}

function describeStack({
  sizeT,
  sizeZ,
  channels,
  first,
  slots,
  resolutions: [full],
}: Stack): string {
  const shape = [sizeT, channels.length, sizeZ, full.height, full.width].join(' × ')
  const reasons = Map.groupBy(slots, ({ missing }) => missing)
  const absent = [...reasons].flatMap(([reason, { length }]) => {
    return reason ? `${length.toLocaleString('en-US')} ${reason}` : []
  })
  const missing = absent.length > 0 ? ` Planes with no pixels: ${absent.join(', ')}.` : ''
  return `${shape} (t, c, z, y, x) of ${first.dtype}.${missing}`
}

function workspaceFiles({ workspace }: Snapshot) {
  const copied = [...workspace].flatMap(([path, problem]) => (problem ? [] : path))
  const names =
    copied.slice(0, MOST_LISTED).join(', ') + (copied.length > MOST_LISTED ? ', …' : '.')
  const leftOut = [...workspace].flatMap(([path, problem]) => {
    return problem ? [[`${WORKSPACE_FOLDER}/${path}`, `Left out. ${problem}`]] : []
  })

  return {
    ...(copied.length > 0 && { [`${WORKSPACE_FOLDER}/`]: `The run's own files: ${names}` }),
    ...Object.fromEntries(leftOut.slice(0, MOST_LISTED)),
  }
}

function describeTable({ points, marked }: Series): string {
  const size = `${countedWithCommas(points, 'point')}.`
  return marked > 0 ? `${size} One with a mark is bad, and the mark says why.` : size
}
