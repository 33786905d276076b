/** A measure: a parameter or a detector, a number in a tool's result, or one that an exposure gives. */
import { z } from 'zod'
import { InputError } from '../../common/errors.ts'
import { form } from '../../common/form-hints.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { LabDetector } from '../executor/tools/count.ts'
import type { GrantTerm, Quantity } from '../store/records.ts'
import { callsLike, reads } from '../tasks/grant-terms.ts'
import {
  grantToExpose,
  type ImageMeasure,
  type MeasureTerms,
  quantityOfExposure,
  SharpnessMeasure,
  WidthMeasure,
} from './image-measure.ts'

const ToolMeasure = z.strictObject({
  tool: z.string().meta(form({ names: 'tool' })),
  input: z.record(z.string(), z.json()).default({}),
  path: z.string().default('').describe("A dotted path to a number in the tool's result"),
})

export type ToolMeasure = z.infer<typeof ToolMeasure>

export const Measure = z.union(
  [
    z
      .string()
      .max(1000)
      .meta(form({ names: 'reading', label: "A parameter's reading" }))
      .describe('A parameter or a detector, as instrument.name, or a derived signal'),
    ToolMeasure.meta(form({ label: "A number in a tool's result" })),
    SharpnessMeasure.meta(form({ label: "An image's sharpness" })),
    WidthMeasure.meta(form({ label: "A feature's width on a line" })),
  ],
  {
    error:
      'expected a parameter, a detector, { tool, input, path }, { sharpness, field, channel } or ' +
      '{ width, line, channel }',
  },
)

export type Measure = z.infer<typeof Measure>

/** `flaw` says why the value is not to be trusted. `frame` is the exposure that it came from. */
export type Measured = Quantity & { readonly flaw?: string; readonly frame?: number }

export function isImageMeasure(measure: Measure): measure is ImageMeasure {
  return typeof measure !== 'string' && !('tool' in measure)
}

/** Undefined unless the measure is a detector's name. */
export function detectorOf(lab: Toolbox, measure: Measure): LabDetector | undefined {
  return lab.detectors.find(({ id }) => id === measure)
}

/** Undefined unless the measure is the name of a parameter that is a choice. */
export function choicesOf(lab: Toolbox, measure: Measure): readonly string[] | undefined {
  const { driver } = lab.parameters.find(({ id }) => id === measure) ?? {}
  return driver?.kind === 'choice' ? driver.choices : undefined
}

/** The calls that count these measures' detectors: one for each instrument. */
export function countsOf(lab: Toolbox, measures: readonly Measure[], countTime?: number) {
  const detectors = new Set(measures.flatMap((measure) => detectorOf(lab, measure) ?? []))

  return [...Map.groupBy(detectors, ({ instrument }) => instrument)].map(([instrument, own]) => {
    const isTimed = countTime !== undefined && own.some(({ driver }) => driver.setCountTime)
    const input = { detectors: own.map(({ name }) => name), ...(isTimed && { countTime }) }
    return { instrument, tool: `${instrument}.count`, input }
  })
}

export async function grantToMeasure(
  lab: Toolbox,
  measures: readonly Measure[],
  terms: MeasureTerms,
): Promise<GrantTerm[]> {
  const { folder, times, retakes, countTime } = terms
  const counts = countsOf(lab, measures, countTime)
  const granted: GrantTerm[] = []

  for (const measure of measures) {
    if (!detectorOf(lab, measure)) granted.push(await grantToTake(lab, measure, terms))
  }
  if (countTime !== undefined && !counts.some(({ input }) => input.countTime)) {
    throw new InputError('countTime needs a detector whose count time can be set.')
  }
  for (const { tool, input } of counts) {
    granted.push(await callsLike(lab, { tool, input, folder }, { times, retakes }))
  }
  return granted
}

async function grantToTake(lab: Toolbox, measure: Measure, terms: MeasureTerms) {
  if (typeof measure === 'string') return reads(lab.measurable(measure))
  if (isImageMeasure(measure)) return grantToExpose(lab, measure, terms)

  // Allowing a workflow by its name must not let these through unasked.
  const { kind, effect, isClerical } = lab.tool(measure.tool)
  if (kind === 'set' || (isClerical && effect === 'act')) {
    throw new InputError(`${measure.tool} measures nothing, so it can't be a measure.`)
  }

  const { folder, times } = terms
  return callsLike(lab, { tool: measure.tool, input: measure.input, folder }, { times })
}

export function quantityOf(lab: Toolbox, measure: Measure): Omit<Quantity, 'value'> {
  if (typeof measure === 'string') return { name: measure, unit: lab.measurable(measure).unit }
  if (isImageMeasure(measure)) return quantityOfExposure(lab, measure)
  return { name: measure.path ? `${measure.tool}.${measure.path}` : measure.tool, unit: '' }
}
