import { z } from 'zod'
import { ContactLost } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import { formatValue } from '../../../common/frames/units.ts'
import { unlessAborted } from '../../../common/signals.ts'
import type { Exposure, Imager } from '../../../instruments/contract.ts'
import { STOP_GRACE_MS } from '../guard/brakes.ts'
import type { LabImager } from '../lab-imager.ts'
import { LostToStop } from '../supervise.ts'
import { defineTool, HOUR_MS, type SeriesFrame, type Tool, type ToolContext } from '../tool.ts'
import { planField, sizeShape } from './acquire-image.ts'
import { centreShape, frameRecorder } from './acquisition.ts'

const MOST_FRAMES = 10_000_000

/** After Stop, the frames that the camera holds already are fetched for so long. Stop waits 15 s. */
const DRAIN_MS = 12_000

/** A frame is on time within a tenth of the interval, or within this much. */
const JITTER_MS = 5

export function acquireSeriesTool(imager: LabImager, stream: NonNullable<Imager['stream']>): Tool {
  const { name, driver } = imager
  const { bitDepth, bytesPerPixel = bitDepth && Math.ceil(bitDepth / 8) } = driver

  return defineTool({
    name: `${name}.acquire_series`,
    description:
      `Takes count images of one field with ${name}, at the camera's own pace, and keeps them ` +
      'all. The field is as for acquire_image. Gives the ids of the first and the last.',
    effect: 'act',
    kind: 'series',
    repeats: `${name}.acquire_image`,
    instruments: imager.instruments,
    input: z.strictObject({
      count: z
        .int()
        .positive()
        .max(MOST_FRAMES)
        .meta(form({ start: 100 }))
        .describe('How many frames'),
      intervalMs: z
        .number()
        .nonnegative()
        .max(24 * HOUR_MS)
        .optional()
        .meta(form({ label: 'Interval', unit: 'ms' }))
        .describe('From one frame to the next. By default, as fast as it can'),
      ...(driver.settings as Record<never, never>),
      ...centreShape(imager),
      ...sizeShape(imager),
    }),

    async plan({ count, intervalMs: given, ...input }) {
      const intervalMs = given || undefined
      const field = await planField(imager, input)
      const patienceMs = (intervalMs ?? 0) + (driver.timeoutMs ?? HOUR_MS)
      const frames = count === 1 ? '1 frame' : `${count} frames`
      const size = field.size && ` of ${field.size}`
      const pace = intervalMs ? `, one every ${formatValue(intervalMs, 'ms')}` : ''

      return {
        sent: { count, ...(intervalMs && { intervalMs }), ...field.sent },
        summary: `Acquire ${frames}${size} at ${field.place}${pace}`,
        moves: field.moves,
        timeoutMs: field.timeoutMs + count * patienceMs,
        graceMs: DRAIN_MS + STOP_GRACE_MS,
        series: { count, source: name, pixels: field.pixels, bytesPerPixel },

        async run(context) {
          const { aimed, describe } = await field.reach(context)
          const record = frameRecorder(imager, context)
          const streamed = stream(aimed, field.settings, { count, intervalMs }, context)
          const exposures = allOf(streamed, { name, count, patienceMs }, context)
          const timing = new Timing(intervalMs)

          async function* described(): AsyncGenerator<SeriesFrame> {
            for await (const exposure of exposures) {
              const { frame, settings } = describe(exposure.frame)
              const own = { at: Math.round(exposure.at), index: { frame: timing.add(exposure.at) } }
              const origin = { ...(await record(frame, settings)), ...own }
              yield { frame, origin, release: exposure.release }
            }
          }
          return { ...(await context.saveSeries(described())), ...timing.summary() }
        },
      }
    },
  })
}

type Expected = { readonly name: string; readonly count: number; readonly patienceMs: number }

/** Gives `count` exposures, or all that came and then why there are no more. */
async function* allOf(
  exposures: AsyncIterable<Exposure>,
  { name, count, patienceMs }: Expected,
  { clock, signal }: ToolContext,
): AsyncGenerator<Exposure> {
  const iterator = exposures[Symbol.asyncIterator]()
  let isAwaited = false
  let stopped = { elapsed: Infinity, at: Infinity }
  signal.addEventListener('abort', () => (stopped = { elapsed: clock.elapsed(), at: clock.now() }))

  async function next(): Promise<IteratorResult<Exposure>> {
    const coming = iterator.next()
    isAwaited = true
    try {
      await unlessAborted(clock.deadline(coming, patienceMs, name), signal)
    } catch (error) {
      if (!signal.aborted) throw error
      await clock.deadline(coming, STOP_GRACE_MS, name)
    }
    isAwaited = false
    return coming
  }

  try {
    for (let given = 0; given < count; given++) {
      const { done, value } = await next()
      if (done) throw new Error(`${name} ended the series early.`)

      if (clock.elapsed() > stopped.elapsed + DRAIN_MS) {
        const when = `${DRAIN_MS / 1000} s after Stop`
        throw value.at > stopped.at + STOP_GRACE_MS
          ? new ContactLost(`${name} still took frames ${when}.`)
          : new LostToStop(`The frames that still waited for the disk ${when} were dropped.`)
      }
      yield value
    }
    // What goes wrong as the camera ends, such as closing its shutter, is told too.
    await next()
  } finally {
    // A camera that has stalled would never answer this. The signal ends it.
    if (!isAwaited) await iterator.return?.()
  }
}

/** How a series kept to its interval, by the camera's own times. */
class Timing {
  readonly #intervalMs: number | undefined
  #count = 0
  #first = 0
  #last = 0
  #worstMs = 0

  constructor(intervalMs: number | undefined) {
    this.#intervalMs = intervalMs
  }

  /** Returns the frame's place in the series, from 0. */
  add(at: number): number {
    if (this.#count === 0) this.#first = at
    this.#last = at

    const due = this.#first + this.#count * (this.#intervalMs ?? 0)
    this.#worstMs = Math.max(this.#worstMs, Math.abs(at - due))
    return this.#count++
  }

  summary(): { readonly meanIntervalMs?: number; readonly warning?: string } {
    if (this.#count < 2) return {}

    const meanIntervalMs = Number(((this.#last - this.#first) / (this.#count - 1)).toFixed(3))
    const asked = this.#intervalMs
    if (!asked || this.#worstMs <= Math.max(asked / 10, JITTER_MS)) return { meanIntervalMs }

    const inWords = (ms: number) => formatValue(ms, 'ms')
    const warning =
      `The camera did not keep the interval of ${inWords(asked)}. Frames came every ` +
      `${inWords(meanIntervalMs)} on average, and up to ${inWords(Math.round(this.#worstMs))} off their time.`
    return { meanIntervalMs, warning }
  }
}
