import type { Message } from '../../main/store/message-records.ts'
import type { Call, Checkpoint, Question, Remark, Run } from '../../main/store/records.ts'
import type { Mirror } from '../engine/mirror.ts'
import { hasNewSource } from './new-source.ts'
import type { StepWindow } from './step-window.ts'

type Written =
  | { readonly kind: 'message'; readonly row: Message }
  | { readonly kind: 'call'; readonly row: Call }
  | { readonly kind: 'question'; readonly row: Question }
  | { readonly kind: 'checkpoint'; readonly row: Checkpoint }
  | { readonly kind: 'remark'; readonly row: Remark }

export type Entry = Written | { readonly kind: 'child'; readonly row: Run }

export const VIEWS = ['All', 'Checkpoints', 'Notes'] as const

export type View = (typeof VIEWS)[number]

/** What the operator sees of some steps, in the order in which it was written. */
export function entriesOf(window: StepWindow, children: readonly Run[]): Entry[] {
  const { rows } = window
  const messages = rows.messages.values().filter(isShown)

  const written = inOrder(
    rows.checkpoints.values().map((row) => ({ kind: 'checkpoint', row })),
    rows.remarks.values().map((row) => ({ kind: 'remark', row })),
    messages.map((row) => ({ kind: 'message', row })),
    rows.calls.values().map((row) => ({ kind: 'call', row })),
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
