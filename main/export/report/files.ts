import { countedWithCommas } from '../../../common/text/counted.ts'
import {
  FLOW_FOLDER,
  FRAME_LIST_FILE,
  NEXUS_FILE,
  RECORD_FILE,
  seriesFile,
  TRACE_FILE,
} from '../file-names.ts'
import { flowTextOf } from '../flow.ts'
import type { Content } from '../formats/markup.ts'
import type { Series } from '../series.ts'
import type { Snapshot } from '../snapshot.ts'
import { filesOf } from '../spectra.ts'
import { facts } from './wording.ts'

/** What else the folder holds, for a reader who has never seen Fiducial. */
export function* files(snapshot: Snapshot): Generator<Content> {
  const { frameIds, soundFrameIds, series } = snapshot
  const tables = series.map((each) => [seriesFile(each), describeTable(each)])
  const spectra = snapshot.spectra.flatMap(filesOf).map(({ file, members }) => {
    return [
      file,
      `${countedWithCommas(members.length, 'spectrum')}, each a column beside the axis.`,
    ]
  })
  const frames = countedWithCommas(soundFrameIds.length, 'frame')

  yield facts({
    ...(frameIds.length > 0 && {
      'frames/': `${frames} as OME-TIFF, at full depth, with pixel size and stage position.`,
      [FRAME_LIST_FILE]: 'A list of the frames.',
    }),
    ...Object.fromEntries([...tables, ...spectra]),
    ...(flowTextOf(snapshot) !== undefined && {
      [`${FLOW_FOLDER}/`]: "The flow as it was run, each task's output, and its log of decisions.",
    }),
    [NEXUS_FILE]: 'The measurements, spectra and frames as NeXus (HDF5).',
    [RECORD_FILE]: 'Every message, call, approval and note, as JSON Lines.',
    [TRACE_FILE]: 'When each run, call and wait began and ended, as spans in JSON Lines.',
  })
}

function describeTable({ points, marked }: Series): string {
  const size = `${countedWithCommas(points, 'point')}.`
  return marked > 0 ? `${size} One with a mark is bad, and the mark says why.` : size
}
