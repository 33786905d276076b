import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import { formatNumber, formatValue } from '../../../common/frames/units.ts'
import { clamp } from '../../../common/numbers.ts'
import { firstPass, planPass, reconstruct, type Visit } from '../../analysis/adaptive/adapt.ts'
import { findNotches } from '../../analysis/adaptive/notches.ts'
import { AxisName } from '../../executor/named-inputs.ts'
import { CountTime } from '../../executor/tools/count.ts'
import type { Measurement } from '../../store/records.ts'
import { sets } from '../../tasks/grant-terms.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import { defineWorkflow, done, next } from '../../tasks/workflow.ts'
import { RangeInput } from '../field-input.ts'
import { choicesOf, grantToMeasure, Measure } from '../measure.ts'
import { FRAMES_BY_POINT, markDropouts, takeSignal } from '../point.ts'
import { Derive, signalOf } from '../signals/signals.ts'
import { exposuresOf, goBack, grantToAimBack } from '../way-back.ts'

const SERIES = 'spectrum'

/** As a share of the range. */
const SAME_PLACE = 1e-9

const Input = z.strictObject({
  parameter: AxisName.describe('As instrument.name'),
  range: RangeInput.describe("[low, high], in the parameter's unit"),
  measure: Measure,
  derive: Derive,
  countTime: CountTime,
  budget: z
    .int()
    .min(2)
    .max(1000)
    .meta(form({ start: 40 }))
    .describe('The most points to measure'),
  returnToStart: z.boolean().default(false).describe('Go back when the scan has finished'),
})

const State = z.object({
  taken: z.int(),
  /** The targets that are left of this pass, in order. */
  pass: z.array(z.number()),
  largestMiss: z.number(),
})

type State = z.infer<typeof State>
type AdaptiveRun = RunContext<z.infer<typeof Input>>

export const adaptiveScan = defineWorkflow({
  name: 'adaptive-scan',
  description:
    'Measures a spectrum or any other curve of one parameter, spending a budget of points where ' +
    'it bends most. Returns the points and a smooth curve through them.',
  version: 1,
  input: Input,
  state: State,

  title: ({ parameter, range: [low, high], budget }) =>
    `Adaptive scan of ${parameter} ${formatNumber(low)} → ${formatNumber(high)} (${budget} points)`,

  async grant(input, lab, folder) {
    const { parameter, range, measure, countTime, budget, returnToStart: returns } = input
    if (choicesOf(lab, measure)) throw new InputError(`${measure} is a choice, not a number.`)

    const { measures } = signalOf(lab, input)
    return [
      sets(lab.parameter(parameter), range, { times: budget + Number(returns), returns }),
      ...(await grantToMeasure(lab, measures, { folder, times: budget, countTime })),
      ...(returns ? grantToAimBack(lab, exposuresOf([measure])) : []),
    ]
  },

  start: () => ({ taken: 0, pass: [], largestMiss: 0 }),

  presentation: (input, lab) => ({
    units: {
      x: lab.parameter(input.parameter),
      y: { unit: signalOf(lab, input).unit, tolerance: 0 },
    },
    fit: { kind: 'curve' },
    frames: FRAMES_BY_POINT,
  }),

  async step(state, run) {
    const [target, ...pass] = state.pass.length > 0 ? state.pass : await nextPass(state, run)
    if (target === undefined) return finish(state, run)

    const { value, label } = await measureAt(run, target, state.taken)
    const taken = state.taken + 1
    const largestMiss = Math.max(state.largestMiss, Math.abs(value - target))
    const progress = taken / run.input.budget
    return next({ taken, pass, largestMiss }, { label, progress, pace: 'may-end-early' })
  },
})

/** A pass is one sweep, which begins at whichever of its ends is nearer. */
async function nextPass(state: State, run: AdaptiveRun): Promise<number[]> {
  const { parameter, range, budget } = run.input
  if (state.taken === budget) return []

  const targets = state.taken === 0 ? firstPass(range, budget) : await laterPass(state, run)
  const here = Number(await run.position(parameter))
  const middle = (Math.min(...targets) + Math.max(...targets)) / 2
  return targets.toSorted((a, b) => (here > middle ? b - a : a - b))
}

/** One point of each notch is taken again, unless the beam may still be away. */
async function laterPass(state: State, run: AdaptiveRun): Promise<number[]> {
  const { range, budget } = run.input
  const { taken, largestMiss } = state
  const { visits, suspects } = reviewVisits(state, run)

  const again = suspects
    .filter((notch) => !notch.includes(taken - 1))
    .map(([first = 0]) => clamp(visits[first]?.x ?? 0, ...range))
  const fresh = await run.analyse(() => planPass({ range, budget, visits, largestMiss }))
  return [...again, ...fresh].slice(0, budget - taken)
}

async function measureAt(run: AdaptiveRun, target: number, point: number) {
  const { id, unit } = run.lab.parameter(run.input.parameter)
  const value = Number(await run.set(id, target))
  const options = { point, countTime: run.input.countTime }
  const { flaw, frame, beside = [], ...measured } = await takeSignal(run, run.input, options)

  run.record({
    series: SERIES,
    position: [{ name: id, unit, value }],
    values: [measured, ...beside],
    frame: frame ?? null,
    mark: flaw ?? null,
  })
  return { value, label: `${id} ${formatValue(value, unit)}` }
}

async function finish(state: State, run: AdaptiveRun) {
  const { parameter, measure, returnToStart } = run.input
  const { visits, dropouts, suspects } = reviewVisits(state, run)
  const spectrum = await run.analyse(() => reconstruct(visits))
  markDropouts(run, SERIES, dropouts, suspects.flat())

  if (returnToStart) await goBack(run, [parameter], exposuresOf([measure]))
  return done<never>({ ...spectrum, evaluations: state.taken })
}

/** The visits, with no value for those that may have been taken with the beam away. */
function reviewVisits({ largestMiss }: State, run: AdaptiveRun) {
  const [low, high] = run.input.range
  const all = visitsOf(run)
  const notches = findNotches(all, Math.max(2 * largestMiss, (high - low) * SAME_PLACE))

  const doubted = new Set([...notches.dropouts, ...notches.suspects.flat()])
  const visits = all.map(({ x, y }, index) => ({ x, y: doubted.has(index) ? null : y }))
  return { ...notches, visits }
}

/** Throws if there is nothing to go on, so that no more of the budget is spent. */
function visitsOf(run: AdaptiveRun): Visit[] {
  const measurements = run.measurements(SERIES)
  const visits = measurements.map(toVisit)

  if (visits.some(({ y }) => y !== null)) return visits
  throw new Error(`None of ${visits.length} points gave a good reading. ${measurements[0]?.mark}`)
}

export function toVisit({ position, values, mark }: Measurement): Visit {
  const value = values[0]?.value
  return { x: Number(position[0]?.value), y: typeof value === 'number' && !mark ? value : null }
}
