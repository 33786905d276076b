/** A round: the model's reply, and a result for each of its requests. */

import { InputError, messageOf } from '../../../common/errors.ts'
import { checkDepth, type Json } from '../../../common/json.ts'
import { roundedResult, symbolOf, warningOf } from '../../../common/presentation.ts'
import { NotSent } from '../../executor/call-request.ts'
import { abridged } from '../../executor/tools/image-objects.ts'
import type { AssistantMessage, ToolRequest } from '../../store/message-records.ts'
import type { Call, Run } from '../../store/records.ts'
import type { AssistedContext } from '../assisted-workflow.ts'
import { OTHER_TOOLS } from '../models/context/fit-tools.ts'
import type { ToolOffer } from '../models/model.ts'
import { DELEGATE } from '../team/delegation.ts'
import { type Served, serveOtherTool } from './other-tools.ts'

/** Tools that belong to the conversation itself, by name. They throw InputError to refuse. */
export type LocalTools = ReadonlyMap<string, (input: Json) => Promise<Served>>

const BY_MODEL = { askedBy: 'model' } as const
const AFTER_FAILURE = new NotSent('skipped', 'An earlier call of the same reply ended it.')
const CUT_SHORT = new NotSent('refused', 'The reply was cut short by the token limit.')

/** Offers the lab's tools, those for working with other agents, and the conversation's `own`. */
export function nextReply(
  { conversation, team }: AssistedContext,
  instructions: string,
  own: readonly ToolOffer[] = [],
): Promise<AssistantMessage> {
  const tools = [...conversation.labTools, ...team.tools, ...own]
  return conversation.reply(instructions, tools, team.topics)
}

export async function serveRequests(
  run: AssistedContext,
  reply: AssistantMessage,
  local: LocalTools = new Map(),
): Promise<void> {
  let obstacle = reply.cutShort ? CUT_SHORT : undefined

  for (const request of reply.requests) {
    const { text, frames = [], goesOn } = await serve(run, request, local, obstacle)
    run.conversation.add({ role: 'tool', request: request.id, text, frames })
    if (!goesOn) obstacle ??= AFTER_FAILURE
  }
}

async function serve(
  run: AssistedContext,
  request: ToolRequest,
  local: LocalTools,
  obstacle: NotSent | undefined,
): Promise<Served> {
  const { input, problem } = parseArguments(request)
  const why = obstacle ?? problem
  return why ? decline(run, request.tool, input, why) : call(run, request.tool, input, local)
}

async function call(
  run: AssistedContext,
  tool: string,
  input: Json,
  local: LocalTools,
): Promise<Served> {
  try {
    const own = local.get(tool)
    if (own) return await own(input)
    if (tool === OTHER_TOOLS) {
      const offers = run.conversation.labTools
      return await serveOtherTool(input, offers, (name, given) => call(run, name, given, local))
    }
    if (tool === DELEGATE) return describeChild(await delegate(run, input))
    if (run.team.isBoardTool(tool)) return describeCall(run.team.useBoard(tool, input))
    if (run.conversation.isWorkflow(tool)) return describeChild(await run.child(tool, input))
    return describeCall(await run.attempt(tool, input, BY_MODEL))
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return decline(run, tool, input, new NotSent('refused', error.message))
  }
}

function decline(run: AssistedContext, tool: string, input: Json, why: NotSent): Served {
  return describeCall(run.decline(tool, input, why, BY_MODEL))
}

async function delegate(run: AssistedContext, asked: Json): Promise<Run> {
  const input = await run.team.subagentFor(asked, run.conversation.labTools)
  const whyNot = () => run.team.whyNoMoreSubagents()
  return run.child('agent', input, { author: 'Another agent', whyNot })
}

function parseArguments(request: ToolRequest): { input: Json; problem?: NotSent } {
  try {
    const input: Json = JSON.parse(request.arguments)
    checkDepth(input, 'the text')
    return { input }
  } catch (error) {
    const fault = error instanceof SyntaxError ? 'are not JSON' : "can't be used"
    const problem = new NotSent('refused', `The arguments ${fault}: ${messageOf(error)}`)
    return { input: request.arguments, problem }
  }
}

function describeCall({ tool, status, result, reason, edited, sent, frames }: Call): Served {
  const parts = [
    `${status}:`,
    edited && `The operator changed the input to ${JSON.stringify(sent)}.`,
    reason,
    result !== null && JSON.stringify(abridged(tool, result)),
  ]
  return { text: parts.filter(Boolean).join(' '), frames, goesOn: status === 'succeeded' }
}

function describeChild(child: Run): Served {
  const { status, ending, error } = child
  if (ending === 'warning') {
    const text = `completed with a warning: ${warningOf(child.result)}\n${describeResult(child)}`
    return { text, goesOn: true }
  }
  if (status === 'completed') return { text: `succeeded: ${describeResult(child)}`, goesOn: true }
  if (status === 'failed') return { text: `${ending ?? status}: ${error}`, goesOn: false }
  return { text: 'stopped: The operator stopped it before it had finished.', goesOn: false }
}

/** Numbers stay numbers, which the model may pass on to a tool. Their units follow. */
function describeResult(child: Run): string {
  const result = JSON.stringify(roundedResult(child))
  const units = Object.entries(child.presentation.units ?? {})
    .filter(([key, unit]) => symbolOf(unit) && (key === 'result' || result.includes(`"${key}":`)))
    .map(([key, unit]) => `${key} in ${symbolOf(unit)}`)
  return units.length > 0 ? `${result}\nUnits: ${units.join(', ')}.` : result
}
