/** What a campaign has done. */
import { FAULTS } from './faults.ts'
import { describeMoment } from './moments.ts'

const ANSWERS = {
  approve: 'Approvals',
  deny: 'Denials',
  happened: 'Doubts: it happened',
  retry: 'Doubts: do it again',
  restore: 'Restorings',
}

export class Tally {
  readonly trials = []
  readonly #counts = new Map<string, number>()

  add({ trials, ledger, remains: { calls, questions, frames } }) {
    this.trials.push(...trials)
    for (const { answer } of questions) if (answer) this.#count(ANSWERS[answer.kind])

    this.#count('Runs completed')
    this.#count('Commands in the ledger', ledger.length)
    this.#count('Calls refused', calls.filter(({ status }) => status === 'refused').length)
    this.#count('Frames marked as spoiled', frames.filter(({ labels }) => labels.spoiled).length)
  }

  /** For `console.table`. */
  get tables() {
    const byMoment = Map.groupBy(this.trials, describeMoment)
    const faults = Object.entries(FAULTS).map(([fault, { label }]) => {
      return [label, summaryOf(this.trials.filter((trial) => trial.fault === fault))]
    })
    const moments = [...byMoment].map(([label, { length }]) => [label, length]).sort()
    return [moments, this.#counts, faults].map((rows) => Object.fromEntries(rows))
  }

  #count(row: string, more = 1): void {
    this.#counts.set(row, (this.#counts.get(row) ?? 0) + more)
  }
}

function summaryOf(trials) {
  const times = trials.flatMap(({ safeMs }) => safeMs ?? []).sort((a, b) => a - b)
  return {
    trials: trials.length,
    'shutter to close': times.length,
    'median ms': times[Math.floor(times.length / 2)],
    'worst ms': times.at(-1),
  }
}
