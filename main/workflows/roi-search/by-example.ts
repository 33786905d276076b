/** Spots a target of which there is an image, by matching it numerically. */
import { COLOUR_CHANNELS } from '../../../common/frames/channels.ts'
import type { Frame } from '../../../common/frames/frame.ts'
import { clamp } from '../../../common/numbers.ts'
import type { ImageSource } from '../../executor/image-source.ts'
import type { FrameRecord } from '../../store/records.ts'
import type { LoadFrame } from '../../tasks/run-context.ts'
import { matchingChannel } from '../matching-channel.ts'
import { asCameraSaved, asItLies } from './example-poses.ts'
import { appraiseOffThread, findExampleOffThread } from './find-example.ts'
import { boundsOf, type PlacedRecord, pitchOf, sizeOf } from './footprint.ts'
import type { Bars } from './leads.ts'
import type { Ground } from './search-ground.ts'
import type { SearchRun } from './search-input.ts'
import type { Example, Sighting } from './search-state.ts'

/** An example with fewer details than this is easily mimicked by chance. */
const AMPLE_DETAILS = 60

/** One blob is much like another, so a plain example must be matched more closely: up to 0.99. */
export function exampleBars({ details }: Example): Bars {
  const room = 0.05 * clamp(details / AMPLE_DETAILS, 0.2, 1)
  return { lead: 0.75, promising: 1 - 2.5 * room, hit: 1 - room, sure: 1 - room / 2 }
}

/** Stores the target's image, and picks the widest of `zooms` at which it can still be told. */
export async function prepareExample(
  run: SearchRun,
  { imager, field }: Ground,
  image: ImageSource,
  zooms: readonly number[],
): Promise<{ example: Example; zoom: number }> {
  const record = await run.image(image)
  const geometry = asItLies(record, field.step, imager.driver.unit)

  const { zoom, details } = await run.analyse(async (load) => {
    const example = {
      ...(await loadChannels(
        load,
        record,
        record.channels.find((name) => name === run.input.channel),
      )),
      geometry,
    }
    return appraiseOffThread(example, field.step, zooms)
  })
  const size = sizeOf(boundsOf({ ...record, geometry }))
  return { example: { frame: record.id, ...size, details }, zoom }
}

/** What the `witnesses`, frames of other places, all show in the same pixels is the camera's. */
export function matchExample(
  run: SearchRun,
  example: Example,
  { frame, witnesses }: { frame: PlacedRecord; witnesses: readonly FrameRecord[] },
  step: number,
): Promise<Sighting[]> {
  const { channel, all, imager } = run.input
  const record = run.frame(example.frame)
  const upright = asItLies(record, step, frame.geometry.unit)
  const turned = record.source === imager ? [] : asCameraSaved(record, upright, frame.geometry)
  const radius = radiusOf(example, frame)

  // With `all`, as many as could lie side by side.
  const { width, height } = sizeOf(boundsOf(frame))
  const most = 4 + (all ? Math.ceil((width * height) / (example.width * example.height)) : 0)

  return run.analyse(async (load) => {
    const wanted = await loadChannels(load, record, matchingChannel(record, frame, channel))
    const image = { ...(await loadChannels(load, frame, channel)), geometry: frame.geometry }
    const poses = [upright, ...turned].map((geometry) => ({ ...wanted, geometry }))

    const others = await Promise.all(witnesses.map((each) => loadChannels(load, each, channel)))
    const places = await findExampleOffThread(poses, image, others, most)
    return places.map((place) => ({ ...place, radius, frame: frame.id }))
  })
}

/** Sightings that are nearer to each other than this are of the same thing. */
export function radiusOf(example: Example, frame: PlacedRecord): number {
  return Math.max(Math.min(example.width, example.height) / 4, 2 * pitchOf(frame))
}

/** One channel, or all three of a colour image of which none is chosen. */
async function loadChannels(
  load: LoadFrame,
  record: FrameRecord,
  channel?: string,
): Promise<Frame> {
  const first = await load(record.id, channel)
  if (channel !== undefined || record.channels.join() !== COLOUR_CHANNELS.join()) return first

  const others = await Promise.all(COLOUR_CHANNELS.slice(1).map((name) => load(record.id, name)))
  return { ...first, channels: [first, ...others].flatMap(({ channels }) => channels) }
}
