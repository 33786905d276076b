/** A measure: a parameter to read, a number in a tool's result, or one that an exposure gives. */
import { z } from 'zod'
import { InputError } from '../../common/errors.ts'
import { form } from '../../common/form-hints.ts'
import { valueAt } from '../../common/json.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { GrantTerm, Quantity } from '../store/records.ts'
import { callsLike, reads } from '../tasks/grant-terms.ts'
import type { RunContext } from '../tasks/run-context.ts'
import {
  expose,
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

type ToolMeasure = z.infer<typeof ToolMeasure>

export const Measure = z.union(
  [
    z
      .string()
      .meta(form({ names: 'reading', label: "A parameter's reading" }))
      .describe('A parameter, as instrument.name'),
    ToolMeasure.meta(form({ label: "A number in a tool's result" })),
    SharpnessMeasure.meta(form({ label: "An image's sharpness" })),
    WidthMeasure.meta(form({ label: "A feature's width on a line" })),
  ],
  {
    error:
      'expected a parameter, { tool, input, path }, { sharpness, field, channel } or ' +
      '{ width, line, channel }',
  },
)

export type Measure = z.infer<typeof Measure>

/** `flaw` says why the value is not to be trusted. `frame` is the exposure that it came from. */
export type Measured = Quantity & { readonly flaw?: string; readonly frame?: number }

export function isImageMeasure(measure: Measure): measure is ImageMeasure {
  return typeof measure !== 'string' && !('tool' in measure)
}

export async function grantToMeasure(
  lab: Toolbox,
  measure: Measure,
  terms: MeasureTerms,
): Promise<GrantTerm> {
  if (typeof measure === 'string') return reads(lab.parameter(measure))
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
  if (typeof measure === 'string') return { name: measure, unit: lab.parameter(measure).unit }
  if (isImageMeasure(measure)) return quantityOfExposure(lab, measure)
  return { name: measure.path ? `${measure.tool}.${measure.path}` : measure.tool, unit: '' }
}

export async function takeMeasure(run: RunContext, measure: Measure): Promise<Measured> {
  const quantity = quantityOf(run.lab, measure)
  if (typeof measure === 'string') return { ...quantity, ...(await readParameter(run, measure)) }
  if (isImageMeasure(measure)) return { ...quantity, ...(await expose(run, measure)) }
  return { ...quantity, ...(await callTool(run, measure, quantity.name)) }
}

async function readParameter(run: RunContext, id: string) {
  const { instrument, name } = run.lab.parameter(id)
  const { result } = await run.call(`${instrument}.read`, { parameters: [name] })
  const value = valueAt(result, name)
  const quality = valueAt(result, `quality.${name}`)

  if (typeof value !== 'number' && typeof value !== 'string') {
    return { value: null, flaw: `${id} was not a finite number.` }
  }
  return { value, ...(quality ? { flaw: `${id} was ${quality}.` } : {}) }
}

async function callTool(run: RunContext, { tool, input, path }: ToolMeasure, name: string) {
  const { result } = await run.call(tool, input, { needsResult: true })
  const value = valueAt(result, path)

  if (typeof value === 'number') return { value }
  if (value === null) return { value, flaw: `${name} was not a finite number.` }
  throw new Error(`The result of ${tool} has no number at "${path}".`)
}
