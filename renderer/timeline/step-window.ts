/** The stretch of a run's steps that a timeline holds. */
import { isMarked, isRoutine } from '../../common/routine.ts'
import type { Call, HistoryRow } from '../../main/store/records.ts'
import type { Tally } from '../../main/store/routine.ts'
import type { Changes } from '../../main/store/rows.ts'
import { type Batch, emptyMirror, type Mirror, merge } from '../engine/mirror.ts'

/** From step `from` up to, but without, `to`, which is Infinity while it takes in new steps. */
export type Span = { readonly from: number; readonly to: number }

export type StepWindow = Span & {
  readonly run: number
  /** The run's latest step, which may lie beyond it. */
  readonly last: number
  readonly rows: Mirror
  /** If it folds its routine calls: those before this step are tallied, and are not among its rows. */
  readonly talliedTo?: number
  readonly tallies: readonly Tally[]
}

/** A window has so many steps on each side of the one asked for, and moves on by as many. */
const REACH = 250

/** One that is being read stays where it is, and ends once it has grown to this. */
const MOST_STEPS = 8 * REACH

/** Around `step`, or with none at the end. */
export function spanAround(step: number | undefined, last: number): Span {
  if (step !== undefined && step + REACH <= last) {
    const from = Math.max(step - REACH, 0)
    return { from, to: from + 2 * REACH > last ? Infinity : from + 2 * REACH }
  }
  return { from: Math.max(Math.floor(last / REACH) - 1, 0) * REACH, to: Infinity }
}

/** With the feed's news. Unless it `isHeld`, a window at the end lets its oldest steps go. */
export function advance(window: StepWindow, changes: Changes, isHeld: boolean): StepWindow {
  const own = changes.checkpoints.filter(({ run }) => run === window.run)
  const last = Math.max(window.last, ...own.map(({ step }) => step))
  const span = nextSpan(window, last, isHeld)

  const kept = span.from === window.from ? window.rows : without(window.rows, span.from)
  const rows = merge(kept, [newsFor({ ...window, ...span }, changes)])
  const isSame = rows === window.rows && last === window.last
  return isSame ? window : tallied({ ...window, ...span, last, rows })
}

/** A finished step's routine calls are only counted, so that a long stack takes no more memory. */
function tallied(window: StepWindow): StepWindow {
  const { talliedTo = Infinity, from, last, rows } = window
  if (talliedTo >= last) return window

  const isOver = (call: Call) => call.step >= talliedTo && call.step < last && isRoutine(call)
  const tallies = [
    ...window.tallies.filter(({ step }) => step >= from),
    ...talliesOf(rows.calls.filter(isOver)),
  ]
  const calls = emptyMirror.calls.with(rows.calls.filter((call) => !isOver(call)))
  return { ...window, talliedTo: last, tallies, rows: { ...rows, calls } }
}

export function talliesOf(calls: readonly Call[]): Tally[] {
  return [...Map.groupBy(calls, ({ step }) => step).values()].map((ofStep) => {
    const { step = 0, seq = 0, at = 0 } = ofStep[0] ?? {}
    const byTool = Map.groupBy(ofStep, ({ tool }) => tool)
    const tools = Object.fromEntries([...byTool].map(([tool, { length }]) => [tool, length]))
    return { step, seq, at, tools }
  })
}

function nextSpan({ from, to }: Span, last: number, isHeld: boolean): Span {
  if (to !== Infinity) return { from, to }
  if (isHeld) return { from, to: last < from + MOST_STEPS ? to : from + MOST_STEPS }
  return { from: Math.max(from, spanAround(undefined, last).from), to }
}

/** A branch also holds rows of its ancestors, which may change too. */
function newsFor({ run, from, to, rows, talliedTo }: StepWindow, changes: Changes): Batch {
  const isTallied = (call: Call) =>
    call.step < (talliedTo ?? -1) && isRoutine(call) && !rows.calls.has(call.id)
  const isIn = (held: Pick<Set<number>, 'has'>) => (row: HistoryRow) => {
    const step = Math.max(row.step, 0)
    return (row.run === run || held.has(row.id)) && step >= from && step < to
  }

  return {
    seq: changes.seq,
    checkpoints: changes.checkpoints.filter(isIn(rows.checkpoints)),
    messages: changes.messages.filter(isIn(rows.messages)),
    calls: changes.calls.filter(isIn(rows.calls)).filter((call) => !isTallied(call)),
    measurements: changes.measurements.filter(isMarked).filter(isIn(rows.measurements)),
    questions: changes.questions.filter(isIn(rows.questions)),
    remarks: changes.remarks.filter(isIn(rows.remarks)),
    inbox: changes.inbox.filter((item) => item.run === run),
  }
}

function without(rows: Mirror, from: number): Mirror {
  const isLater = ({ step }: HistoryRow) => step >= from
  const { checkpoints, messages, calls, questions, remarks, measurements } = emptyMirror

  return {
    ...rows,
    checkpoints: checkpoints.with(rows.checkpoints.filter(isLater)),
    messages: messages.with(rows.messages.filter(isLater)),
    calls: calls.with(rows.calls.filter(isLater)),
    questions: questions.with(rows.questions.filter(isLater)),
    measurements: measurements.with(rows.measurements.filter(isLater)),
    remarks: remarks.with(rows.remarks.filter(isLater)),
  }
}
