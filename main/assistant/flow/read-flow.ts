import { isJsonObject, type JsonObject } from '../../../common/json.ts'
import { firstProblem, nameOf, wordIssue } from '../../../common/yaml/problems.ts'
import { type Path, parseSource } from '../../../common/yaml/yaml-source.ts'
import { checkAgainstLab, type Setting } from './check-against-lab.ts'
import { checkReferences } from './check-references.ts'
import { checkOrder, checkRoutes, checkTasks, type Refuse } from './check-tasks.ts'
import { type Flow, FlowFile } from './flow-file.ts'
import { withQuotes } from './template.ts'

const TEMPLATES = ['prompt', 'gate', 'input']

/**
 * Checks all that can be known before a flow runs, and throws an InputError that names the line.
 * `${NAME}` is not read from the environment: a model may have written the text, and it is recorded.
 */
export async function readFlow(text: string, name: string, setting: Setting): Promise<Flow> {
  const source = parseSource(text, name, { noun: 'flow file', key: 'tasks' })
  const refuse: Refuse = (path: Path, message: string) => {
    throw source.errorAt(path, `${nameOf(path)}: ${message}`)
  }

  const parsed = FlowFile.safeParse(withTemplatesQuoted(source.written), { error: wordIssue })
  if (!parsed.success) {
    const { path, message } = firstProblem(parsed.error.issues)
    return refuse(path, message)
  }

  checkTasks(parsed.data, refuse)
  checkOrder(parsed.data, refuse)

  const flow = parsed.data.mode === 'parallel' ? parsed.data : chained(parsed.data)
  checkRoutes(flow, refuse)
  checkReferences(flow, setting.input, refuse)
  await checkAgainstLab(flow, setting, refuse)
  return flow
}

function withTemplatesQuoted(written: JsonObject): JsonObject {
  const tasks = Array.isArray(written.tasks)
    ? written.tasks.map((task) => (isJsonObject(task) ? quoting(task) : task))
    : written.tasks
  return { ...written, tasks }
}

function quoting(task: JsonObject): JsonObject {
  const members = Object.entries(task).map(([key, value = null]) => {
    return [key, TEMPLATES.includes(key) ? withQuotes(value) : value]
  })
  return Object.fromEntries(members)
}

function chained(flow: Flow): Flow {
  const tasks = flow.tasks.map((task, index) => {
    const before = flow.tasks[index - 1]
    return { ...task, dependsOn: before ? [before.name] : [] }
  })
  return { ...flow, tasks }
}
