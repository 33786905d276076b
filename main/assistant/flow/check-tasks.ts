/** Whether a flow's tasks make sense by themselves, in any lab. */
import { suggest } from '../../../common/yaml/problems.ts'
import type { Path } from '../../../common/yaml/yaml-source.ts'
import { END, type Flow, type Route, TASK_KINDS, type Task } from './flow-file.ts'
import { cycleThrough, dependentsOf, leadsBack } from './graph.ts'

/** Throws an error that names the line of `path`. */
export type Refuse = (path: Path, message: string) => never

const RESERVED = ['input', END]
const KINDS = Object.keys(TASK_KINDS) as (keyof typeof TASK_KINDS)[]

/** Refuses with paths that begin at `base`. */
export function within(refuse: Refuse, ...base: Path): Refuse {
  return (path, message) => refuse([...base, ...path], message)
}

export function checkTasks(flow: Flow, refuse: Refuse): void {
  for (const key of ['until', 'maxLoops'] as const) {
    if (flow[key] && flow.mode !== 'loop') refuse([key], 'This goes only with "mode: loop".')
  }

  const names = flow.tasks.map(({ name }) => name)
  for (const [index, task] of flow.tasks.entries()) {
    const refuseTask = within(refuse, 'tasks', index)
    if (RESERVED.includes(task.name)) refuseTask(['name'], `"${task.name}" can't name a task.`)
    if (names.indexOf(task.name) < index) refuseTask(['name'], `"${task.name}" is taken.`)

    checkKind(task, refuseTask)
    checkSpeakers(flow, task, refuseTask)
    for (const [at, name] of task.dependsOn.entries()) {
      checkKnown('task', name, names, within(refuseTask, 'dependsOn', at))
    }
  }
}

export function checkOrder(flow: Flow, refuse: Refuse): void {
  for (const [index, { name }] of flow.tasks.entries()) {
    const cycle = cycleThrough(flow, name)?.join(' → ')
    if (cycle) refuse(['tasks', index, 'dependsOn'], `These tasks wait in a cycle: ${cycle}.`)
  }
  if (flow.mode === 'parallel') return

  for (const [index, { dependsOn }] of flow.tasks.entries()) {
    const later = flow.tasks.slice(index).find(({ name }) => dependsOn.includes(name))
    const advice = 'Move it up, or use "mode: parallel".'
    if (later) refuse(['tasks', index, 'dependsOn'], `"${later.name}" comes later. ${advice}`)
  }
}

export function checkRoutes(flow: Flow, refuse: Refuse): void {
  for (const [index, task] of flow.tasks.entries()) {
    for (const [at, route] of task.routes.entries()) {
      const refuseRoute = within(refuse, 'tasks', index, 'routes', at)
      if (!route.when && at < task.routes.length - 1) {
        refuseRoute([], 'A route without "when" is the default, so it must come last.')
      }
      checkRoute(flow, task, route, refuseRoute)
    }
  }
}

function checkRoute(flow: Flow, task: Task, route: Route, refuse: Refuse): void {
  const targets = [...flow.tasks.map(({ name }) => name), END]

  for (const key of ['to', 'afterMax'] as const) {
    const target = route[key]
    if (target === undefined || target === END) continue

    checkKnown('task', target, targets, within(refuse, key))
    if (leadsBack(flow, task, target)) {
      if (key === 'afterMax') refuse([key], 'This must lead on, not back.')
    } else if (flow.mode === 'parallel' && !dependentsOf(flow, task.name).includes(target)) {
      refuse([key], `"${target}" needs "${task.name}" in its dependsOn.`)
    }
  }

  for (const key of ['max', 'afterMax'] as const) {
    const isIdle = route[key] !== undefined && !leadsBack(flow, task, route.to)
    if (isIdle) refuse([key], 'This goes only with a route that leads back.')
  }
}

function checkKind(task: Task, refuse: Refuse): void {
  const [kind, other] = KINDS.filter((key) => task[key] !== undefined)
  if (!kind || other) refuse(other ? [other] : [], `A task has exactly one of ${KINDS.join(', ')}.`)

  const allowed: readonly string[] = TASK_KINDS[kind]
  const stray = Object.values(TASK_KINDS)
    .flat()
    .find((key) => task[key] !== undefined && !allowed.includes(key))
  if (stray) refuse([stray], `This doesn't go with "${kind}".`)
  if (allowed.includes('prompt') && !task.prompt) refuse(['prompt'], 'This key is missing.')
}

function checkSpeakers({ agents }: Flow, task: Task, refuse: Refuse): void {
  const names = Object.keys(agents)
  if (task.agent !== undefined) checkKnown('agent', task.agent, names, within(refuse, 'agent'))
  for (const [at, name] of task.discussion?.entries() ?? []) {
    checkKnown('agent', name, names, within(refuse, 'discussion', at))
  }

  const last = task.agent ?? task.discussion?.at(-1) ?? ''
  if (!agents[last]?.remote) return

  if (task.output) refuse(['output'], `${last} is remote, and can't be held to a schema.`)
  if (task.retries && task.agent) refuse(['retries'], `Asking ${last} is an act, so has no retry.`)
}

export function checkKnown(noun: string, name: string, known: readonly string[], refuse: Refuse) {
  if (!known.includes(name)) refuse([], `There is no ${noun} "${name}". ${suggest(name, known)}`)
}
