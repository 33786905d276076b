/** Whether this lab has what a flow names, and would take what its tasks ask. */
import { InputError } from '../../../common/errors.ts'
import type { Json } from '../../../common/json.ts'
import { lookUp } from '../../../common/nearest-name.ts'
import { firstProblem, leavesOf, wordIssue } from '../../../common/yaml/problems.ts'
import type { Path } from '../../../common/yaml/yaml-source.ts'
import type { LabView } from '../../tasks/declaration.ts'
import { checkKnown, type Refuse, within } from './check-tasks.ts'
import type { Agent, Flow, Task } from './flow-file.ts'
import { taskNamed, upTo } from './graph.ts'
import { fill, placeholdersIn, sourceOf } from './template.ts'

/** Where a flow is to run, and on what. `folder` is where its relative paths begin. */
export type Setting = {
  readonly services: LabView
  readonly folder: string
  readonly input: Json | undefined
}

export async function checkAgainstLab(flow: Flow, setting: Setting, refuse: Refuse) {
  for (const [name, agent] of Object.entries(flow.agents)) {
    const refuseAgent = within(refuse, 'agents', name)
    if (agent.remote === undefined) await checkAgent(name, agent, setting, refuseAgent)
    else checkRemote(agent, setting.services, refuseAgent)
  }

  for (const [index, task] of flow.tasks.entries()) {
    if (task.workflow !== undefined) {
      await checkWorkflow(flow, task, setting, within(refuse, 'tasks', index))
    }
  }
}

/** One key at a time, to know the line. */
async function checkAgent(name: string, agent: Agent, setting: Setting, refuse: Refuse) {
  const check = (path: Path, part: Agent) =>
    checkAdmitted('agent', { name, prompt: name, ...part }, setting, within(refuse, ...path))

  await check([], {})
  for (const [at, tool] of agent.tools?.entries() ?? []) {
    await check(['tools', at], { tools: [tool] })
  }
  for (const [key, value] of Object.entries(agent)) await check([key], { [key]: value })
}

function checkRemote({ remote = '', ...others }: Agent, { toolbox }: LabView, refuse: Refuse) {
  const [stray] = Object.keys(others)
  if (stray) refuse([stray], "This doesn't go with a remote agent, which has its own.")

  const names = toolbox.tools.flatMap(({ name }) => /^(.+)\.ask$/.exec(name)?.[1] ?? [])
  checkKnown('remote agent', remote, names, within(refuse, 'remote'))
}

async function checkWorkflow(flow: Flow, task: Task, setting: Setting, refuse: Refuse) {
  const { workflow: name = '', input = {} } = task
  if (name === 'flow') refuse(['workflow'], "A flow can't run another flow.")

  const { workflows, approvals } = setting.services
  const names = workflows.map((each) => each.name)
  checkKnown('workflow', name, names, within(refuse, 'workflow'))
  if (approvals.ruleFor(name) === 'deny') refuse(['workflow'], `The lab file denies ${name}.`)

  const placeholders = placeholdersIn(input)
  const isStatic = placeholders.every(({ reference }) => sourceOf(reference) === 'input')
  const known = isStatic ? fill(input, { input: setting.input }) : input
  const unknown = isStatic ? [] : placeholders.map(({ path }) => path)

  const { input: schema } = lookUp('workflow', name, workflows, (each) => each.name)
  const issues = schema.safeParse(known, { error: wordIssue }).error?.issues ?? []
  const certain = issues.filter((issue) => {
    if (issue.code === 'unrecognized_keys') return true
    return !leavesOf([issue]).some((leaf) => unknown.some((path) => overlap(path, leaf.path)))
  })
  if (certain.length > 0) {
    const { path, message } = firstProblem(certain)
    refuse(['input', ...path], message)
  }

  if (isStatic && !followsCalibration(flow, task)) {
    await checkAdmitted(name, known, setting, within(refuse, 'input'))
  }
}

/** What a camera's workflows accept depends on a calibration that is then yet to be made. */
function followsCalibration(flow: Flow, { dependsOn }: Task): boolean {
  return [...upTo(flow, dependsOn)].some((name) => taskNamed(flow, name).workflow === 'calibrate')
}

function overlap(a: Path, b: Path): boolean {
  return a.slice(0, b.length).every((key, index) => key === b[index])
}

async function checkAdmitted(workflow: string, input: Json, setting: Setting, refuse: Refuse) {
  try {
    await setting.services.admit(workflow, input, setting.folder)
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    refuse([], error.message)
  }
}
