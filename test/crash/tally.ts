/** What a campaign has done, counted by workflow. */
import { KINDS, PHASES } from './moments.ts'

const INTERRUPTED = new Set([...Object.values(PHASES), ...Object.values(KINDS).map((k) => k.label)])

const ANSWERS = {
  approve: 'Approvals',
  deny: 'Denials',
  happened: 'Doubts: it happened',
  retry: 'Doubts: do it again',
  restore: 'Moves by hand restored',
}

const ROWS = [
  ...INTERRUPTED,
  'Kills',
  'Runs completed',
  'Commands in the ledger',
  'Calls refused',
  ...Object.values(ANSWERS),
]

export class Tally {
  readonly #counts = new Map<string, Record<string, number>>(ROWS.map((row) => [row, {}]))

  add({ workflow, kills, ledger, remains: { calls, questions } }) {
    const count = (row, more = 1) => {
      const counts = this.#counts.get(row)
      counts[workflow] = (counts[workflow] ?? 0) + more
    }

    for (const interrupted of kills) count(interrupted)
    for (const { answer } of questions) if (answer) count(ANSWERS[answer.kind])

    count('Kills', kills.length)
    count('Runs completed')
    count('Commands in the ledger', ledger.length)
    count('Calls refused', calls.filter(({ status }) => status === 'refused').length)
  }

  of(row: string): Record<string, number> {
    return this.#counts.get(row)
  }

  total(row: string): number {
    return Object.values(this.of(row)).reduce((sum, count) => sum + count, 0)
  }

  /** For `console.table`. */
  table(workflows: string[]) {
    const cells = (row) => workflows.map((workflow) => [workflow, this.of(row)[workflow] ?? 0])
    const line = (row) => ({ ...Object.fromEntries(cells(row)), all: this.total(row) })
    return Object.fromEntries(ROWS.map((row) => [row, line(row)]))
  }
}
