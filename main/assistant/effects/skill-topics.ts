/** How skills get into a model's briefing. */

import { unlessAborted } from '../../../common/signals.ts'
import { whyNotGiven } from '../../executor/policy.ts'
import { historyOf } from '../../store/history.ts'
import type { Briefing } from '../../store/message-records.ts'
import type { ActiveRun } from '../../tasks/active-run.ts'
import type { AssistedStep } from '../assistant.ts'
import type { ToolOffer } from '../models/model.ts'

/** A model that isn't offered `skill.load` hears nothing of skills. */
export async function skillTopics(
  { run, assistant }: AssistedStep,
  tools: readonly ToolOffer[],
): Promise<Briefing> {
  if (!tools.some(({ name }) => name === 'skill.load')) return {}

  const isGiven = (name: string) =>
    whyNotGiven(run.allowances, 'skill.load', { name }) === undefined
  return unlessAborted(assistant.skills(unanswered(run), isGiven), run.halted)
}

/** A remote caller has no commands, so its `/skill` is only words. */
function unanswered({ id, services }: ActiveRun): string[] {
  const texts: string[] = []

  for (const { body } of historyOf(services.store, id).newestFirst()) {
    if (body.role === 'assistant' || body.role === 'tool') break
    if (body.role === 'user' && body.caller === undefined) texts.unshift(body.text)
  }
  return texts
}
