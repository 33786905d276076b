import { formatNumber, formatValue } from '../../../common/frames/units.ts'
import { clamp } from '../../../common/numbers.ts'
import { NO_SHIFT } from '../../analysis/focus/image-shift.ts'
import type { Focus, Plan } from '../../analysis/focus/plan.ts'
import { unitOfPlaces } from '../../executor/lab-imager.ts'
import { defineWorkflow, done, next } from '../../tasks/workflow.ts'
import { aimField } from './aim-field.ts'
import { approach } from './approach.ts'
import { acquisitionOf, autofocusGrant } from './autofocus-grant.ts'
import { AutofocusInput } from './autofocus-input.ts'
import { byContrast, turnToContrast } from './by-contrast.ts'
import { byLineWidth } from './by-line-width.ts'
import { bySharpness } from './by-sharpness.ts'
import { type FocusRun, FocusState } from './focus-state.ts'
import { centreAt, centreOn, homeOf, learnImageShift, wellAimedLooks } from './follow-image.ts'

const METHODS = { sharpness: bySharpness, 'min-contrast': byContrast, 'line-width': byLineWidth }

const USUAL_ACQUISITIONS = 7

/** The finest move, as a share of the range. */
const RESOLUTION = 1e-4

export const autofocus = defineWorkflow({
  name: 'autofocus',
  description:
    'Finds the best focus within a range, from a few images or line scans, and goes there. ' +
    'If it finds none, it goes back to where it began.',
  version: 1,
  input: AutofocusInput,
  state: FocusState,
  title: ({ parameter, range: [low, high] }) =>
    `Focus ${parameter} within ${formatNumber(low)} to ${formatNumber(high)}`,
  grant: autofocusGrant,
  start: ({ method = 'sharpness' }) => ({
    method,
    acquisitions: 0,
    looks: [],
    aims: [],
    imageShift: NO_SHIFT,
  }),

  presentation({ parameter, imager }, lab) {
    const place = unitOfPlaces(lab.imager(imager))
    return {
      units: { value: lab.parameter(parameter), x: place, y: place },
      summary: `Left ${parameter} at {value} ({outcome})`,
    }
  },

  async step(state, run) {
    const plan = planFrom(state, run)
    if (plan.next !== undefined && state.acquisitions < run.input.budget) {
      return lookAt(run, state, plan.next)
    }

    const turned = await turnToContrast(run, state)
    if (turned) return next(turned, { label: 'The sample is transparent: seeking least contrast' })

    return plan.focus ? finish(run, state, plan.focus) : giveUp(run, state)
  },
})

/** It looks first where it is, which is often near the focus, and shows the field that was meant. */
function planFrom(state: FocusState, run: FocusRun): Plan {
  const { parameter, range } = run.input
  const [low, high] = range
  const origin = Number(run.origin(parameter))
  if (state.looks.length === 0) return { next: clamp(origin, low, high) }

  const resolution = RESOLUTION * (high - low)
  return METHODS[state.method].plan(wellAimedLooks(run, state), { range, resolution })
}

async function lookAt(run: FocusRun, state: FocusState, at: number) {
  const { id: name, unit } = run.lab.parameter(run.input.parameter)
  const value = await approach(run, at, state.looks.at(-1)?.at)

  const { tool, view } = acquisitionOf(run.input, run.lab.imager(run.input.imager))
  const { frames } = await run.call(tool, { ...view, ...centreAt(run, state, at) })
  const frame = Number(frames[0])

  const { looks, plotted } = await METHODS[state.method].judge(run, state.looks, { at, frame })

  // Contrast and sharpness don't share a scale.
  const series = state.method === (run.input.method ?? 'sharpness') ? 'autofocus' : 'contrast'
  run.record({ series, position: [{ name, unit, value }], values: [plotted], frame })

  const imageShift = learnImageShift(run, looks, state.imageShift)
  const acquisitions = state.acquisitions + 1
  const progress =
    acquisitions / Math.min(run.input.budget, Math.max(USUAL_ACQUISITIONS, acquisitions + 2))

  const aimed = await aimField(run, { ...state, acquisitions, looks, imageShift })
  return next(aimed, { label: `${name} ${formatValue(value, unit)}`, progress })
}

async function finish(run: FocusRun, state: FocusState, { outcome, at, isConfirmed }: Focus) {
  const { method, acquisitions } = state
  const doubt = await METHODS[method].doubt?.(run, state)
  const note = doubt ?? (isConfirmed ? undefined : whyUnsure(run, state))

  const value = await approach(run, at, state.looks.at(-1)?.at)
  const centre = centreAt(run, { ...state, aims: [] }, at)
  await centreOn(run, centre)

  const result = { outcome, value, acquisitions, confirmed: !note, method, ...centre }
  return done<never>(note ? { ...result, note } : result)
}

function whyUnsure(run: FocusRun, { acquisitions }: FocusState): string {
  return acquisitions < run.input.budget
    ? 'The sample is too faint or too smooth to be sure of. Expose for longer, or choose finer detail.'
    : 'The budget ran out before the focus was certain.'
}

async function giveUp(run: FocusRun, { method, acquisitions }: FocusState) {
  const { parameter } = run.input
  const value = await run.set(parameter, run.origin(parameter))
  const centre = homeOf(run)
  await centreOn(run, centre)

  return done<never>({
    outcome: 'no-focus',
    value,
    acquisitions,
    confirmed: false,
    method,
    ...centre,
  })
}
