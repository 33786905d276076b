/** A model writes a flow for a goal. */
import { InputError } from '../../../common/errors.ts'
import { asText, valueAt } from '../../../common/json.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import { plannerPrompt } from './planner-prompt.ts'
import { readFlow } from './read-flow.ts'
import type { Planning, Proposed } from './state.ts'
import { runChild } from './task-child.ts'

const MOST_DRAFTS = 3

/** Backticks inside a flow are indented, so they never close the block. */
const FENCED = /^```(?:ya?ml|json)?[ \t]*\r?\n(.*?)^```/gims

/** One step: a draft, which is either proposed or goes back. The planner has no tools. */
export async function draft(
  state: Planning,
  goal: string,
  run: RunContext,
): Promise<Planning | Proposed> {
  const { drafts, refused } = state
  if (refused && drafts >= MOST_DRAFTS) {
    throw new Error(`The planner wrote no valid flow in ${drafts} drafts. ${refused.problem}`)
  }

  const { input } = run.input
  const prompt = await run.decide(async (services) => plannerPrompt(services, goal, input, refused))
  const result = await runChild(run, {
    task: { name: `Draft ${drafts + 1}` },
    workflow: 'agent',
    input: { name: 'planner', prompt, tools: [] },
    speaker: 'planner',
  })

  const reply = asText(valueAt(result, 'reply') ?? '')
  const text = [...reply.matchAll(FENCED)].at(-1)?.[1] ?? reply

  return run.decide<Planning | Proposed>(async (services, folder) => {
    try {
      const flow = await readFlow(text, 'The draft', { services, folder, input })
      return { phase: 'proposed', flow, text, folder }
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      return { phase: 'planning', drafts: drafts + 1, refused: { text, problem: error.message } }
    }
  })
}
