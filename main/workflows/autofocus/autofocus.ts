import { formatNumber, formatValue } from '../../../common/frames/units.ts'
import { clamp } from '../../../common/numbers.ts'
import { NO_SHIFT } from '../../analysis/focus/image-shift.ts'
import { checkForLag } from '../../analysis/focus/lag.ts'
import type { Focus, Plan } from '../../analysis/focus/plan.ts'
import { unitOfPlaces } from '../../executor/lab-imager.ts'
import { defineWorkflow, done, next } from '../../tasks/workflow.ts'
import { FRAMES_TO_MEASURE_LAG, lagReport } from '../camera-lag.ts'
import { aimField } from './aim-field.ts'
import { approach } from './approach.ts'
import { autofocusGrant } from './autofocus-grant.ts'
import { AutofocusInput } from './autofocus-input.ts'
import { turnToContrast } from './by-contrast.ts'
import { type FocusRun, FocusState } from './focus-state.ts'
import { centreAt, centreOn, homeOf, wellAimedLooks } from './follow-image.ts'
import { historyOf, holdAt, LAGS, lookAt, METHODS } from './looks.ts'

/** A search that has gone on for this many looks may have been misled by a camera that lags. */
const LONG_SEARCH = 12

const USUAL_ACQUISITIONS = 7

/** The finest move, as a share of the range. */
const RESOLUTION = 1e-4

const AT_EDGE =
  'The image is best at an end of the range, so the focus may lie beyond it. Widen the range.'
const NO_FOCUS =
  'Nothing changed as a focus would. Check the light and the field, or widen the range.'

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
    camera: { isMosaic: false },
  }),

  presentation({ parameter, imager }, lab) {
    const place = unitOfPlaces(lab.imager(imager))
    return {
      units: { value: lab.parameter(parameter), x: place, y: place },
      summary: `Left ${parameter} at {value} ({outcome})`,
      frames: { role: 'aid' },
    }
  },

  async step(state, run) {
    const plan = planFrom(state, run)
    const left = run.input.budget - state.acquisitions
    const wanted = left > (state.lag ?? 0) ? plan.next : undefined

    const isDue = wanted === undefined || state.looks.length === LONG_SEARCH
    const turned = isDue && (await turnToContrast(run, state))
    if (turned) return next(turned, { label: 'The sample is transparent: seeking least contrast' })

    const check = lagCheckFor(state, wanted === undefined || state.looks.length >= LONG_SEARCH)
    if (check?.kind === 'hold' && left >= FRAMES_TO_MEASURE_LAG) {
      return goOn(run, await holdAt(run, state, check.at))
    }

    const at = check?.kind === 'revisit' && left > 0 ? check.at : wanted
    if (at !== undefined) return goOn(run, await lookAt(run, state, at))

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

function lagCheckFor(state: FocusState, isEnding: boolean) {
  return state.lag === undefined ? checkForLag(historyOf(state), LAGS, isEnding) : undefined
}

async function goOn(run: FocusRun, state: FocusState) {
  const { id, unit } = run.lab.parameter(run.input.parameter)
  const { acquisitions, looks } = state
  const label = `${id} ${formatValue(Number(looks.at(-1)?.at), unit)}`
  const progress =
    acquisitions / Math.min(run.input.budget, Math.max(USUAL_ACQUISITIONS, acquisitions + 2))

  return next(await aimField(run, state), { label, progress })
}

async function finish(run: FocusRun, state: FocusState, { outcome, at, isConfirmed }: Focus) {
  const { method, acquisitions } = state
  const note = (await doubtOf(run, state)) ?? (isConfirmed ? undefined : whyUnsure(run, state))

  const value = await approach(run, at, state.looks.at(-1)?.at)
  const centre = centreAt(run, { ...state, aims: [] }, at)
  await centreOn(run, centre)

  const result = { outcome, value, acquisitions, confirmed: !note, method, ...centre }
  const edge = outcome === 'at-edge' ? AT_EDGE : undefined
  return done<never>({ ...result, ...(note && { note }), ...warningsOf(run, state, edge) })
}

async function doubtOf(run: FocusRun, state: FocusState): Promise<string | undefined> {
  const doubt = await METHODS[state.method].doubt?.(run, state)
  if (doubt || !lagCheckFor(state, true)) return doubt
  return 'The camera may be handing back earlier exposures, and the budget ran out before that was certain.'
}

function whyUnsure(run: FocusRun, { acquisitions, lag = 0 }: FocusState): string {
  return acquisitions + lag < run.input.budget
    ? 'The sample is too faint or too smooth to be sure of. Expose for longer, or choose finer detail.'
    : 'The budget ran out before the focus was certain.'
}

async function giveUp(run: FocusRun, state: FocusState) {
  const { method, acquisitions } = state
  const { parameter } = run.input
  const note = await doubtOf(run, state)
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
    ...(note && { note }),
    ...warningsOf(run, state, NO_FOCUS),
  })
}

function warningsOf(run: FocusRun, { lag }: FocusState, own: string | undefined) {
  const late = lagReport(run.input.imager, lag)
  const warning = [own, late?.warning].filter(Boolean).join(' ')
  return { ...late, ...(warning && { warning }) }
}
