import { isJsonObject } from '../../../common/json.ts'
import { figuresOf, summaryOf, warningOf } from '../../../common/presentation.ts'
import { grantInWords } from '../../../common/text/grant-text.ts'
import { whatBecameOf } from '../../../common/text/run-ending.ts'
import type { LabDescription } from '../../lab/description.ts'
import type { Message } from '../../store/message-records.ts'
import type { Checkpoint, Grant, Run } from '../../store/records.ts'
import type { Rows } from '../../store/rows.ts'
import { type Line, toned } from '../output.ts'
import {
  answerLine,
  callLine,
  entry,
  messageLines,
  questionLines,
  sourceLines,
  statusWord,
} from './history.ts'
import { clip, table, timestamp, valueLines } from './layout.ts'
import { usageLines } from './usage.ts'

export function runsLines(runs: readonly Run[]): Line[] {
  if (runs.length === 0) return ['No runs yet. `fiducial tools` lists what can be run.']

  const heading = ['RUN', 'STATUS', 'STARTED', 'WORKFLOW', 'TITLE'].map((word) =>
    toned('dim', word),
  )
  const rows = runs.map((run) => [
    String(run.id),
    statusWord(run.ending ?? run.status),
    timestamp(run.createdAt),
    run.workflow,
    clip(run.title, 60) + originOf(run),
  ])
  return table([heading, ...rows])
}

export function grantsLines(grants: readonly Grant[], lab: LabDescription): Line[] {
  if (grants.length === 0) return ['No grant is in force.']

  const heading = ['GRANT', 'RUN', 'WITHOUT ASKING'].map((word) => toned('dim', word))
  const rows = grants.map((each) => [String(each.id), String(each.run), grantInWords(each, lab)])
  return table([heading, ...rows])
}

/** How a run stands, with its result or its error. */
export function endingLines(run: Run): Line[] {
  const reply =
    isJsonObject(run.result) && run.policy.ledBy === 'model' ? run.result.reply : undefined
  const result = run.result === null ? [] : valueLines(figuresOf(run))
  const summary = summaryOf(run)
  const warning = run.ending === 'warning' && warningOf(run.result)
  const error = isToldByCall(run) ? null : run.error

  return [
    ...(typeof reply === 'string' ? [reply, ''] : []),
    [
      `Run ${run.id} `,
      statusWord(run.ending ?? run.status, inWords(run)),
      error ? `: ${error}` : '.',
    ],
    ...(warning ? [[toned('yellow', warning)]] : []),
    ...(summary ? [summary] : []),
    ...(typeof reply === 'string' ? [] : result),
  ]
}

/** A single call's own line has given the reason already. */
function isToldByCall({ policy, status, failedCall }: Run): boolean {
  return policy.ledBy === 'operator' && status === 'failed' && failedCall !== null
}

function inWords(run: Run): string {
  return run.ending === null ? run.status : whatBecameOf(run)
}

/** What comes before a run's history. */
export function openingLines(run: Run): Line[] {
  const facts = `${run.workflow}, started ${timestamp(run.createdAt)}`

  return [
    [toned('bold', clip(run.title, 100)), originOf(run)],
    [toned('dim', run.simulated ? `${facts}, in a lab with a simulated instrument` : facts)],
    ...valueLines(run.input),
    '',
  ]
}

export function closingLines(run: Run): Line[] {
  return ['', ...usageLines(run.usage?.models ?? []), ...endingLines(run)]
}

/** One row of a run's history, with its place among the others. */
export type Entry = { readonly seq: number; readonly lines: readonly Line[] }

export function entriesIn(run: Run, rows: Rows): Entry[] {
  const { checkpoints, messages, calls, questions, remarks } = rows

  return [
    ...checkpoints.map((row) => ({ seq: row.seq, lines: [checkpointLine(row)] })),
    ...messages.map((row) => ({ seq: row.seq, lines: saidIn(run, row) })),
    ...calls.map((row) => ({ seq: row.seq, lines: [callLine(row)] })),
    ...remarks.map((row) => ({ seq: row.seq, lines: [entry('note', 'bold', row.text)] })),
    ...questions.map((row) => ({
      seq: row.seq,
      lines: [...questionLines(row, undefined), ...(row.answer ? [answerLine(row.answer)] : [])],
    })),
  ]
}

/** A child conversation's first message is its parent's, and not the operator's. */
function saidIn({ parent }: Run, { step, body }: Message): Line[] {
  if (parent !== null && step < 0) return [entry('task', 'bold', body.text)]
  return [...sourceLines(body), ...messageLines(body)]
}

function checkpointLine({ id, label, name, at }: Checkpoint): Line {
  return [
    ...entry('checkpoint', 'dim', String(id)),
    toned('dim', `  ${timestamp(at).slice(11)}  ${clip(label ?? '', 80)}`),
    name === null ? '' : toned('bold', `  ${clip(name, 100)}`),
  ]
}

function originOf({ parent, branchedFrom, turn }: Run): string {
  if (turn !== null) return ` (turn ${turn} in the queue)`
  if (parent !== null) return ` (in run ${parent})`
  return branchedFrom === null ? '' : ` (from checkpoint ${branchedFrom})`
}
