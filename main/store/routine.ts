/** Some steps of a run, without the thousands of calls in them that went as planned. */
import { setImmediate as yieldThread } from 'node:timers/promises'
import { IS_ROUTINE } from '../../common/routine.ts'
import { lineageOf } from './lineage.ts'
import type { Call, Measurement } from './records.ts'
import type { Steps } from './steps.ts'
import type { Store } from './store.ts'

/** A step's routine calls: how many of each tool, and the `seq` and `at` of the first. */
export type Tally = Pick<Call, 'step' | 'seq' | 'at'> & {
  readonly tools: Readonly<Record<string, number>>
}

/** `calls` are the others, and `measurements` those that are marked. */
export type Routine = {
  readonly seq: number
  readonly tallies: Tally[]
  readonly calls: Call[]
  readonly measurements: Measurement[]
}

type Count = Pick<Call, 'tool' | 'seq' | 'at'> & { count: number; isRoutine: 0 | 1 }

/** After so many, the thread gets a rest. */
const CALLS_AT_ONCE = 2000

const IN_STEP = 'run = @run AND step = @step'

const NEXT_STEP = 'SELECT min(step) FROM calls WHERE run = @run AND step >= @from AND step < @to'

const COUNTS = `SELECT tool, ${IS_ROUTINE} AS isRoutine, count(*) AS count, min(seq) AS seq, min(at) AS at
  FROM calls WHERE ${IN_STEP} GROUP BY 1, 2 ORDER BY 4`

export async function routineOf(
  store: Store,
  id: number,
  steps: Required<Steps>,
): Promise<Routine> {
  const routine: Routine = { seq: store.seq, tallies: [], calls: [], measurements: [] }
  const selectStep = store.sql<number | null>(NEXT_STEP).pluck()
  let counted = 0

  for (const { run, before } of lineageOf(store, id)) {
    const to = Math.min(steps.to, before)
    const stepFrom = (from: number) => store.read(() => selectStep.get({ run, from, to })) ?? to

    for (let step = stepFrom(steps.from); step < to; step = stepFrom(step + 1)) {
      counted += addStep(store, { run, step }, routine)
      if (counted < CALLS_AT_ONCE) continue
      counted = 0
      await yieldThread()
    }

    const marked = 'run = ? AND step >= ? AND step < ? AND mark IS NOT NULL'
    routine.measurements.push(...store.measurements.where(marked, run, steps.from, to))
  }
  return routine
}

/** Returns how many calls it has. */
function addStep(store: Store, place: Pick<Call, 'run' | 'step'>, routine: Routine): number {
  const counts = store.read(() => store.sql<Count>(COUNTS).all(place))
  const [first, ...others] = counts.filter(({ isRoutine }) => isRoutine)

  if (first) {
    const tools = Object.fromEntries([first, ...others].map(({ tool, count }) => [tool, count]))
    routine.tallies.push({ step: place.step, seq: first.seq, at: first.at, tools })
  }
  if (counts.some(({ isRoutine }) => !isRoutine)) {
    routine.calls.push(...store.calls.where(`${IN_STEP} AND NOT ${IS_ROUTINE}`, place))
  }
  return counts.reduce((sum, { count }) => sum + count, 0)
}
