/** Whether the frames that a run is certain to store can fit on the database's disk. */
import { InputError } from '../../common/errors.ts'
import { pixelArrays } from '../../common/frames/frame.ts'
import type { JsonObject } from '../../common/json.ts'
import { formatBytes } from '../../common/text/format-bytes.ts'
import { bytesPerPixelOf, describeShortage, lastFrameOf } from '../executor/disk-room.ts'
import { usualFieldOf } from '../executor/lab-camera.ts'
import type { LabImager } from '../executor/lab-imager.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import { fieldSizeOf } from '../executor/tools/acquire-image.ts'
import { freeBytesFor } from '../store/free-space.ts'
import type { FrameRecord } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import { FieldInput, LineInput } from './field-input.ts'
import { exposureOf } from './image-measure.ts'
import { detectorOf, isImageMeasure, type Measure } from './measure.ts'

export type Lab = { readonly toolbox: Toolbox; readonly store: Store }

/** Frames that are all alike. What isn't known of them until one has been taken is undefined. */
export type Frames = {
  readonly pixels: number
  readonly bytesPerPixel: number | undefined
  /** They are a detector's images or spectra. */
  readonly areCounted?: true
}

/** A call that a run makes again and again. */
export type Repeated = { readonly tool: string; readonly input: object }

const IMAGING_TOOLS = ['acquire_image', 'acquire_series', 'line_scan']

/** A branch, or a run whose approval has lapsed, is asked about with some of its frames stored. */
const BEGUN = `id IN (SELECT (SELECT max(id) FROM checkpoints WHERE run = runs.id) FROM runs
  WHERE status = 'running' AND input = ?
  AND NOT EXISTS (SELECT 1 FROM grants WHERE run = runs.id AND NOT lapsed))
  ORDER BY progress DESC`

/** The line of `estimateDisk`. */
export async function describeDisk(...given: Parameters<typeof estimateDisk>): Promise<string> {
  return (await estimateDisk(...given)).line
}

/** With a line for an approval card. Throws InputError if the `certain` frames can't fit. */
export async function estimateDisk(
  store: Store,
  run: { readonly name: string; readonly input: JsonObject },
  certain: readonly Frames[],
  likely: readonly Frames[] = certain,
) {
  const free = await freeBytesFor(store.file)
  const left = 1 - (store.checkpoints.first(BEGUN, JSON.stringify(run.input))?.progress ?? 0)

  const least = left * bytesOf(certain, 1)
  if (least > free) {
    const shortage = describeShortage(store, `The ${run.name}`, least, free)
    throw new InputError(`${shortage} Nothing was sent.`)
  }

  const expected = left * bytesOf(likely, 2)
  const room = Number.isFinite(free) ? ` of ${formatBytes(free)} free` : ''
  const last = likely.some(({ areCounted }) => areCounted) ? 'last count' : "imager's last frame"
  const ground = likely.every(({ bytesPerPixel }) => bytesPerPixel)
    ? `going by the ${last}`
    : 'if frames have one 16-bit channel'
  const mayNotFit = expected > free
  const warning = mayNotFit ? ' It may not fit.' : ''
  const line = `Disk: about ${formatBytes(expected)}${room}, ${ground}.${warning}`
  return { line, bytes: Math.round(expected), mayNotFit }
}

/** The call that a measure makes, unless it only reads a parameter. */
export function callsFor(measure: Measure): Repeated[] {
  if (typeof measure === 'string') return []
  return [isImageMeasure(measure) ? exposureOf(measure) : measure]
}

/** What these calls store, if each is made so many times. */
export function framesOf({ toolbox, store }: Lab, calls: readonly Repeated[], times: number) {
  return calls.flatMap(({ tool, input }): Frames[] => {
    const imager = toolbox.imagers.find(({ name }) => {
      return IMAGING_TOOLS.some((each) => tool === `${name}.${each}`)
    })
    if (!imager) return []

    const isLine = tool.endsWith('.line_scan')
    const last = lastFrameOf(store, imager.name, isLine)
    const each = isLine ? pixelsOfLine(imager, input) : pixelsOfImage(imager, input, last)
    const frames = times * ('count' in input ? Number(input.count) : 1)
    return each > 0 ? [{ pixels: frames * each, bytesPerPixel: last && bytesPerPixelOf(last) }] : []
  })
}

/** What the detectors among these measures store, going by the last array that each gave. */
export function arraysOf({ toolbox, store }: Lab, measures: readonly Measure[], times: number) {
  const detectors = measures.flatMap((measure) => detectorOf(toolbox, measure) ?? [])

  return detectors.flatMap(({ id }): Frames[] => {
    const spectrum = store.spectra.latestOf(id)
    const frame = lastFrameOf(store, id)
    const sizes = [
      spectrum && {
        pixels: spectrum.length,
        bytesPerPixel: pixelArrays[spectrum.dtype].BYTES_PER_ELEMENT,
      },
      frame && { pixels: frame.width * frame.height, bytesPerPixel: bytesPerPixelOf(frame) },
    ]
    return sizes.flatMap((size) =>
      size ? { ...size, pixels: times * size.pixels, areCounted: true } : [],
    )
  })
}

/** A camera's frames have their own size, whatever is asked. 0 if nobody knows it yet. */
function pixelsOfImage(imager: LabImager, input: object, last: FrameRecord | undefined): number {
  const { isCamera } = imager.driver
  if (isCamera && last) return last.width * last.height

  const size = isCamera
    ? usualFieldOf(imager)
    : fieldSizeOf(imager, FieldInput.loose().parse(input))
  return size ? Math.round(size.width / size.step) * Math.round(size.height / size.step) : 0
}

function pixelsOfLine({ driver: { defaultField: usual } }: LabImager, input: object): number {
  const { length = usual.width, step } = LineInput.loose().parse(input)
  return Math.round(step ? length / step : usual.width / usual.step)
}

function bytesOf(frames: readonly Frames[], assumed: number): number {
  return frames.reduce(
    (sum, { pixels, bytesPerPixel = assumed }) => sum + pixels * bytesPerPixel,
    0,
  )
}
