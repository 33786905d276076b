/** One visit to a task: doing it, choosing its route, and logging both. */
import { messageOf } from '../../../common/errors.ts'
import { type Json, type JsonObject, valueAt } from '../../../common/json.ts'
import { Denied } from '../../executor/approvals.ts'
import { ChildFailed } from '../../tasks/child-run.ts'
import { Halt } from '../../tasks/halt.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import { describe, holds } from './conditions.ts'
import type { Route, Task } from './flow-file.ts'
import { leadsBack } from './graph.ts'
import { log } from './log.ts'
import { type Assignment, perform } from './perform.ts'
import type { Running } from './state.ts'

/** How often a route may lead back, unless it says. */
const MOST_RETURNS = 3

export type Visit = {
  readonly output: Json
  /** A task or `end`, if a route was taken. */
  readonly to?: string
  /** The new count of a route that led back, by its key. */
  readonly returns?: Running['returns']
}

export async function visit(
  flowRun: RunContext,
  { flow, folder, returns }: Running,
  task: Task,
  values: JsonObject,
): Promise<Visit> {
  const run = flowRun.named(task.name)
  const assignment = { flow, task, folder, values }

  try {
    const output = await perform(run, assignment)
    const ending = task.gate ? verdictOf(output) : 'Completed.'
    await log(run, { task: task.name, kind: 'completed', output }, ending)
    return { output, ...(await follow(run, assignment, output, returns)) }
  } catch (error) {
    if (error instanceof Halt || !(error instanceof Error)) throw error

    const isDenied =
      error instanceof Denied || (error instanceof ChildFailed && error.child.ending === 'denied')
    await log(
      run,
      { task: task.name, kind: 'failed' },
      `${isDenied ? 'Denied' : 'Failed'}. ${messageOf(error)}`,
    )
    // The same error goes on, since its kind tells what resuming tries again.
    error.message = `${task.name}: ${error.message}`
    throw error
  }
}

function verdictOf(gate: Json): string {
  const reason = valueAt(gate, 'reason')
  if (valueAt(gate, 'approved')) return 'Approved by the operator.'
  return `Denied by the operator${reason ? `: ${reason}` : '.'}`
}

export function skip(run: RunContext, task: string, router: string): Promise<void> {
  return log(run.named(task), { task, kind: 'skipped' }, `Skipped by the route of ${router}.`)
}

async function follow(
  run: RunContext,
  { flow, task, values }: Assignment,
  output: Json,
  returns: Running['returns'],
): Promise<Omit<Visit, 'output'>> {
  const route = chooseRoute(task, output, values)
  if (!route) return {}

  const { to, when, max = MOST_RETURNS, afterMax } = route
  const why = when ? `since ${describe(when, { ...values, [task.name]: output })}` : 'by default'
  const go = async (target: string, sentence: string) => {
    await log(run, { task: task.name, kind: 'routed', to: target }, sentence)
    return { to: target }
  }
  if (!leadsBack(flow, task, to)) return go(to, `On to ${to}, ${why}.`)

  const key = `${task.name}/${task.routes.indexOf(route)}`
  const count = (returns[key] ?? 0) + 1
  if (count <= max) {
    return {
      ...(await go(to, `Back to ${to} (${count} of ${max}), ${why}.`)),
      returns: { [key]: count },
    }
  }

  const spent = `The route back to ${to} has reached its max of ${max}.`
  if (afterMax === undefined) throw new Error(spent)
  return go(afterMax, `${spent} On to ${afterMax}.`)
}

/** A gate that was denied takes only a route that tests for that, and never the default. */
function chooseRoute(
  { name, gate, routes }: Task,
  output: Json,
  values: JsonObject,
): Route | undefined {
  const known = { ...values, [name]: output }
  const matching = routes.filter(({ when = {} }) => holds(when, known))
  if (!gate || holds({ [`${name}.approved`]: true }, known)) return matching[0]

  const route = matching.find(({ when }) => when?.[`${name}.approved`] === false)
  if (!route) throw new Denied('The operator said no.')
  return route
}
