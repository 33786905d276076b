/** A bridge's camera, as an imager. */
import type { Point } from '../../common/frames/frame.ts'
import { viewOf } from '../../common/frames/geometry.ts'
import { USUAL_SENSOR } from '../cameras/view.ts'
import type { Exposure, Imager, Operation, StreamRequest } from '../contract.ts'
import { recycle } from './messages.ts'
import type { Current } from './parts.ts'
import type { Answer, BridgeProcess } from './process.ts'
import { type CameraDescription, frameOf, matrixOf, type SentImage } from './protocol.ts'

/** A series asks this many frames ahead, so that the pipe is busy while one is being stored. */
const FRAMES_AHEAD = 3

type Place = { readonly centre: Point; readonly unit: string }

export function imagerOf(instrument: string, told: CameraDescription, current: Current): Imager {
  const { unit, axes, view } = told
  const { width, height } = view ?? USUAL_SENSOR
  const matrix = view && matrixOf(view)

  const stream: Imager['stream'] = (centre, _settings, request, operation) =>
    exposuresOf(current(), { centre, unit }, request, operation)

  return {
    unit,
    isCamera: true,
    bitDepth: told.bitDepth ?? undefined,
    bytesPerPixel: told.bytesPerPixel ?? undefined,
    refusal: told.refusal ?? undefined,
    isSizeGuessed: !matrix,
    ...(view && { sensor: { width, height } }),
    defaultField: matrix ? viewOf({ width, height }, matrix) : { width, height, step: 1 },
    ...(axes && { axes: { x: `${instrument}.${axes[0]}`, y: `${instrument}.${axes[1]}` } }),
    ...(told.streams && { stream }),

    async acquire(centre, _settings, operation) {
      const { result, arrays } = await current().request<SentImage>('acquire', {}, operation)
      return frameOf(result, arrays, { centre, unit })
    },
  }
}

async function* exposuresOf(
  bridge: BridgeProcess,
  place: Place,
  { count, intervalMs }: StreamRequest,
  { signal }: Operation,
): AsyncGenerator<Exposure> {
  signal.throwIfAborted()
  const stream = bridge.send('openStream', { count: count ?? null, intervalMs: intervalMs ?? null })
  const cancel = () => bridge.send('cancel', { operation: stream })
  signal.addEventListener('abort', cancel)
  const asked: Promise<Answer<SentImage | null>>[] = []

  function askAhead(): void {
    const frame = bridge.request<SentImage | null>('nextFrame', { stream })
    frame.catch(() => {}) // It is awaited in its turn, unless the stream has ended by then.
    asked.push(frame)
  }

  try {
    for (;;) {
      while (asked.length < (count === undefined ? 1 : FRAMES_AHEAD)) askAhead()
      const answer = await asked.shift()
      if (!answer?.result) return

      const { result, arrays } = answer
      yield { frame: frameOf(result, arrays, place), at: result.at, release: () => recycle(arrays) }
    }
  } finally {
    signal.removeEventListener('abort', cancel)
    if (bridge.isAlive) await bridge.request('endStream', { stream })
  }
}
