import { IN_SEGMENT, lineageOf } from './lineage.ts'
import type { Message, MessageBody } from './message-records.ts'
import type { Store } from './store.ts'

/** A conversation, read from either end so that the cost doesn't depend on its length. */
export interface History {
  /** The first message, which states the goal. */
  opening(): Message | undefined
  /** Reads lazily. Iterate without awaiting, and stop when enough has been read. */
  newestFirst(): Iterable<Message>
  /** The earliest messages that hold frames, oldest first. */
  firstWithFrames(count: number): Message[]
  /** The latest messages that hold frames, newest first. */
  lastWithFrames(count: number): Message[]
}

const WITH_FRAMES = `${IN_SEGMENT} AND json_array_length(body, '$.frames') > 0`

export function historyOf(store: Store, run: number): History {
  const lineage = lineageOf(store, run)

  // SQLite compiles a statement again whenever its LIMIT is bound, so the count is written in.
  function earliest(condition: string, count: number): Message[] {
    const source = `${condition} ORDER BY step, id LIMIT ${count}`
    const found = lineage.flatMap((segment) => store.messages.where(source, segment))
    return found.slice(0, count)
  }

  function latest(condition: string, count: number): Message[] {
    const source = `${condition} ORDER BY step DESC, id DESC LIMIT ${count}`
    return lineage
      .toReversed()
      .flatMap((segment) => store.messages.where(source, segment))
      .slice(0, count)
  }

  return {
    opening: () => earliest(IN_SEGMENT, 1)[0],
    firstWithFrames: (count) => earliest(WITH_FRAMES, count),
    lastWithFrames: (count) => latest(WITH_FRAMES, count),
    *newestFirst() {
      for (const segment of lineage.toReversed()) {
        yield* store.messages.iterate(`${IN_SEGMENT} ORDER BY step DESC, id DESC`, segment)
      }
    },
  }
}

/** A conversation that is not stored, such as one question about a frame. */
export function historyOfMessages(bodies: readonly MessageBody[]): History {
  const messages = bodies.map((body, id): Message => ({ id, run: 0, step: 0, seq: 0, at: 0, body }))
  const withFrames = messages.filter(({ body }) => 'frames' in body && body.frames.length > 0)

  return {
    opening: () => messages[0],
    newestFirst: () => messages.toReversed(),
    firstWithFrames: (count) => withFrames.slice(0, count),
    lastWithFrames: (count) => withFrames.toReversed().slice(0, count),
  }
}
