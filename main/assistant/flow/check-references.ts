/** Whether each placeholder and each test names a value that will be there. */
import { isJsonObject, type Json, valueAt } from '../../../common/json.ts'
import { checkKnown, type Refuse, within } from './check-tasks.ts'
import type { Condition } from './conditions.ts'
import type { Flow, Task } from './flow-file.ts'
import { leadsBack, onFrom, taskNamed, upTo } from './graph.ts'
import { type Placeholder, placeholdersIn, sourceOf } from './template.ts'

export function checkReferences(flow: Flow, input: Json | undefined, refuse: Refuse): void {
  const names = flow.tasks.map(({ name }) => name)

  function check(found: readonly Placeholder[], visible: ReadonlySet<string>, refuseAt: Refuse) {
    for (const { reference, path } of found) {
      const refuseHere = within(refuseAt, ...path)
      const source = sourceOf(reference)
      checkKnown('task or input', source, ['input', ...names], refuseHere)

      if (source === 'input') checkInput(reference, input, refuseHere)
      else if (visible.has(source)) checkPart(taskNamed(flow, source), reference, refuseHere)
      else refuseHere([], `"${source}" won't have run by then. ${ADVICE[flow.mode]}`)
    }
  }

  for (const [index, task] of flow.tasks.entries()) {
    const { prompt, gate, input } = task
    const visible = visibleTo(flow, task)
    const refuseTask = within(refuse, 'tasks', index)
    check(placeholdersIn({ prompt, gate, input }), visible, refuseTask)
    if (task.workflow === 'agent') checkInstructions(input, within(refuseTask, 'input'))

    for (const [at, { when }] of task.routes.entries()) {
      const refuseRoute = within(refuseTask, 'routes', at, 'when')
      check(testsIn(when), new Set([...visible, task.name]), refuseRoute)
    }
  }

  check(testsIn(flow.until), new Set(names), within(refuse, 'until'))
}

/** An agent's role and output schema reach its model as the system's words. */
function checkInstructions(input: Json | undefined, refuse: Refuse): void {
  for (const { reference, path } of placeholdersIn(input)) {
    const isInstruction = path.length === 0 || path[0] === 'role' || path[0] === 'output'
    if (!isInstruction || sourceOf(reference) === 'input') continue

    refuse(path, `A task's output can't go in an agent's instructions. Put it in "prompt".`)
  }
}

const ADVICE = { linear: 'Move it up.', parallel: 'Add it to dependsOn.', loop: '' }

/** The tasks before it, and those of any loop that it is in. */
function visibleTo(flow: Flow, task: Task): Set<string> {
  const loopEnds = flow.tasks.filter((end) => {
    const starts = end.routes.map(({ to }) => to).filter((to) => leadsBack(flow, end, to))
    return flow.mode === 'loop' || onFrom(flow, starts).has(task.name)
  })
  return upTo(flow, [...task.dependsOn, ...loopEnds.map(({ name }) => name)])
}

function testsIn(condition: Condition = {}): Placeholder[] {
  return Object.keys(condition).map((reference) => ({ reference, path: [reference] }))
}

function checkInput(reference: string, input: Json | undefined, refuse: Refuse): void {
  if (valueAt({ input }, reference) === undefined) refuse([], `The run was given no ${reference}.`)
}

/** A workflow's result has no schema, so its parts are looked for when it is there. */
function checkPart({ name, workflow, gate, output }: Task, reference: string, refuse: Refuse) {
  const [, part] = reference.split('.')
  if (part === undefined || workflow) return
  if (!gate && !output) refuse([], `"${name}" gives text. Give it an output schema to have parts.`)

  const parts = gate ? { approved: true, reason: true } : output?.properties
  if (isJsonObject(parts)) checkKnown(`part of ${name} called`, part, Object.keys(parts), refuse)
}
