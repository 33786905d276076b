import { isRoutine } from '../../common/routine.ts'
import type { Message } from '../../main/store/message-records.ts'
import type {
  Call,
  Checkpoint,
  Measurement,
  Question,
  Remark,
  Run,
} from '../../main/store/records.ts'
import type { Tally } from '../../main/store/routine.ts'
import type { Mirror } from '../engine/mirror.ts'
import { hasNewSource } from './new-source.ts'
import { type StepWindow, talliesOf } from './step-window.ts'

type Written =
  | { readonly kind: 'message'; readonly row: Message }
  | { readonly kind: 'call'; readonly row: Call }
  | { readonly kind: 'question'; readonly row: Question }
  | { readonly kind: 'checkpoint'; readonly row: Checkpoint; readonly fold?: Fold }
  | { readonly kind: 'remark'; readonly row: Remark }
  | { readonly kind: 'mark'; readonly row: Measurement }
  | { readonly kind: 'fold'; readonly row: Fold }

/** The routine calls of one step, or with `to` of all from there up to that step. */
export type Fold = Tally & {
  readonly to?: number
  readonly children?: number
  readonly isOpen: boolean
}

export type Entry = Written | { readonly kind: 'child'; readonly row: Run }

export const VIEWS = ['All', 'Checkpoints', 'Notes'] as const

export type View = (typeof VIEWS)[number]

/** The steps whose routine calls are unfolded, and such of those calls as had to be fetched. */
export type Unfolded = { readonly steps: readonly number[]; readonly calls: readonly Call[] }

const ALL_FOLDED: Unfolded = { steps: [], calls: [] }

/** What the operator sees of some steps, in the order in which it was written. */
export function entriesOf(
  window: StepWindow,
  children: readonly Run[],
  unfolded = ALL_FOLDED,
): Entry[] {
  const { rows, talliedTo = Infinity } = window
  const isOpen = ({ step }: Call | Tally) => unfolded.steps.includes(step)
  const isFolded = (call: Call) => call.step >= talliedTo && isRoutine(call)
  const tallies = [...window.tallies, ...talliesOf(rows.calls.filter(isFolded))]
  const calls = [
    ...rows.calls.filter((call) => !isFolded(call) || isOpen(call)),
    ...unfolded.calls.filter(
      (call) =>
        isOpen(call) &&
        !rows.calls.has(call.id) &&
        call.step >= window.from &&
        call.step < window.to,
    ),
  ]
  const messages = rows.messages.values().filter(isShown)

  const written = inOrder(
    rows.checkpoints.values().map((row) => ({ kind: 'checkpoint', row })),
    rows.remarks.values().map((row) => ({ kind: 'remark', row })),
    messages.map((row) => ({ kind: 'message', row })),
    tallies.map((tally) => ({ kind: 'fold', row: { ...tally, isOpen: isOpen(tally) } })),
    calls.map((row) => ({ kind: 'call', row })),
    rows.measurements.values().map((row) => ({ kind: 'mark', row })),
    rows.questions.filter(isSettled).map((row) => ({ kind: 'question', row })),
  )

  const since = window.from > 0 ? (written[0]?.row.at ?? 0) : 0
  const until = window.to < Infinity ? (written.at(-1)?.row.at ?? 0) : Infinity
  const begun = children.filter(({ createdAt }) => createdAt >= since && createdAt <= until)
  return withChildren(written, begun)
}

export function notesIn({ checkpoints, remarks }: Mirror): Entry[] {
  return inOrder(
    checkpoints.filter(({ name }) => name !== null).map((row) => ({ kind: 'checkpoint', row })),
    remarks.values().map((row) => ({ kind: 'remark', row })),
  )
}

export function keyOf({ kind, row }: Entry): string {
  if (kind === 'fold') return `${row.to === undefined ? 'fold' : 'stretch'} ${row.step}`
  return `${kind} ${row.id}`
}

/** Each kind is in order already, so the sort only has to merge them. */
function inOrder(...kinds: Written[][]): Written[] {
  return ([] as Written[]).concat(...kinds).sort((a, b) => a.row.seq - b.row.seq)
}

/** A run has no sequence number, so a child is placed by the time at which it began. */
function withChildren(written: readonly Written[], children: readonly Run[]): Entry[] {
  const entries: Entry[] = []
  let placed = 0

  function placeChildrenBefore(time: number) {
    for (let row = children[placed]; row && row.createdAt < time; row = children[++placed]) {
      entries.push({ kind: 'child', row })
    }
  }

  for (const entry of written) {
    placeChildrenBefore(entry.row.at)
    entries.push(entry)
  }
  placeChildrenBefore(Infinity)
  return entries
}

function isShown(message: Message, at: number, all: readonly Message[]): boolean {
  return saysSomething(message) || hasNewSource(message, at, all)
}

/** A call and a flow's task have entries of their own, which these messages would repeat. */
function saysSomething({ body }: Message): boolean {
  if (body.role === 'notice') return !['started', 'completed'].includes(body.flow?.kind ?? '')
  if (body.role !== 'assistant') return body.role !== 'tool'
  return Boolean(body.text.trim() || body.cutShort || body.warnings?.length)
}

/** An open question has a card, and the answer to an approval shows on its call, but for a grant. */
function isSettled({ status, body, answer }: Question): boolean {
  const gaveGrant = answer?.kind === 'approve' && answer.grant !== undefined
  return status === 'answered' && (body.kind !== 'approval' || gaveGrant)
}
