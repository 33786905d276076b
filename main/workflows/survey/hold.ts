/** A hardware autofocus, such as a perfect focus system, which is locked afresh at each visit. */
import { InputError } from '../../../common/errors.ts'
import { formatValue } from '../../../common/frames/units.ts'
import { type Range, rangeOf } from '../../../common/numbers.ts'
import { formatRange, isWithin } from '../../executor/limits.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { setsTo } from '../../tasks/grant-terms.ts'
import type { Trouble } from './align.ts'
import { heightsOf, planOf } from './plan.ts'
import { heightParameterOf } from './settings.ts'
import { type Holding, holdingOf, type SurveyInput } from './survey-input.ts'
import type { SurveyRun } from './visit-log.ts'

export function holdTerms(survey: SurveyInput, lab: Toolbox) {
  const hold = holdingOf(survey)
  if (!hold) return []

  const { id, driver } = lab.parameter(hold.status)
  if (driver.kind === 'choice' && !driver.choices.includes(String(hold.locked))) {
    throw new InputError(
      `${id} never reads "${hold.locked}". Give hold.locked as one of ${driver.choices.join(', ')}.`,
    )
  }
  lab.parameter(hold.parameter)
  return [setsTo(lab.parameter(hold.switch), [hold.on, hold.off])]
}

/** Where a lock may put the focus. By default, wherever the planes about it stay within the limits. */
export function lockRangeOf(survey: SurveyInput, lab: Toolbox): Range | undefined {
  const hold = holdingOf(survey)
  if (!hold || hold.range) return hold?.range
  if (hold.parameter !== heightParameterOf(survey, lab)) return undefined

  const { limits, driver } = lab.parameter(hold.parameter)
  if (!limits) {
    throw new InputError(
      `${hold.parameter} has no limits. Give hold a range, [low, high], that holds every site's focus.`,
    )
  }

  const [below, above] = rangeOf([0, ...heightsOf(planOf(survey, 1))])
  const overshoot = driver.kind === 'number' ? (driver.overshoot ?? 0) : 0
  const range = [limits[0] + overshoot - below, limits[1] - above] as const
  if (range[0] <= range[1]) return range
  throw new InputError(`The planes span more than the limits of ${hold.parameter}.`)
}

/** Turns it on, and returns the focus that it has locked at. */
export async function lock(run: SurveyRun, hold: Holding): Promise<number | Trouble> {
  await run.ensure({ [hold.switch]: hold.on })
  const isLocked = await run.reaches(hold.status, hold.locked, hold.timeout * 1000)
  if (!isLocked) return `The focus did not lock within ${hold.timeout} s.`

  const focus = Number(await run.follow(hold.parameter))
  const range = lockRangeOf(run.input, run.lab)
  if (!range || isWithin(focus, range)) return focus

  const { unit } = run.lab.parameter(hold.parameter)
  return `The focus locked at ${formatValue(focus, unit)}, outside ${formatRange(range, unit)}.`
}

export function isStillLocked(run: SurveyRun, hold: Holding): Promise<boolean> {
  return run.reaches(hold.status, hold.locked, 0)
}

/** Wherever it has left the focus is then no move from outside. */
export async function release(run: SurveyRun, hold: Holding): Promise<void> {
  await run.ensure({ [hold.switch]: hold.off })
  await run.follow(hold.parameter)
}
