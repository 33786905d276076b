import { formatCost, formatCount } from '../../../common/text/usage-text.ts'
import { rootOf } from '../../store/lineage.ts'
import type { RunUsage, Spent } from '../../store/model-records.ts'
import type { ActiveRun } from '../../tasks/active-run.ts'
import { Halt } from '../../tasks/halt.ts'
import { latestCheckpoint } from '../../tasks/run-rows.ts'
import type { ModelBudget } from '../assistant.ts'

/** Pauses a run that has spent its budget, with its parents. Resuming allows as much again. */
export function pauseIfSpent(run: ActiveRun, modelBudget: ModelBudget): void {
  const { store } = run.services
  if (modelBudget.tokens === undefined && modelBudget.cost === undefined) return

  const { id, usage } = rootOf(store, run.id)
  const spent = usage && exceeded(modelBudget, usage)
  if (!spent) return

  const text = `Paused: the run has spent ${spent}. Resuming it allows as much again.`
  store.commit(() => {
    const step = latestCheckpoint(store, id)?.step ?? 0
    const body = { role: 'notice', text, forOperator: true, urgent: true } as const
    store.messages.append({ run: id, step }, { body })
    store.runs.update(id, { usage: { ...usage, pausedAt: totalOf(usage) } })
  })

  const root = run.surroundings.all.find((active) => active.id === id) ?? run
  root.ranOutOf = 'its budget'
  root.halt(new Halt('paused'))
  run.halted.throwIfAborted()
}

/** Says which budget is spent, if one is. */
function exceeded({ tokens = Infinity, cost = Infinity }: ModelBudget, usage: RunUsage) {
  const total = totalOf(usage)
  const usedTokens = total.tokens - (usage.pausedAt?.tokens ?? 0)
  const usedCost = total.cost - (usage.pausedAt?.cost ?? 0)

  if (usedCost >= cost) return `${formatCost(usedCost)}, and its budget is ${formatCost(cost)}`
  if (usedTokens < tokens) return undefined
  return `${formatCount(usedTokens)} tokens, and its budget is ${formatCount(tokens)}`
}

function totalOf({ models }: RunUsage): Spent {
  return {
    tokens: models.reduce((sum, { input, output }) => sum + input + output, 0),
    cost: models.reduce((sum, { cost }) => sum + (cost ?? 0), 0),
  }
}
