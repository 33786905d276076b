import { setImmediate as yieldThread } from 'node:timers/promises'
import { messageOf } from '../../common/errors.ts'
import { rootOf } from '../store/lineage.ts'
import type { Store } from '../store/store.ts'
import type { ActiveRun } from './active-run.ts'
import type { ActiveRuns } from './active-runs.ts'
import { Halt } from './halt.ts'
import type { Queue } from './queue.ts'
import { IS_BUSY, setStatus, windDown } from './run-rows.ts'

/** Long enough for a stopped call to be read back at rest. */
const WIND_DOWN_MS = 15_000

const PAUSING = 'Pausing, as soon as what is under way has ended.'

/** Brings runs to a halt, whether this engine is carrying them out or they wait in the database. */
export class Halting {
  readonly #store: Store
  readonly #active: ActiveRuns
  readonly #queue: Queue
  #stops = 0

  constructor(active: ActiveRuns, queue: Queue) {
    this.#store = active.services.store
    this.#active = active
    this.#queue = queue
    active.on('end', ({ id }) => active.services.emit({ kind: 'pausing', run: id, text: '' }))
  }

  /** How many Stops there have been, by which a run that is being admitted can tell of one. */
  get stops(): number {
    return this.#stops
  }

  /** Pauses a run with its parent and children, or every run that is under way. */
  pause(id?: number): void {
    const store = this.#store
    const underWay = store.runs.where(`parent IS NULL AND (${IS_BUSY} OR status = 'waiting')`)
    const root = id === undefined ? undefined : rootOf(store, id).id
    if (root === undefined || underWay.some((run) => run.id === root)) {
      this.#queue.hold('Pause was pressed.')
    }

    for (const run of underWay.filter((each) => each.id === (root ?? each.id))) {
      const active = this.#active.get(run.id)
      if (active) this.#pauseActive(active)
      else if (run.status === 'waiting') setStatus(store, run.id, 'paused')
    }
  }

  /** Pauses the monitors and loops that are under way, so that closing is no Stop. Returns them. */
  async pauseBackground(): Promise<number[]> {
    const runs = this.#active.underWay.filter(({ policy, halted }) => {
      return policy.background && !halted.aborted
    })
    for (const run of runs) run.halt(new Halt('paused'))

    await this.#active.ended(runs)
    return runs.map(({ id }) => id).filter((id) => this.#store.runs.get(id).status === 'paused')
  }

  /** Cancels on a remote caller's word. A doubt stays open, since only the operator settles one. */
  async cancelForCaller(id: number): Promise<void> {
    const active = this.#active.get(id)
    active?.halt(new Halt('cancelled'))

    if (active) await this.#active.ended([active])
    else windDown(this.#store, id, 'cancelled')
  }

  /** Halts every run, stops every instrument and applies the safe state. Returns what it couldn't. */
  async stopAll(reason = 'Stop was pressed.'): Promise<string[]> {
    const running = this.#active.all
    this.#stops++
    this.#queue.hold(reason)
    for (const run of running) run.halt(new Halt('stopped'))

    const [unsafe, unfinished] = await Promise.all([
      this.#active.safety.stop(reason),
      this.#windDown(running),
    ])
    return [...unsafe, ...unfinished]
  }

  #pauseActive(run: ActiveRun): void {
    run.halt(new Halt('paused'))
    if (run.haltedBy?.status !== 'paused') return
    run.services.emit({ kind: 'pausing', run: run.id, text: PAUSING })
  }

  async #windDown(running: readonly ActiveRun[]): Promise<string[]> {
    const store = this.#store
    try {
      // The instruments come first.
      await yieldThread()
      const dormant = store.runs
        .where(`status = 'waiting'`)
        .filter(({ id }) => !this.#active.get(id))
      for (const { id } of dormant) windDown(store, id, 'stopped')

      await store.clock.deadline(this.#active.ended(running), WIND_DOWN_MS, 'The stopped runs')
      return []
    } catch (error) {
      return [messageOf(error)]
    }
  }
}
