import type { RunContext } from '../../tasks/run-context.ts'
import { END } from './flow-file.ts'
import { taskNamed } from './graph.ts'
import { namesIn, type Running, valuesOf } from './state.ts'
import { skip, visit } from './visit.ts'

/** One step of a linear or looping flow: its next task. */
export async function takeNextTask(state: Running, run: RunContext): Promise<Running> {
  const [name = '', ...rest] = state.pending
  const task = taskNamed(state.flow, name)
  const { output, to, returns } = await visit(run, state, task, valuesOf(state, run))

  const pending = to === undefined ? rest : namesFrom(to, namesIn(state.flow))
  for (const passed of rest.filter((each) => !pending.includes(each))) await skip(run, passed, name)

  return {
    ...state,
    pending,
    outputs: { ...state.outputs, [name]: output },
    last: name,
    returns: { ...state.returns, ...returns },
    hasEnded: to === END,
  }
}

function namesFrom(first: string, names: readonly string[]): string[] {
  return first === END ? [] : names.slice(names.indexOf(first))
}
