/** What an engine leaves for its watchdog, and for the next engine, in case it dies. */
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { enginesFolder, labelOf } from '../../lab/locations.ts'
import { replaceFile } from '../../lab/replace-file.ts'
import type { RecordedLab } from '../../store/fresh-run.ts'
import type { Values } from '../../store/records.ts'
import { recordSafeTry, type SafeTry } from '../../store/safe-state-record.ts'
import type { Store } from '../../store/store.ts'

/** These go down the pipe, as a line of JSON, since the lab file may hold secrets. */
export type Orders = {
  readonly owner: string
  readonly file: string
  readonly database: string
  /** The lab file as the engine read it. */
  readonly text: string
  readonly name: string
  readonly safeValues: Values
  readonly safeAfterMs: number
  /** Those that the safe state names, and those that they are made of. */
  readonly instruments: readonly string[]
  /** Those whose bridges set their own safe values. The watchdog never connects to them. */
  readonly entrusted: readonly string[]
  readonly lab: RecordedLab
  readonly webhook: string | undefined
}

const Debt = z.object({
  /** One engine's life. A watchdog acts only on a debt of its own engine's. */
  owner: z.string(),
  pid: z.int(),
  when: z.enum(['now', 'later']),
  changes: z.record(z.string(), z.union([z.number(), z.string(), z.null()])),
})

/** A lab is owed its safe state for as long as this file is there. */
export type Debt = z.infer<typeof Debt>

export function readDebt(lab: string): Debt | undefined {
  let text: string
  try {
    text = readFileSync(fileOf(lab), 'utf8')
  } catch {
    return undefined
  }

  try {
    return Debt.parse(JSON.parse(text))
  } catch {
    return { owner: '', pid: 0, when: 'now', changes: {} }
  }
}

export function writeDebt(lab: string, debt: Debt): void {
  replaceFile(fileOf(lab), JSON.stringify(debt))
}

export function clearDebt(lab: string): void {
  rmSync(fileOf(lab), { force: true })
}

/** Records what was sent for a dead engine, with the changes that its runs must be asked about. */
export function recordTries(
  store: Store,
  lab: RecordedLab,
  { changes }: Debt,
  tries: readonly SafeTry[],
): void {
  store.commit(() => {
    store.safeStateChanges.noteForUnfinished(changes)
    for (const attempt of tries) {
      recordSafeTry(store, lab, { ...attempt, from: changes[attempt.parameter] ?? undefined })
    }
  })
}

function fileOf(lab: string): string {
  return join(enginesFolder(), `${labelOf(lab)}.unsafe`)
}
