import type { EngineEvent } from '../../server/contract.ts'
import type { Message } from '../../store/message-records.ts'
import type { Call } from '../../store/records.ts'
import { type Line, tell, toned } from '../output.ts'
import { callLine, messageLines } from '../text/history.ts'
import type { RunTree } from './run-tree.ts'

/** Tells what a run does as it goes: each call as it ends, and what a model says on the way. */
export function showProgress(event: EngineEvent, tree: RunTree): void {
  if (event.kind === 'delay' && event.text && tree.includes(event.run)) tell(event.text, 'yellow')
  if (event.kind === 'interlock' && event.problem) tell(event.problem, 'red')
  if (event.kind === 'unsafe' && event.text) tell(event.text, 'red')
  if (event.kind !== 'changes') return

  const rows = [...event.calls, ...event.messages].filter((row) => tree.includes(row.run))
  for (const row of rows.toSorted((a, b) => a.seq - b.seq)) {
    for (const line of linesOf(row, tree)) tell(line)
  }
}

function linesOf(row: Call | Message, { root }: RunTree): Line[] {
  if ('tool' in row) return row.endedAt === null ? [] : [callLine(row)]
  if (row.body.role === 'notice' && row.body.forOperator) {
    return [[toned(row.body.flow ? 'dim' : 'yellow', row.body.text)]]
  }
  if (row.body.role !== 'assistant') return []

  const warnings = (row.body.warnings ?? []).map((warning) => [toned('yellow', warning)])
  // A reply with no requests ends a chat, and is printed as its result. Not so these children's.
  const isAside = root.policy.background
  return row.body.requests.length > 0 || isAside
    ? [...warnings, ...messageLines(row.body)]
    : warnings
}
