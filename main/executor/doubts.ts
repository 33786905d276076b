/** Calls that were sent, and of which nobody knows how they ended. */
import { withParents } from '../store/lineage.ts'
import type { Call, DoubtChoice, Question, Values } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import { restsAt } from './arrival.ts'
import type { Toolbox } from './toolbox.ts'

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

  const readbacks = await Promise.all(moved.map((each) => restsAt(each, targets[each.id] ?? '')))
  if (readbacks.includes(undefined)) return undefined
  return Object.fromEntries(moved.map(({ id }, index) => [id, readbacks[index] ?? '']))
}
