import { z } from 'zod'
import { formatValue } from '../../../common/frames/units.ts'
import { unitOfPlaces } from '../../executor/lab-imager.ts'
import { defineWorkflow, done, next } from '../../tasks/workflow.ts'
import { FRAMES_BY_POINT, markDropouts, type Signal, takeSignal } from '../point.ts'
import { signalOf } from '../signals/signals.ts'
import { chooseBest, chooseNext, type SoFar, Verdict } from './decisions.ts'
import { evaluationsOf, recordEvaluation, reviewed, SERIES } from './evaluations.ts'
import { Feature, findAgain, measureFollowing, takeReference } from './following.ts'
import {
  canReach,
  type Knob,
  knobsOf,
  moveToward,
  nearestInRange,
  type OptimizeRun,
  type Setting,
  settingOf,
} from './knobs.ts'
import { optimizeGrant } from './optimize-grant.ts'
import { OptimizeInput } from './optimize-input.ts'

/** So many readings without a signal are taken one after the other. */
const BRIEF_DROPOUT = 3
const LONGEST_WAIT_MS = 300_000

const State = z.object({
  tuning: z.object({ warp: z.int(), logs: z.array(z.number()) }).nullable(),
  /** For how many points in a row there has been too little to gain. */
  stalled: z.int(),
  feature: Feature.nullable(),
  /** Set once the search is over, for the way to the best point. */
  verdict: Verdict.nullable(),
})

type State = z.infer<typeof State>

export const optimize = defineWorkflow({
  name: 'optimize',
  description:
    'Tunes one to eight parameters for the lowest or highest measure by Bayesian optimisation, ' +
    'and ends at the best point.',
  version: 1,
  input: OptimizeInput,
  state: State,
  title: ({ parameters }) => `Optimize ${Object.keys(parameters).join(', ')}`,
  grant: optimizeGrant,
  start: () => ({ tuning: null, stalled: 0, feature: null, verdict: null }),

  presentation(input, lab) {
    const { parameters, goal, track } = input
    const { name, unit } = signalOf(lab, input)
    const tracked = track && { tracked: unitOfPlaces(lab.imager(track.imager)) }
    return {
      units: { value: unit, estimate: unit, uncertainty: unit, ...tracked },
      summary: `${name} read {value} at the best of {evaluations} points`,
      fit: { kind: 'surface', goal, ranges: parameters },
      frames: FRAMES_BY_POINT,
    }
  },

  async step(state, run) {
    const { track, budget } = run.input
    const knobs = await knobsOf(run)
    const start = settingOf(knobs, ({ id }) => Number(run.origin(id)))

    if (track && !state.feature) {
      const feature = await takeReference(run, track)
      return next({ ...state, feature }, { label: 'Took the reference', progress: 0 })
    }

    if (state.verdict) {
      const end = state.verdict.best ?? start
      const feature = await travel(state, run, knobs, end)
      if (canReach(knobs, end)) return done({ ...state.verdict, start, ...whereIs(feature) })
      return next({ ...state, feature }, { label: 'On the way to the end point', progress: 1 })
    }

    const evaluations = evaluationsOf(run)
    const review = reviewed(run, knobs, evaluations)
    const soFar = { knobs, evaluations, review, tuning: state.tuning }
    const progress = evaluations.length / budget
    const isOver = state.stalled >= patienceFor(knobs) && review.retake === undefined

    if (progress === 1 || isOver) {
      const verdict = await chooseBest(run, soFar)
      markDropouts(run, SERIES, [...review.dropouts], [review.suspect ?? []].flat(), review.spikes)
      return next({ ...state, verdict }, { label: 'Chose the end point', progress: 1 })
    }

    if (!canReach(knobs, nearestInRange(knobs))) {
      const feature = await travel(state, run, knobs, nearestInRange(knobs))
      return next({ ...state, feature }, { label: 'On the way into the ranges', progress })
    }
    await waitForSignal(run, review.awayFor)
    return evaluateNext(state, run, soFar)
  },
})

async function evaluateNext(state: State, run: OptimizeRun, soFar: SoFar) {
  const { setting, model } = await chooseNext(run, soFar)
  const feature = await travel(state, run, soFar.knobs, setting)
  const measured = await measureAt(run, feature, soFar.evaluations.length)
  recordEvaluation(run, soFar.review.trusted, { setting, measured, prediction: model?.prediction })

  const count = soFar.evaluations.length + 1
  const reading = measured.flaw ? 'no reading' : formatValue(measured.value ?? '', measured.unit)
  const progress = count / run.input.budget
  const note = { label: `Point ${count}: ${reading}`, progress, pace: 'may-end-early' } as const

  const stalled = model?.isNegligible ? state.stalled + 1 : 0
  return next({ ...state, tuning: model?.tuning ?? state.tuning, stalled, feature }, note)
}

/** Each look at a signal that is away costs an evaluation, so they come ever further apart. */
async function waitForSignal(run: OptimizeRun, awayFor: number): Promise<void> {
  if (awayFor <= BRIEF_DROPOUT) return

  const ms = Math.min(1000 * 2 ** (awayFor - BRIEF_DROPOUT - 1), LONGEST_WAIT_MS)
  await run.sleepUntil((await run.now()) + ms, ms)
}

/** One move toward a setting. Returns the tracked feature, if there is one, as it is afterwards. */
async function travel({ feature }: State, run: OptimizeRun, knobs: readonly Knob[], to: Setting) {
  const hasMoved = await moveToward(run, knobs, to)
  return hasMoved ? findAgain(run, feature) : feature
}

/** With the feature lost, a reading would be of something else. */
async function measureAt(
  run: OptimizeRun,
  feature: Feature | null,
  point: number,
): Promise<Signal> {
  const options = { point, countTime: run.input.countTime }
  const asked = { ...run.input, measure: measureFollowing(run, feature) }
  if (!feature?.lost) return takeSignal(run, asked, options)

  const { name, unit } = signalOf(run.lab, asked)
  return { name, unit, value: null, flaw: feature.lost }
}

/** A model can be sure and wrong, so it gets this many points in which to be surprised. */
function patienceFor(knobs: readonly Knob[]): number {
  return 2 * knobs.length + 3
}

function whereIs(feature: Feature | null) {
  return feature && { tracked: feature.lost ? null : feature.at }
}
