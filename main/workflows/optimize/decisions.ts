/** What the model makes of the evaluations so far, in the parameters' own units. */
import { z } from 'zod'
import { recommendOffThread, suggestOffThread } from '../../analysis/optimisation/suggest.ts'
import type { Tuning } from '../../analysis/optimisation/surrogate.ts'
import { type Evaluation, observationsOf, type reviewed, upward } from './evaluations.ts'
import {
  fromShare,
  type Knob,
  nearestInRange,
  type OptimizeRun,
  settingOf,
  toShare,
  withinReach,
} from './knobs.ts'

export const Verdict = z.object({
  outcome: z.enum(['converged', 'budget-spent', 'flat', 'no-reading', 'signal-lost']),
  best: z.record(z.string(), z.number()).nullable(),
  value: z.number().nullable(),
  estimate: z.number().nullable(),
  uncertainty: z.number().nullable(),
  evaluations: z.int(),
})

export type Verdict = z.infer<typeof Verdict>

export type SoFar = {
  readonly knobs: readonly Knob[]
  readonly evaluations: readonly Evaluation[]
  readonly review: ReturnType<typeof reviewed>
  readonly tuning: Tuning | null
}

/** The first point is where the instrument is. */
export async function chooseNext(run: OptimizeRun, { knobs, evaluations, review, tuning }: SoFar) {
  const again = evaluations[review.retake ?? -1]?.setting
  if (again) return { setting: withinReach(knobs, again), model: null }
  if (review.trusted.length === 0) return { setting: nearestInRange(knobs), model: null }

  const { budget, seed, minGain } = run.input
  const observations = observationsOf(run, knobs, review.trusted)
  const reach = knobs.map((knob) => {
    return [toShare(knob, knob.reach[0]), toShare(knob, knob.reach[1])] as const
  })

  const search = { observations, reach, budget, seed, minGain, tuning }
  const { at, model } = await run.analyse(() => suggestOffThread(search))
  return { setting: settingOf(knobs, (knob, axis) => fromShare(knob, Number(at[axis]))), model }
}

/** Of readings that are all the same, the first is taken. */
export async function chooseBest(run: OptimizeRun, soFar: SoFar): Promise<Verdict> {
  const { knobs, evaluations, review, tuning } = soFar
  const { trusted, awayFor } = review
  const observations = observationsOf(run, knobs, trusted)
  const choice = await run.analyse(() => recommendOffThread(observations, tuning))
  const best = choice ? trusted[choice.index] : trusted.find(({ value }) => value !== null)

  const whenSpent = awayFor > 0 ? 'signal-lost' : 'budget-spent'
  const withChoice = evaluations.length < run.input.budget ? 'converged' : whenSpent
  const withoutChoice = best ? 'flat' : 'no-reading'
  return {
    outcome: choice || awayFor > 0 ? withChoice : withoutChoice,
    best: best?.setting ?? null,
    value: best?.value ?? null,
    estimate: choice && upward(run, choice.mean),
    uncertainty: choice?.deviation ?? null,
    evaluations: evaluations.length,
  }
}
