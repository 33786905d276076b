import type { Field, Frame } from '../../common/frames/frame.ts'
import { shapeOfField } from '../../common/frames/geometry.ts'
import { USUAL_SENSOR } from '../cameras/view.ts'
import type { Imager, Operation } from '../contract.ts'
import { areaDetectorSetUp } from './area-detector.ts'
import type { Channel } from './channel-access/channel.ts'
import type { Client } from './channel-access/client.ts'
import { beforeSending } from './channel-access/pv.ts'
import type { ImagerOptions } from './options.ts'
import { type Part, stopBy } from './part.ts'
import { putAndFollow } from './setpoint.ts'
import { readFrame, type WaveformSource, waveformSource } from './waveform.ts'

const POLL_MS = 100

/** An array as a camera: it has no axes, and gives the whole of a picture taken after the call. */
export function camera(client: Client, options: ImagerOptions): Part<Imager> {
  const pixelSize = options.pixelSize?.value
  const unit = options.pixelSize?.unit ?? 'um'
  const source = waveformSource(client, 'intensity', options)
  const trigger = options.trigger && { ...options.trigger, pv: client.channel(options.trigger.pv) }
  const stop = stopBy(client, options.stop)
  const setUp = areaDetectorSetUp(client, options)

  async function expose({ signal }: Operation): Promise<void> {
    const { array } = source
    await setUp?.(signal)
    const before = await beforeSending(() => stampOf(array, signal))

    if (trigger) {
      // A detector may say that it is done before its image has reached the array.
      await putAndFollow(trigger.pv, trigger.value, stop !== undefined, signal, async (until) => {
        await nextStamp(array, before, until)
      })
    } else {
      // The next picture of a camera that runs freely may have been begun before the call.
      await nextStamp(array, await nextStamp(array, before, signal), signal)
    }
  }

  async function acquire(field: Field, _settings: unknown, operation: Operation): Promise<Frame> {
    await expose(operation)
    const frame = await readFrame(source, operation.signal)
    if (!pixelSize) return frame

    const size = { width: frame.width * pixelSize, height: frame.height * pixelSize }
    return { ...frame, ...shapeOfField({ ...field, ...size, step: pixelSize }, unit) }
  }

  function describe(): Imager {
    const step = pixelSize ?? 1
    const [columns, rows] = [lastSize(source.width), lastSize(source.height)]
    const sensor = columns && rows ? { width: columns, height: rows } : USUAL_SENSOR

    return {
      unit,
      isCamera: true,
      isSizeGuessed: !pixelSize || sensor === USUAL_SENSOR,
      defaultField: { width: sensor.width * step, height: sensor.height * step, step },
      timeoutMs: options.timeoutMs,
      acquire,
    }
  }

  return { describe, stop }
}

/** An area detector gives its size as 0 until it has taken a picture. */
function lastSize(size: WaveformSource['width']): number | undefined {
  return typeof size === 'number' ? size : size?.last?.value
}

async function stampOf(array: Channel, signal: AbortSignal): Promise<bigint> {
  return (await array.getWaveform(signal, 1)).stamp
}

async function nextStamp(array: Channel, before: bigint, signal: AbortSignal): Promise<bigint> {
  const watched = AbortSignal.any([signal, array.lost])

  for (;;) {
    const stamp = await stampOf(array, watched)
    if (stamp !== before) return stamp
    await array.changed(POLL_MS, watched)
  }
}
