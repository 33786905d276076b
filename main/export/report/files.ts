import { countedWithCommas } from '../../../instruments/text/counted.ts'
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
import type { Snapshot } from '../snapshot.ts'
import { facts } from './wording.ts'

/** What else the folder holds, for a reader who has never seen Fiducial. */
export function* files(snapshot: Snapshot): Generator<Content> {
  const { frameIds, series } = snapshot
  const tables = series.map((each) => [
    seriesFile(each),
    `${countedWithCommas(each.points, 'point')}${each.marked > 0 ? '. One with a mark is bad, and the mark says why' : ''}.`,
  ])

  yield facts({
    ...(frameIds.length > 0 && {
      'frames/': `${countedWithCommas(frameIds.length, 'frame')} as OME-TIFF, at full depth, with pixel size and stage position.`,
      [FRAME_LIST_FILE]: 'A list of the frames.',
    }),
    ...Object.fromEntries(tables),
    ...(flowTextOf(snapshot) !== undefined && {
      [`${FLOW_FOLDER}/`]: "The flow as it was run, each task's output, and its log of decisions.",
    }),
    [NEXUS_FILE]: 'The measurements and frames as NeXus (HDF5).',
    [RECORD_FILE]: 'Every message, call, approval and note, as JSON Lines.',
    [TRACE_FILE]: 'When each run, call and wait began and ended, as spans in JSON Lines.',
  })
}
