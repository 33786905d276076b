/** Handing a task to a subagent, which is an `agent` run below a conversation. */

import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import type { Json, JsonObject } from '../../../common/json.ts'
import { suggestName } from '../../../common/nearest-name.ts'
import { jsonSchemaOf, parseInput } from '../../executor/parse-input.ts'
import { matchesPattern, whyNotGiven } from '../../executor/policy.ts'
import { LED_BY } from '../../store/run-policy.ts'
import { type AssistedStep, choiceOf } from '../assistant.ts'
import type { ToolOffer } from '../models/model.ts'
import { toolNames } from '../models/tool-names.ts'

export const DELEGATE = 'delegate'

/** It has no role, since a model's words never take the system's. */
const Delegation = z.strictObject({
  name: z.string().trim().min(1).max(80).describe('A word or two for it, such as "focuser"'),
  task: z.string().trim().min(1).describe('All that it needs to know, and what to report'),
  tools: z.array(z.string()).optional().describe('Which of your tools it gets. Default: all'),
})

export const DELEGATE_TOOL: ToolOffer = {
  name: DELEGATE,
  description:
    'Hands a long, self-contained task to a subagent that sees nothing of this conversation, ' +
    'and waits for its report.',
  schema: jsonSchemaOf(Delegation),
}

/** The input of the subagent's run. `own` are the parent's tools. Throws InputError. */
export function subagentInput(
  { run, assistant }: AssistedStep,
  own: readonly string[],
  asked: Json,
): JsonObject {
  const { name, task, tools } = parseInput(DELEGATE, Delegation, asked)
  const given = tools && [...new Set(tools.flatMap((pattern) => toolsMatching(pattern, own)))]
  const inherited = { ...choiceOf(assistant, run), skills: run.policy.skills }
  return { ...inherited, name, prompt: task, tools: given ?? run.policy.tools }
}

/** A model knows `scope.set` as `scope_set`. */
function toolsMatching(pattern: string, own: readonly string[]): string[] {
  const { forModel } = toolNames(own)
  const found = own.filter((name) => {
    return matchesPattern(pattern, name) || matchesPattern(pattern, forModel(name))
  })
  if (found.length > 0) return found

  const advice = suggestName(pattern, own.map(forModel))
  throw new InputError(`You have no tool "${pattern}" to hand on. ${advice}`)
}

/** Why this run may never delegate, if it may not. */
export function whyNoDelegation({ run, assistant }: AssistedStep): string | undefined {
  const { maxDepth, maxAgents } = assistant.delegation
  if (maxDepth === 0 || maxAgents === 0) return 'The lab file allows no subagents.'
  if (run.sponsors.some(({ remote }) => remote)) return 'A remote caller gets no subagents.'

  const above = run.sponsors.slice(1).map((sponsor) => run.services.store.runs.get(sponsor.run))
  const depth = above.filter(({ policy }) => policy.ledBy === 'model').length
  if (depth >= maxDepth) return `Subagents go only ${maxDepth} deep. Do the task yourself.`

  return whyNotGiven(run.allowances, DELEGATE)
}

/** The whole tree of runs shares one count, which starts again when the operator next writes. */
export function whyNoMoreSubagents({ run, assistant }: AssistedStep): string | undefined {
  const { store } = run.services
  const { delegation } = assistant
  const count = store.sql<number>(`
    WITH RECURSIVE tree (id, ledBy, isSubagent) AS (
      SELECT id, ${LED_BY}, false FROM runs WHERE id = @root
      UNION ALL SELECT runs.id, ${LED_BY}, tree.ledBy = 'model' AND ${LED_BY} = 'model'
      FROM runs JOIN tree ON parent = tree.id
    )
    SELECT count(*) FROM tree JOIN checkpoints ON run = tree.id AND step = 0
    WHERE isSubagent AND seq > (
      SELECT coalesce(max(seq), 0) FROM messages WHERE run = @root AND body ->> 'role' = 'user'
    )`)

  const made = count.pluck().get({ root: run.root }) ?? 0
  if (made < delegation.maxAgents) return undefined
  return `This run has had its ${delegation.maxAgents} subagents. Do the task yourself.`
}
