/** What a model is told of the lab's present state before each reply. */
import { formatValue } from '../../../common/frames/units.ts'
import { unlessAborted } from '../../../common/signals.ts'
import { formatReading, isWritable, type LabParameter } from '../../executor/lab-parameter.ts'
import { snapshotOf } from '../../executor/snapshot.ts'
import type { Briefing } from '../../store/message-records.ts'
import type { Values } from '../../store/records.ts'
import type { ActiveRun } from '../../tasks/active-run.ts'

/** `settings` are the writable parameters, which the caller has just read. */
export async function labBriefing(run: ActiveRun, settings: Values): Promise<Briefing> {
  const { toolbox, guard, lab } = run.services
  const { parameters } = toolbox
  const sensors = parameters.filter((parameter) => !isWritable(parameter))
  const values = { ...settings, ...(await unlessAborted(snapshotOf(sensors), run.halted)) }

  const readbacks = parameters.map((parameter) => {
    const { id } = parameter
    const value = values[id]
    return value === undefined
      ? `${id} has no good reading`
      : `${id} ${formatReading(parameter, value)}`
  })
  const limits = parameters
    .filter(isWritable)
    .flatMap((each) => limitOf(each, lab.maxStep[each.id]))

  return {
    readbacks: `${listed('Readbacks now', readbacks)} ${guard.interlocks.reason}`.trim(),
    limits: listed('Limits', limits),
  }
}

function limitOf({ id, unit, limits, driver }: LabParameter, maxStep: number | undefined) {
  const terms = [
    driver.kind === 'choice' && `one of ${driver.choices.join(', ')}`,
    driver.kind === 'text' && driver.maxBytes && `a text of at most ${driver.maxBytes} bytes`,
    limits && `${limits[0]} to ${limits[1]} ${unit}`.trim(),
    maxStep && `at most ${formatValue(maxStep, unit)} in one move`,
  ].filter(Boolean)

  return terms.length > 0 ? [`${id} ${terms.join(', ')}`] : []
}

function listed(heading: string, items: readonly string[]): string {
  return items.length > 0 ? `${heading}: ${items.join('; ')}.` : ''
}
