import type { Frame, Point } from '../../common/frames/frame.ts'
import { viewOf } from '../../common/frames/geometry.ts'
import { geometryAround } from '../../common/frames/matrix.ts'
import type { DriverContext, Instrument } from '../contract.ts'
import type { Link } from '../keep-connected.ts'
import { rememberShape, USUAL_SENSOR } from './view.ts'

export interface PictureSource extends Link {
  readonly description: string
  /** After this long, `take` gives up by itself. */
  readonly timeoutMs: number
  /** Settles soon after `signal` aborts, and leaves nothing running. */
  take(signal: AbortSignal): Promise<Frame>
  reconnect(): Promise<void>
}

export const LONGEST_WAIT_MS = 24 * 3_600_000

/** Time for reading a picture that came at the last moment. */
const READING_MS = 60_000

/** An instrument that moves nothing, and whose pictures come as files. */
export async function bareCamera(
  source: PictureSource,
  context: DriverContext,
): Promise<Instrument> {
  const shape = await rememberShape(context)
  let exposure: { readonly halt: AbortController; readonly picture: Promise<Frame> } | undefined

  async function expose(centre: Point, signal: AbortSignal): Promise<Frame> {
    const halt = new AbortController()
    exposure = { halt, picture: source.take(AbortSignal.any([signal, halt.signal])) }

    const frame = await exposure.picture
    await shape.note(frame)

    const { geometry } = frame
    return { ...frame, geometry: geometry && geometryAround(centre, frame, geometry, 'um') }
  }

  async function stop(): Promise<void> {
    exposure?.halt.abort()
    await exposure?.picture.catch(() => undefined)
  }

  return {
    description: source.description,
    parameters: {},

    get imager(): Instrument['imager'] {
      const { width, height, geometry } = shape.last() ?? { ...USUAL_SENSOR, geometry: null }
      return {
        unit: 'um',
        isCamera: true,
        isSizeGuessed: !geometry,
        defaultField: geometry ? viewOf({ width, height }, geometry) : { width, height, step: 1 },
        timeoutMs: source.timeoutMs + READING_MS,
        acquire: (field, _settings, { signal }) => expose(field, signal),
      }
    },

    stop,
    reconnect: source.reconnect,
    async close() {
      await stop()
      await source.close()
    },
  }
}
