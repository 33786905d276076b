/** A measure that takes an exposure: an image's sharpness, or the width of a feature on a line. */
import { z } from 'zod'
import { InputError } from '../../common/errors.ts'
import { form } from '../../common/form-hints.ts'
import type { Frame, Point } from '../../common/frames/frame.ts'
import { pixelSizeOf } from '../../common/frames/geometry.ts'
import { valueAt } from '../../common/json.ts'
import type { Range } from '../../instruments/contract.ts'
import { sharpnessOf } from '../analysis/focus/sharpness.ts'
import { fitProfile } from '../analysis/profile/fit-profile.ts'
import { AXES } from '../executor/lab-imager.ts'
import { ChannelName } from '../executor/named-inputs.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { FrameTags } from '../store/frame-table.ts'
import type { GrantTerm } from '../store/records.ts'
import { callsLike } from '../tasks/grant-terms.ts'
import type { RunContext } from '../tasks/run-context.ts'
import { FieldInput, LineInput } from './field-input.ts'

const Channel = ChannelName.optional().describe('By default the first')
const Imager = z.string().meta(form({ names: 'imager', label: 'Imager', about: '' }))

export const SharpnessMeasure = z.strictObject({
  sharpness: Imager.describe('An imager'),
  field: FieldInput.optional(),
  channel: Channel,
})

export const WidthMeasure = z.strictObject({
  width: Imager.describe('An imager that scans a line across a peak, a dip or an edge'),
  line: LineInput.optional().describe('As for line_scan'),
  channel: Channel,
})

export type ImageMeasure = z.infer<typeof SharpnessMeasure> | z.infer<typeof WidthMeasure>

export type MeasureTerms = {
  readonly folder: string
  /** Undefined for no cap. */
  readonly times: number | undefined
  /** How many counts in doubt to take again unasked. */
  readonly retakes?: number
  readonly countTime?: number
  /** The ranges of the parameters that the workflow moves. A stage carries the exposure along. */
  readonly swept?: Readonly<Record<string, Range>>
}

/** The call that a measure makes. */
export function exposureOf(measure: ImageMeasure) {
  const [imager, verb, input = {}] =
    'sharpness' in measure
      ? [measure.sharpness, 'acquire_image', measure.field]
      : [measure.width, 'line_scan', measure.line]
  return { imager, tool: `${imager}.${verb}`, input }
}

export function centredOn(measure: ImageMeasure, centre: Point): ImageMeasure {
  if ('sharpness' in measure) return { ...measure, field: { ...measure.field, ...centre } }
  return { ...measure, line: { ...measure.line, ...centre } }
}

/** Planning the exposures at the two far corners of the sweep checks the edges of all of them. */
export async function grantToExpose(
  lab: Toolbox,
  measure: ImageMeasure,
  { folder, times, swept = {} }: MeasureTerms,
): Promise<GrantTerm> {
  const { imager, tool, input } = exposureOf(measure)
  const { axes } = lab.imager(imager)
  const [lowest, highest] = [{ ...input }, { ...input }]
  const ranges: Record<string, Range> = {}

  for (const axis of AXES) {
    const id = axes?.[axis].id
    const range = id && swept[id]
    if (!range) continue
    if (input[axis] !== undefined) {
      throw new InputError(`The measure's ${axis} would undo each move of ${id}. Leave it out.`)
    }

    lowest[axis] = range[0]
    highest[axis] = range[1]
    ranges[id] = range
  }

  await lab.plan(tool, highest, folder)
  const term = await callsLike(lab, { tool, input: lowest, folder }, { times })
  return { ...term, ranges: { ...term.ranges, ...ranges } }
}

export function quantityOfExposure(lab: Toolbox, measure: ImageMeasure) {
  if ('sharpness' in measure) return { name: 'sharpness', unit: '' }
  return { name: 'width', unit: lab.imager(measure.width).driver.unit }
}

export async function expose(run: RunContext, measure: ImageMeasure, tags: FrameTags) {
  const { tool, input } = exposureOf(measure)
  const { frames, result } = await run.call(tool, input, tags)
  const frame = Number(frames[0])

  const value = await run.analyse(async (load) => {
    const loaded = await load(frame, measure.channel)
    if ('sharpness' in measure) return sharpnessOf(loaded)
    return widthOf(loaded, Number(valueAt(result, 'line.step')))
  })

  const flaw = 'sharpness' in measure ? 'The image was blank.' : 'The line crossed no feature.'
  return { value, frame, ...(value === null ? { flaw } : {}) }
}

async function widthOf({ channels, geometry }: Frame, askedStep: number): Promise<number | null> {
  const step = geometry ? pixelSizeOf(geometry).x : askedStep
  const values = Array.from(channels[0]?.pixels ?? [])
  const positions = values.map((_, index) => index * step)
  return (await fitProfile(positions, values)).width
}
