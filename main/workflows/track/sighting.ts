import type { Frame, Point } from '../../../common/frames/frame.ts'
import { pixelSizeOf } from '../../../common/frames/geometry.ts'
import { convertLength } from '../../../common/frames/units.ts'
import { matchSample } from '../../analysis/registration/match.ts'
import { calibratedSince } from '../../executor/calibration.ts'
import type { FrameRecord } from '../../store/records.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import { matchingChannel } from '../matching-channel.ts'
import type { TrackInput } from './track-input.ts'

/** The best match of the reference in one frame. (x, y) is where its centre is on the stage. */
export type Sighting = Point & {
  readonly confidence: number
  readonly reliable: boolean
  /** The frames match in place, but only by what could be dust or another flaw of the camera. */
  readonly mayBeCamera?: boolean
  /** The size of the frame's pixels. */
  readonly pixel: number
}

/** Null if nothing in the frame is at all like the reference. */
export function sight(
  run: RunContext<TrackInput>,
  reference: FrameRecord,
  frame: FrameRecord,
): Promise<Sighting | null> {
  const { channel, imager } = run.input
  const { geometry } = frame
  if (!geometry) throw new Error(`${imager}: its frames don't say where on the stage they lie.`)

  return run.analyse(async (load) => {
    const image = await load(frame.id, channel)
    const own = matchingChannel(reference, frame, channel)
    const earlier = calibratedSince(
      await load(reference.id, own),
      reference,
      run.lab.imager(imager),
    )
    const isAcquired = Object.keys(reference.settings).length > 0

    const match = await matchSample(isAcquired ? earlier : turnedLike(image, earlier), image)
    if (!match?.stage) return null

    const { confidence, reliable, mayBeCamera } = match
    const { x, y } = pixelSizeOf(geometry)
    return { ...match.stage, confidence, reliable, mayBeCamera, pixel: Math.max(x, y) }
  })
}

/** A file gives its pixel size at most. Its rows and columns run as the imager's do. */
function turnedLike({ geometry }: Frame, file: Frame): Frame {
  if (!geometry || !file.geometry) return file

  const { unit } = file.geometry
  const size = pixelSizeOf(file.geometry)
  function resized({ x, y }: Point, length: number): Point {
    const scale = convertLength(length, unit, geometry?.unit ?? unit) / Math.hypot(x, y)
    return { x: x * scale, y: y * scale }
  }

  const perColumn = resized(geometry.perColumn, size.x)
  const perRow = resized(geometry.perRow, size.y)
  return { ...file, geometry: { ...geometry, perColumn, perRow } }
}
