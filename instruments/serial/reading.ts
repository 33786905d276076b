import { ContactLost } from '../../common/errors.ts'
import type { Reading, Value } from '../contract.ts'
import { goodReading } from '../reading.ts'
import type { Session } from './session/session.ts'

const LONGEST_WAIT_MS = 300

interface Memory {
  /** A reading whose query has yet to be sent. Those who ask until then can share it. */
  queued?: Promise<Reading>
  last?: Reading
}

/** The part of a reply that a profile's `match` picks: its first group, or all that it matched. */
export function picked(reply: string, match: RegExp | undefined): string | undefined {
  if (!match) return reply

  const found = match.exec(reply)
  return (found?.[1] ?? found?.[0])?.trim()
}

/** Reads when the line is free, or gives the last value as stale while a long command occupies the line. */
export function readerOf(
  current: () => Session,
  ask: (session: Session) => Promise<Value>,
): () => Promise<Reading> {
  // Nothing is remembered across a reconnection, in which the device may have been reset.
  const memories = new WeakMap<Session, Memory>()

  return async () => {
    const session = current()
    const memory = memories.get(session) ?? {}
    memories.set(session, memory)

    memory.queued ??= session.transaction(async () => {
      memory.queued = undefined
      memory.last = goodReading(await ask(session))
      return memory.last
    })

    const { promise: stale, resolve, reject } = Promise.withResolvers<Reading>()
    const timer = setInterval(() => {
      if (!session.hasBeenOccupiedFor(LONGEST_WAIT_MS)) return
      if (memory.last) resolve({ ...memory.last, quality: 'stale' })
      else
        reject(new ContactLost('It has not been read yet, and a long command occupies the line.'))
    }, LONGEST_WAIT_MS / 3)

    return Promise.race([memory.queued, stale]).finally(() => clearInterval(timer))
  }
}
