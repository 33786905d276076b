/** Calls that were sent, and of which nobody knows how they ended. */
import type { Clock } from '../../common/clock.ts'
import { withParents } from '../store/lineage.ts'
import type { Call, DoubtChoice, Question, Values } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import { agrees, type LabParameter } from './lab-parameter.ts'
import { snapshotOf } from './snapshot.ts'
import type { Toolbox } from './toolbox.ts'

const REST_INTERVAL_MS = 100
const REST_CHECKS = 50

export function askAbout(store: Store, call: Call): Question {
  const choices: DoubtChoice[] = call.needsResult
    ? ['retry', 'fail']
    : ['happened', 'retry', 'fail']

  // An outside agent has had its reply, and asks again itself if it still wants the call.
  const offered = choices.filter((choice) => choice !== 'retry' || call.askedBy !== 'agent')
  return store.questions.ask(call, {
    key: `doubt:${call.id}`,
    text: `How did this end? ${call.summary}. ${call.reason}`,
    body: { kind: 'in-doubt', choices: offered },
    call: call.id,
  })
}

/** An unsettled call that reached any of these instruments. */
export function doubtOn(store: Store, instruments: readonly string[]): Call | undefined {
  return store.questions
    .open()
    .flatMap(({ body, call }) => (body.kind === 'in-doubt' && call ? store.calls.get(call) : []))
    .find((call) => call.instruments.some((name) => instruments.includes(name)))
}

/** Writes the operator's verdict into the call. One that is to be repeated keeps its outcome. */
export function settleDoubt(store: Store, id: number, choice: 'happened' | 'fail'): void {
  const call = store.calls.get(id)
  const status = choice === 'happened' ? 'succeeded' : 'failed'
  const verdict = choice === 'happened' ? 'it happened' : 'it failed'
  store.calls.update(id, { status, reason: `${call.reason} The operator says that ${verdict}.` })
  if (choice === 'fail') return

  // The run now believes that it is on target, so to be anywhere else is a move from outside.
  const runs = withParents(store, call.run).map((run) => run.id)
  store.positions.update(runs, targetsOf(call))
}

function targetsOf({ moves }: Call): Values {
  return Object.fromEntries(moves.map(({ parameter, to }) => [parameter, to]))
}

/** Reads a set back once at rest. Returns the readbacks if every parameter is at its target. */
export async function confirmSet(toolbox: Toolbox, call: Call): Promise<Values | undefined> {
  const isSet = toolbox.tools.some(({ name, kind }) => name === call.tool && kind === 'set')
  if (!isSet) return undefined

  const targets = targetsOf(call)
  const moved = toolbox.parameters.filter(({ id }) => id in targets)
  if (moved.length < call.moves.length) return undefined

  const values = await valuesAtRest(moved, toolbox.clock)
  return values && allAgree(moved, values, targets) ? values : undefined
}

async function valuesAtRest(
  parameters: readonly LabParameter[],
  clock: Clock,
): Promise<Values | undefined> {
  let earlier = await snapshotOf(parameters)

  for (let check = 0; check < REST_CHECKS; check++) {
    if (Object.keys(earlier).length < parameters.length) return undefined

    await clock.sleep(REST_INTERVAL_MS)
    const later = await snapshotOf(parameters)
    if (allAgree(parameters, earlier, later)) return later
    earlier = later
  }
  return undefined
}

function allAgree(parameters: readonly LabParameter[], a: Values, b: Values): boolean {
  return parameters.every((each) =>
    agrees(each, a[each.id] ?? Number.NaN, b[each.id] ?? Number.NaN),
  )
}
