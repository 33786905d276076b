import type { JsonObject } from '../../common/json.ts'
import type { InstrumentDescription, LabDescription } from '../../main/lab/description.ts'
import { quantity } from '../ui/wording.ts'

export type Suggestion = {
  readonly id: 'acquire' | 'zoom' | 'focus' | 'autofocus' | 'line' | 'find'
  readonly title: string
  readonly detail: string
  readonly input: JsonObject
} & ({ readonly tool: string } | { readonly workflow: string })

/** The simulator's best focus lies well within this distance of zero. */
const SWEEP_REACH = 10

/** Things to try. Their numbers are guesses, so they are offered only where nothing is real. */
export function suggestionsFor(lab: LabDescription): Suggestion[] {
  const scope = lab.instruments.find(({ imager }) => imager)
  if (!scope || !lab.instruments.every(({ simulated }) => simulated)) return []

  return [...acquisitions(scope), ...scans(scope), ...searches(scope, lab)].filter((suggestion) =>
    'tool' in suggestion
      ? lab.tools.some(({ name }) => name === suggestion.tool)
      : lab.workflows.some(({ name }) => name === suggestion.workflow),
  )
}

function acquisitions({ name, imager }: InstrumentDescription): Suggestion[] {
  if (!imager) return []
  const { width, height, step } = imager.defaultField
  const size = imager.isSizeGuessed ? 'The whole field' : `${quantity(width, imager.unit)} wide`

  const whole: Suggestion = {
    id: 'acquire',
    title: 'Take an image',
    detail: `${size}, where the stage is now`,
    tool: `${name}.acquire_image`,
    input: {},
  }
  if (imager.isCamera) return [whole]

  return [
    whole,
    {
      id: 'zoom',
      title: 'Look closer',
      detail: `The middle ${quantity(width / 4, imager.unit)}, with finer pixels`,
      tool: `${name}.acquire_image`,
      input: { width: width / 4, height: height / 4, step: step / 4 },
    },
    {
      id: 'line',
      title: 'Scan a line',
      detail: 'A profile across the field',
      tool: `${name}.line_scan`,
      input: { length: width, step },
    },
  ]
}

function scans({ name, parameters }: InstrumentDescription): Suggestion[] {
  const focus = parameters.find((parameter) => parameter.name === 'z' && parameter.writable)
  if (focus?.kind !== 'number' || !focus.limits) return []

  const from = Math.max(-SWEEP_REACH, focus.limits[0])
  const to = Math.min(SWEEP_REACH, focus.limits[1])
  if (from >= to) return []

  return [
    {
      id: 'focus',
      title: 'Sweep the focus',
      detail: `z from ${from} to ${quantity(to, focus.unit)}. Try Stop and Resume on it`,
      workflow: 'scan',
      input: {
        axes: [{ parameter: focus.id, from, to, points: 21 }],
        imager: name,
        returnToStart: true,
      },
    },
    {
      id: 'autofocus',
      title: 'Autofocus',
      detail: 'Goes to the best z in that range',
      workflow: 'autofocus',
      input: { imager: name, parameter: focus.id, range: [from, to] },
    },
  ]
}

/** Only the built-in lab is known to have the generated sample, with its cross in a ring. */
function searches({ name }: InstrumentDescription, lab: LabDescription): Suggestion[] {
  if (lab.file !== null) return []

  return [
    {
      id: 'find',
      title: 'Find the landmark',
      detail: 'A cross in a ring, somewhere on the sample',
      workflow: 'roi-search',
      input: {
        imager: name,
        area: { x: [-100, 100], y: [-100, 100] },
        target: { image: 'example:cross-in-ring' },
      },
    },
  ]
}
