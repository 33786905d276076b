/** Doing one task, whatever its kind. */
import { asText, type Json, type JsonObject, valueAt } from '../../../common/json.ts'
import type { Authorship } from '../../tasks/declaration.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import type { Flow, Task } from './flow-file.ts'
import { log } from './log.ts'
import { runChild } from './task-child.ts'
import { fill, fillText, placeholdersIn, sourceOf } from './template.ts'

export type Assignment = {
  readonly flow: Flow
  readonly task: Task
  readonly folder: string
  /** For placeholders: the run's input, and the outputs that the task may see. */
  readonly values: JsonObject
}

/** Returns the task's output. */
export function perform(run: RunContext, assignment: Assignment): Promise<Json> {
  const { task, folder, values } = assignment
  const { workflow, agent, gate, discussion = [], input = {}, prompt = '' } = task

  if (workflow) {
    const whose = authorshipOf(input, assignment)
    return runChild(run, { task, workflow, input: fill(input, values), folder, ...whose })
  }
  if (gate) return passGate(run, task, fillText(gate, values))
  if (agent) return speak(run, assignment, agent, fillText(prompt, values), task.output)
  return discuss(run, assignment, discussion, fillText(prompt, values))
}

/** What a gate gave is the operator's own. What any other task gave is not. */
function authorshipOf(template: Json | undefined, { flow, task, values }: Assignment): Authorship {
  const sources = new Set(placeholdersIn(template).map(({ reference }) => sourceOf(reference)))
  const named = flow.tasks.filter(({ name }) => sources.has(name) && Object.hasOwn(values, name))

  const objections = named
    .filter(({ gate }) => gate)
    .map(({ name }) => asText(valueAt(values, `${name}.reason`) ?? ''))
    .filter(Boolean)
  return {
    quotesOthers: task.discussion !== undefined || named.some(({ gate }) => !gate),
    ...(objections.length > 0 && { objections }),
  }
}

/** A denial fails the flow, unless a route is waiting for it. */
async function passGate(run: RunContext, { name, routes }: Task, document: string): Promise<Json> {
  const question = `Go on past the gate "${name}"?`
  await log(run, { task: name, kind: 'started' }, 'Waiting for the operator.')

  if (!routes.some(({ when }) => when?.[`${name}.approved`] === false)) {
    await run.requireApproval(question, document)
    return { approved: true, reason: '' }
  }

  const answer = await run.gate(question, document)
  const reason = answer.kind === 'deny' ? (answer.reason ?? '') : ''
  return { approved: answer.kind === 'approve', reason }
}

async function speak(
  run: RunContext,
  assignment: Assignment,
  speaker: string,
  prompt: string,
  output?: JsonObject,
): Promise<Json> {
  const { flow, task, folder } = assignment
  const { remote, ...agent } = flow.agents[speaker] ?? {}
  if (remote) return askRemote(run, task, remote, prompt)

  const input = { ...agent, name: speaker, prompt, output }
  const whose = authorshipOf(task.prompt, assignment)
  const request = { task, workflow: 'agent', input, folder, speaker, ...whose }
  const result = await runChild(run, request)
  return valueAt(result, output ? 'output' : 'reply') ?? null
}

async function askRemote(run: RunContext, { name }: Task, remote: string, message: string) {
  await log(run, { task: name, kind: 'started' }, `Asking the remote agent ${remote}.`)
  const { result } = await run.call(`${remote}.ask`, { message }, { needsResult: true })
  return valueAt(result, 'reply') ?? ''
}

/** Its output is all that was said or, with a schema, the last speaker's conclusion. */
async function discuss(
  run: RunContext,
  assignment: Assignment,
  members: readonly string[],
  topic: string,
): Promise<Json> {
  const { rounds = 1, output } = assignment.task
  const speakers = Array.from({ length: rounds }, () => members).flat()
  const said: string[] = []

  for (const [index, speaker] of speakers.entries()) {
    const place = `You are ${speaker}, in a discussion among ${members.join(', ')}.`
    const heard = said.length > 0 ? ['What has been said so far:', ...said] : ['You speak first.']
    const prompt = [topic, place, ...heard].join('\n\n')

    const schema = index === speakers.length - 1 ? output : undefined
    const words = await speak(run.named(`turn-${index}`), assignment, speaker, prompt, schema)
    if (schema) return words

    said.push(`${speaker}: ${asText(words)}`)
  }
  return said.join('\n\n')
}
