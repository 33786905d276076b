/** One step of a parallel flow: every pending task, each as soon as its own dependencies are done. */
import type { RunContext } from '../../tasks/run-context.ts'
import { END, type Flow, type Task } from './flow-file.ts'
import { dependentsOf, leadsBack, onFrom, taskNamed, upTo } from './graph.ts'
import { namesIn, type Running, valuesOf } from './state.ts'
import { TaskCancelled } from './task-child.ts'
import { skip, type Visit, visit } from './visit.ts'

type Done = Visit & { readonly task: Task }

export async function takePendingTasks(state: Running, run: RunContext): Promise<Running> {
  const { flow, pending } = state
  const begun = new Map<string, Promise<void>>()
  const done: Done[] = []
  const cancelled = new Map<string, TaskCancelled>()

  function takeOnce(name: string): Promise<void> {
    const taking = begun.get(name) ?? take(taskNamed(flow, name))
    begun.set(name, taking)
    return taking
  }

  async function take(task: Task): Promise<void> {
    await Promise.all(task.dependsOn.filter((name) => pending.includes(name)).map(takeOnce))

    // It sees only what it has waited for, so that a replay sees the same whatever ends first.
    const earlier = upTo(flow, task.dependsOn)
    const before = done.filter((each) => earlier.has(each.task.name))
    if (before.some((each) => goesBack(flow, each))) return
    if ([...cancelled.keys()].some((name) => earlier.has(name))) return

    const seen = after(state, before)
    const router = Object.entries(seen.ruledOut).find(([, names]) => names.includes(task.name))
    if (router) return skip(run, task.name, router[0])

    try {
      done.push({ task, ...(await visit(run, state, task, valuesOf(seen, run))) })
    } catch (error) {
      // A failure pauses the other tasks. To cancel one says nothing against them.
      if (!(error instanceof TaskCancelled)) throw error
      cancelled.set(task.name, error)
    }
  }

  await Promise.all(pending.map(takeOnce))
  for (const error of cancelled.values()) throw error

  const inOrder = flow.tasks.flatMap((task) => done.filter((each) => each.task === task))
  return withNextPass(after(state, inOrder), inOrder)
}

function after(state: Running, done: readonly Done[]): Running {
  const outputs = done.map(({ task, output }) => [task.name, output])
  const ruledOut = done.map(({ task, to }) => [task.name, ruledOutBy(state.flow, task, to)])
  const returns = done.flatMap((each) => Object.entries(each.returns ?? {}))

  return {
    ...state,
    outputs: { ...state.outputs, ...Object.fromEntries(outputs) },
    ruledOut: { ...state.ruledOut, ...Object.fromEntries(ruledOut) },
    returns: { ...state.returns, ...Object.fromEntries(returns) },
  }
}

/** A route that leads back has its target, and all that follows from it, done again. */
function withNextPass(state: Running, done: readonly Done[]): Running {
  const { flow } = state
  const targets = done.flatMap((each) => (goesBack(flow, each) ? (each.to ?? []) : []))
  const again = onFrom(flow, targets)
  const standing = Object.entries(state.ruledOut).filter(([name]) => !again.has(name))

  const waitedFor = upTo(
    flow,
    done.flatMap(({ task }) => task.dependsOn),
  )
  return {
    ...state,
    pending: namesIn(flow).filter((name) => again.has(name)),
    ruledOut: Object.fromEntries(standing),
    last: done.findLast(({ task }) => !waitedFor.has(task.name))?.task.name ?? state.last,
  }
}

function goesBack(flow: Flow, { task, to }: Done): boolean {
  return to !== undefined && leadsBack(flow, task, to)
}

/** All that waits for the task, but for what follows the way that it chose. */
function ruledOutBy(flow: Flow, task: Task, to: string | undefined): string[] {
  const dependents = dependentsOf(flow, task.name)
  const isTarget = (name: string) =>
    task.routes.some((route) => route.to === name || route.afterMax === name)

  const chosen = to === undefined ? dependents.filter((name) => !isTarget(name)) : [to]
  const kept = onFrom(
    flow,
    chosen.filter((name) => name !== END),
  )
  return [...onFrom(flow, dependents)].filter((name) => !kept.has(name))
}
