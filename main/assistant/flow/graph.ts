/** Which tasks come before and after which. */
import type { Flow, Task } from './flow-file.ts'

type Graph = Pick<Flow, 'tasks'>

export function taskNamed({ tasks }: Graph, name: string): Task {
  const task = tasks.find((each) => each.name === name)
  if (!task) throw new Error(`The flow has no task "${name}".`)
  return task
}

export function dependentsOf({ tasks }: Graph, name: string): string[] {
  return tasks.filter(({ dependsOn }) => dependsOn.includes(name)).map((task) => task.name)
}

/** These tasks, and all that they wait for. */
export function upTo(flow: Graph, names: readonly string[]): Set<string> {
  return reach(names, (name) => taskNamed(flow, name).dependsOn)
}

/** These tasks, and all that wait for them. */
export function onFrom(flow: Graph, names: readonly string[]): Set<string> {
  return reach(names, (name) => dependentsOf(flow, name))
}

export function leadsBack(flow: Graph, from: Task, to: string): boolean {
  return upTo(flow, [from.name]).has(to)
}

/** A way from a task back to itself, if there is one: `a, b, a`. */
export function cycleThrough(flow: Graph, start: string): string[] | undefined {
  const ways = new Map([[start, [start]]])

  for (const [name, way] of ways) {
    for (const next of taskNamed(flow, name).dependsOn) {
      if (next === start) return [...way, start]
      if (!ways.has(next)) ways.set(next, [...way, next])
    }
  }
  return undefined
}

function reach(names: readonly string[], neighboursOf: (name: string) => readonly string[]) {
  const reached = new Set(names)
  for (const name of reached) {
    for (const neighbour of neighboursOf(name)) reached.add(neighbour)
  }
  return reached
}
