/** The safe state is sent first and recorded afterwards, as a run for each value and a call a try. */

import { formatValue } from '../../common/frames/units.ts'
import type { Value } from '../../instruments/contract.ts'
import { callFields, insertCallRun } from './deed-record.ts'
import type { RecordedLab } from './fresh-run.ts'
import type { Run, Values } from './records.ts'
import { LED_BY } from './run-policy.ts'
import type { Store } from './store.ts'

/** One try at one safe value. */
export type SafeTry = {
  readonly occasion: string
  readonly parameter: string
  readonly instrument: string
  readonly unit: string
  /** The last reading before it, if there was one. */
  readonly from: Value | undefined
  readonly to: Value
  readonly isFirst: boolean
  readonly status: 'succeeded' | 'refused' | 'failed' | 'in-doubt'
  /** Why it didn't succeed. */
  readonly problem: string
  readonly startedAt: number
  readonly endedAt: number
}

type Setting = { readonly tool: string; readonly input: Values }

export function recordSafeTry(store: Store, lab: RecordedLab, attempt: SafeTry): void {
  const { occasion, parameter, instrument, unit, from = 'unknown', to, status, problem } = attempt
  const tool = `${instrument}.set`
  const sent = { [parameter.slice(instrument.length + 1)]: to }
  const hasSucceeded = status === 'succeeded'

  store.commit(() => {
    const run = runFor(store, lab, attempt, { tool, input: sent })
    const title = `Set ${parameter} to ${formatValue(to, unit)}`
    const call = store.calls.append(
      { run: run.id, step: 0 },
      {
        ...callFields({ tool, input: sent, title }, [instrument]),
        moves: [{ parameter, unit, from, to }],
        status,
        result: hasSucceeded ? sent : null,
        reason: `${problem} The safe state: ${occasion}`.trim(),
        startedAt: status === 'refused' ? null : attempt.startedAt,
        endedAt: attempt.endedAt,
      },
    )
    store.runs.update(run.id, {
      status: hasSucceeded ? 'completed' : 'failed',
      ending: null,
      result: call.result,
      error: hasSucceeded ? null : problem,
      failedCall: hasSucceeded ? null : call.id,
      updatedAt: attempt.endedAt,
    })
  })
}

/** It is an operator's call like any other, so that one which has failed can be resumed. */
function runFor(store: Store, lab: RecordedLab, attempt: SafeTry, call: Setting): Run {
  const title = `Safe state: ${attempt.parameter} ${attempt.to}`
  const latest = `title = ? AND ${LED_BY} = 'operator' ORDER BY id DESC`
  const earlier = attempt.isFirst ? undefined : store.runs.first(latest, title)
  return earlier ?? insertCallRun(store, lab, { ...call, title }, attempt.startedAt)
}
