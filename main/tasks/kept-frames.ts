/** The effects that put a frame into a run's record without an instrument. */
import { basename } from 'node:path'
import { channelOf } from '../../common/frames/channels.ts'
import type { Frame } from '../../common/frames/frame.ts'
import type { Pyramid } from '../../common/frames/pyramid.ts'
import { readImage } from '../../common/frames/read-image.ts'
import { unlessAborted } from '../../common/signals.ts'
import { type ImageSource, locateImage } from '../executor/image-source.ts'
import type { FrameTags } from '../store/frame-table.ts'
import type { FrameRecord } from '../store/records.ts'
import type { ActiveRun } from './active-run.ts'
import type { Journal } from './journal.ts'

export type FrameNote = Pick<FrameRecord, 'source'> & FrameTags

/** With any `settings` that tell how it was made. */
export type Computed = (Frame | Pyramid) & Partial<Pick<FrameRecord, 'settings'>>

export async function keepFrame(
  run: ActiveRun,
  journal: Journal,
  make: () => Promise<Computed>,
  note: FrameNote,
): Promise<FrameRecord> {
  const { frames } = run.services.store
  const origin = { ...journal.place, ...note, parameters: {} }

  const id = await journal.write('frame', async () => {
    const { settings = {}, ...frame } = await unlessAborted(make(), run.halted)
    const staged = await frames.stage(frame, { ...origin, settings })
    return () => frames.insert(staged).id
  })
  return frames.get(id)
}

/** A file is stored, so that the run can be resumed and read whatever becomes of it. */
export async function keepImage(
  run: ActiveRun,
  journal: Journal,
  source: ImageSource,
  channel?: string,
): Promise<FrameRecord> {
  const image = locateImage(source, run.folder)
  if (typeof image === 'number') return run.services.store.frames.get(image)

  async function read(path: string): Promise<Frame> {
    const { frame } = await readImage(path, { allChannels: true })
    const chosen = frame.channels.length > 1 && channel !== undefined
    return chosen ? { ...frame, channels: [channelOf(frame, channel)] } : frame
  }
  return keepFrame(run, journal, () => read(image), { source: basename(image), role: 'aid' })
}
