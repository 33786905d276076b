/** The rules on what a kill leaves in the database. */
import { isDeepStrictEqual } from 'node:util'
import { breach } from './breach.ts'

const CALL_STAGES = ['awaiting-approval', 'started', 'in-doubt']
const stageOf = ({ status }) => [...CALL_STAGES, status].indexOf(status)

/** The fields of a row that may yet change. Any other row is final once it has been seen. */
const OPEN_FIELDS = {
  runs: ({ status }) => (status === 'completed' ? [] : ['status', 'result', 'error', ...RUN_NOTES]),
  questions: ({ status }) => (status === 'open' ? ['status', 'answer', 'answeredAt'] : []),
  grants: () => ['used'],
  calls: ({ status }) => CALL_FIELDS[status] ?? [],
}

const RUN_NOTES = ['usage', 'updatedAt', 'failedCall', 'failedChild', 'presentation', 'ending']
const OUTCOME = ['status', 'result', 'reason', 'frames', 'spoiled', 'endedAt']
const CALL_FIELDS = {
  'awaiting-approval': [...OUTCOME, 'authority', 'startedAt', 'summary', 'moves'],
  started: OUTCOME,
  'in-doubt': ['status', 'reason'],
  stopped: ['status', 'reason'],
}

const HAS_GONE_BACK = {
  calls: (was, now) => stageOf(now) < stageOf(was),
  grants: (was, now) => now.used < was.used,
  questions: (was, now) => was.spent && !now.spent,
}

export function checkDatabase(remains, { seen, decisions }) {
  if (remains.damage.length > 0) throw breach('intact', JSON.stringify(remains.damage))

  for (const [table, rows] of Object.entries(seen)) {
    for (const was of rows.values()) {
      const now = remains[table].find(({ id }) => id === was.id)
      if (now && isKept(table, was, now)) continue
      throw breach('kept', `In ${table}, ${JSON.stringify(was)} is now ${JSON.stringify(now)}.`)
    }
  }

  for (const { question, kind } of decisions.filter(({ wasHeard }) => wasHeard)) {
    const { answer } = remains.questions.find(({ id }) => id === question.id)
    if (answer?.kind !== kind) throw breach('kept', `Question ${question.id} has lost its answer.`)
  }
}

function isKept(table, was, now) {
  const open = ['spent', ...(OPEN_FIELDS[table]?.(was) ?? [])]
  const settled = Object.keys(was).filter((field) => !open.includes(field))

  const isSame = settled.every((field) => isDeepStrictEqual(was[field], now[field]))
  return isSame && !HAS_GONE_BACK[table]?.(was, now)
}
