/** How memory gets to hear what the operator says. */
import { whyNotGiven } from '../../executor/policy.ts'
import { historyOf } from '../../store/history.ts'
import type { ActiveRun } from '../../tasks/active-run.ts'
import type { AssistedStep } from '../assistant.ts'
import { asideFor } from './ask-aside.ts'

/** The notice is committed at once, so that a re-entered step finds it and recalls nothing twice. */
export async function hearOperator({ run, journal: { place }, assistant }: AssistedStep) {
  const { store, approvals } = run.services
  const messages = unheard(run)
  if (messages.length === 0) return undefined

  const notice = await assistant.listener({
    texts: messages.map(({ text }) => text),
    typed: messages.filter(({ isTyped }) => isTyped).map(({ text }) => text),
    signal: run.stopped,
    ask: asideFor(assistant, store, place, run.stopped),
    isDenied: (tool) =>
      approvals.ruleFor(tool) === 'deny' || whyNotGiven(run.allowances, tool) !== undefined,
  })

  // What a Stop cut short is heard afresh on resuming. A note is never saved twice.
  run.stopped.throwIfAborted()
  if (notice) store.messages.append(place, { body: notice })
  return notice
}

/** A remote caller neither saves notes nor has any recalled. */
function unheard({ id, services }: ActiveRun) {
  const { store } = services
  const messages: { text: string; isTyped: boolean }[] = []

  for (const { body, run, step } of historyOf(store, id).newestFirst()) {
    const isHeard = body.role === 'notice' ? body.memory : body.role !== 'user'
    if (isHeard) break
    if (body.role !== 'user' || body.caller !== undefined) continue

    // A child's first message is its parent's, also where a branch has inherited it.
    messages.unshift({ text: body.text, isTyped: step >= 0 || store.runs.get(run).parent === null })
  }
  return messages
}
