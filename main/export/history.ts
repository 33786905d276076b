/** The rows of all kinds, in the order in which they were first written. */

import type { Message, ModelCall } from '../store/message-records.ts'
import type {
  BoardWrite,
  Call,
  Checkpoint,
  Measurement,
  Question,
  Remark,
} from '../store/records.ts'

export type Event =
  | ({ readonly type: 'message' } & Message)
  | ({ readonly type: 'call' } & Call)
  | ({ readonly type: 'model-call' } & ModelCall)
  | ({ readonly type: 'question' } & Question)
  | ({ readonly type: 'note' } & Remark)
  | ({ readonly type: 'blackboard' } & BoardWrite)
  | ({ readonly type: 'checkpoint' } & Checkpoint)
  | ({ readonly type: 'measurement' } & Measurement)

export function* typed<Type extends string, Row>(type: Type, rows: Iterable<Row>) {
  for (const row of rows) yield { type, ...row }
}

/** Merges lists that are each in order already, holding one row of each. */
export function* inOrder<Row extends Event>(lists: readonly Generator<Row>[]): Generator<Row> {
  const heads = lists.map((list) => ({ list, next: list.next() }))
  const seqOf = ({ next }: (typeof heads)[number]) => (next.done ? Infinity : next.value.seq)

  try {
    while (true) {
      const first = heads.reduce((a, b) => (seqOf(b) < seqOf(a) ? b : a))
      if (first.next.done) return

      yield first.next.value
      first.next = first.list.next()
    }
  } finally {
    // A database can't be closed while a query is under way.
    for (const list of lists) list.return(undefined)
  }
}
