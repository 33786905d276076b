/** A run may be approved hours before it begins, and the lab may have moved on by then. */
import type { Range } from '../../../instruments/contract.ts'
import { type Allowed, isRange } from '../../executor/grants.ts'
import { agrees, type LabParameter } from '../../executor/lab-parameter.ts'
import { isWithin } from '../../executor/limits.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import type { GrantTerm, Question } from '../../store/records.ts'
import { instrumentsIn } from '../grant-terms.ts'
import { redefined } from './redefined.ts'
import type { Tenant } from './tenant.ts'

/** The share of a range by which it may shift, so that a little drift doesn't hold a night's queue. */
const SLACK = 0.1

/**
 * Sets aside a question or an approval that no longer describes the run, whose terms are now
 * `stated`. Returns the reasons, for the next card.
 */
export function withdrawIfStale(run: Tenant, question: Question, stated: readonly GrantTerm[]) {
  const { store, toolbox, lab } = run.services
  if (question.body.kind !== 'grant' || question.answer?.kind === 'deny') return []

  const changed = redefined(run, instrumentsIn(toolbox, stated))
  const reasons = [
    ...changed.map((name) => `the lab file has changed ${name}`),
    ...displaced(toolbox, question.body.terms, stated).map((id) => `${id} has moved`),
  ]
  if (reasons.length === 0) return []

  store.commit(() => {
    if (question.status === 'open') store.questions.withdraw(question.id)
    else store.questions.spend(question.id)

    // It has sent nothing yet, so it is recorded as made in this lab, which may have become real.
    store.runs.update(run.id, { lab: lab.id, lastLab: lab.id, simulated: lab.simulated })
  })
  return [`Asked again, because ${reasons.join(' and ')}.`]
}

/** The axes along which exposures would now be centred away from where the card showed them. */
export function displaced(lab: Toolbox, shown: readonly GrantTerm[], stated: readonly GrantTerm[]) {
  const exposures = stated.filter(({ tool }) => lab.tool(tool).kind !== 'set')

  const ids = exposures.flatMap(({ tool, ranges, follows, offsets = {} }) => {
    return Object.entries(ranges).flatMap(([id, range]) => {
      if (follows?.includes(id) || id in offsets || !isRange(range)) return []

      const earlier = shown.map((term) => (term.tool === tool ? term.ranges[id] : undefined))
      const wasShown = earlier.some((was) => was && isAbout(lab.parameter(id), was, range))
      return wasShown || !Number.isFinite(middleOf(range)) ? [] : [id]
    })
  })
  return [...new Set(ids)]
}

function isAbout(parameter: LabParameter, was: Allowed, now: Range): boolean {
  if (!isRange(was)) return false

  const isNarrowed = isWithin(now[0], was) && isWithin(now[1], was)
  const isNear = Math.abs(middleOf(now) - middleOf(was)) <= SLACK * (was[1] - was[0])
  return isNarrowed || isNear || agrees(parameter, middleOf(was), middleOf(now))
}

function middleOf([low, high]: Range): number {
  return (low + high) / 2
}
