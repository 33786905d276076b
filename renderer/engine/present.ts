/** The rows that tell how things stand now. A run's history is held only by what shows it. */
import type { Checkpoint } from '../../main/store/records.ts'
import { isManual } from '../runs/run-kinds.ts'
import { type Batch, type Mirror, merge } from './mirror.ts'
import type { Table } from './table.ts'

/** Of each kind, beside the rows that are still needed. */
const RECENT = 200

export function withPresent(mirror: Mirror, batches: readonly Batch[]): Mirror {
  const rows = merge(mirror, batches.map(presentIn))
  if (rows === mirror) return mirror

  const isByHand = (id: number | null) => {
    const run = id === null ? undefined : rows.runs.get(id)
    return id === null || (run !== undefined && isManual(run))
  }
  const open = rows.questions.filter(({ status }) => status === 'open')
  const askedAbout = new Set(open.map(({ call }) => call))

  return {
    ...rows,
    checkpoints: rows.checkpoints.pruned(RECENT, (all) => {
      return latestOfEachRun(all).filter(({ run }) => rows.runs.get(run)?.status !== 'completed')
    }),
    calls: recentOr(rows.calls, ({ id, run, endedAt }) => {
      return endedAt === null || askedAbout.has(id) || isByHand(run)
    }),
    questions: recentOr(rows.questions, ({ status }) => status === 'open'),
    grants: recentOr(rows.grants, ({ run }) => rows.runs.get(run)?.policy.approval === 'each-call'),
    frames: recentOr(rows.frames, ({ run, index }) => isByHand(run) && !index.frame),
  }
}

function presentIn(batch: Batch): Batch {
  const { seq, runs, checkpoints, calls, questions, grants, frames, remarks } = batch
  return { seq, runs, checkpoints, calls, questions, grants, frames, remarks }
}

function recentOr<Row extends { readonly id: number }>(
  table: Table<Row>,
  isNeeded: (row: Row) => boolean,
): Table<Row> {
  return table.pruned(RECENT, (rows) => {
    const byArrival = rows.toSorted((a, b) => b.asOf - a.asOf || b.id - a.id)
    return byArrival.filter((row, place) => place < RECENT || isNeeded(row))
  })
}

function latestOfEachRun<Row extends Checkpoint>(checkpoints: readonly Row[]): Row[] {
  return [...new Map(checkpoints.map((row) => [row.run, row])).values()]
}
