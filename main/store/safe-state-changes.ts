import type { Value } from '../../instruments/contract.ts'
import type { Connection } from './connection.ts'
import { LED_BY } from './run-policy.ts'

/** What the safe state changes: the value that each parameter had, or null if that isn't known. */
export type SafeChanges = Readonly<Record<string, Value | null>>

/** Both lots of changes. An earlier value is the one that a run worked with, if it is known. */
export function withEarlier(later: SafeChanges, earlier: SafeChanges): SafeChanges {
  const known = Object.entries(earlier).filter(([, was]) => was !== null)
  return { ...earlier, ...later, ...Object.fromEntries(known) }
}

/** Those that could go on measuring. An outside agent's run is `completed` between its requests. */
const MAY_GO_ON = `parent IS NULL AND status != 'cancelled' AND ${LED_BY} != 'operator'
  AND (status != 'completed' OR (${LED_BY} = 'outside-agent' AND updatedAt > ?))`

const DAY_MS = 86_400_000

/** What the safe state has changed under each run, until the operator restores or keeps it. */
export class SafeStateChanges {
  readonly #connection: Connection

  constructor(connection: Connection) {
    this.#connection = connection
  }

  of(run: number): SafeChanges {
    const select = this.#connection.sql<{ parameter: string; was: Value | null }>(
      'SELECT parameter, was FROM safeStateChanges WHERE run = ?',
    )
    return Object.fromEntries(select.all(run).map(({ parameter, was }) => [parameter, was]))
  }

  noteForUnfinished(changes: SafeChanges): void {
    const select = this.#connection.sql<{ id: number }>(`SELECT id FROM runs WHERE ${MAY_GO_ON}`)
    this.#connection.commit(() => {
      for (const { id } of select.all(this.#connection.clock.now() - DAY_MS)) this.note(id, changes)
    })
  }

  /** A run that has an earlier change keeps that one's value, which is the one that it worked with. */
  note(run: number, changes: SafeChanges): void {
    const upsert = this.#connection.sql(`INSERT INTO safeStateChanges VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET was = coalesce(was, excluded.was)`)
    this.#connection.commit(() => {
      for (const [parameter, was] of Object.entries(changes)) upsert.run(run, parameter, was)
    })
  }

  settle(run: number, parameters: readonly string[]): void {
    const remove = this.#connection.sql(
      'DELETE FROM safeStateChanges WHERE run = ? AND parameter = ?',
    )
    this.#connection.commit(() => {
      for (const parameter of parameters) remove.run(run, parameter)
    })
  }
}
