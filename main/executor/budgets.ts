import { formatNumber } from '../../common/frames/units.ts'
import { type Json, valueAt } from '../../common/json.ts'
import type { Store } from '../store/store.ts'
import { NotSent } from './call-request.ts'
import { read } from './lab-parameter.ts'
import type { Tool } from './tool.ts'
import type { Toolbox } from './toolbox.ts'

/** The most that one run, with its children, may expose the sample to. */
export type Budget = { readonly acquisitions?: number; readonly exposureMs?: number }

type Spent = Required<Budget>

const MS_PER_UNIT = new Map([
  ['s', 1000],
  ['ms', 1],
  ['us', 0.001],
])

/** The parameter of these instruments that tells how long a frame is exposed, if one does. */
export function exposureParameterOf(lab: Toolbox, instruments: readonly string[]) {
  const parameter = lab.parametersOf(instruments).find(({ name }) => name === 'exposure')
  const msPerUnit = MS_PER_UNIT.get(parameter?.unit ?? '')
  return parameter && msPerUnit ? { parameter, msPerUnit } : undefined
}

/** Counts each run's acquisitions against the lab's budget. */
export class Budgets {
  readonly #budget: Budget
  readonly #store: Store
  readonly #toolbox: Toolbox

  constructor(budget: Budget, store: Store, toolbox: Toolbox) {
    this.#budget = budget
    this.#store = store
    this.#toolbox = toolbox
  }

  /** The exposure of one frame or count, if it is capped and a count time or `exposure` tells it. */
  async exposureOf({ name, kind, instruments }: Tool, input: Json): Promise<number | undefined> {
    const isTimed = kind === 'acquisition' || kind === 'series'
    if (!isTimed || this.#budget.exposureMs === undefined) return undefined

    if (name.endsWith('.count')) return 1000 * Number(valueAt(input, 'countTime')) || undefined

    // A call's own setting overrules the parameter, in a unit that only its driver knows.
    if (valueAt(input, 'exposure') !== undefined) return undefined

    const { parameter, msPerUnit = 0 } = exposureParameterOf(this.#toolbox, instruments) ?? {}
    const reading = parameter && (await read(parameter).catch(() => undefined))

    const ms = reading?.quality === 'good' ? Number(reading.value) * msPerUnit : Number.NaN
    return ms >= 0 ? ms : undefined
  }

  /**
   * Refuses an acquisition that would overspend. One of unknown exposure needs only some left.
   * `uncharged` has been spent besides.
   */
  check(run: number, exposureMs: number | undefined, uncharged: Budget = {}): void {
    const { acquisitions = Infinity } = this.#budget

    if (this.#spentBy(run, uncharged).acquisitions >= acquisitions) {
      throw new NotSent(
        'refused',
        `Run ${run} has spent its budget of ${acquisitions} acquisitions.`,
      )
    }
    this.checkExposure(run, exposureMs, uncharged)
  }

  checkExposure(run: number, exposureMs: number | undefined, uncharged: Budget): void {
    const { exposureMs: mostMs = Infinity } = this.#budget
    const spent = this.#spentBy(run, uncharged)

    if (spent.exposureMs >= mostMs || spent.exposureMs + (exposureMs ?? 0) > mostMs) {
      const [used, most] = [spent.exposureMs, mostMs].map((ms) => formatNumber(ms / 1000))
      const needed = exposureMs ? `, and this needs ${formatNumber(exposureMs / 1000)} s` : ''
      const reason = `Run ${run} has spent ${used} s of its ${most} s of exposure${needed}.`
      throw new NotSent('refused', reason)
    }
  }

  /** Refuses a series that the budget has no room for as a whole. */
  checkSeries(run: number, count: number): void {
    const { acquisitions = Infinity } = this.#budget
    const left = acquisitions - this.#spentBy(run).acquisitions
    if (count <= left) return

    const reason = `Run ${run} has ${Math.max(left, 0)} of its ${acquisitions} acquisitions left, and this needs ${count}.`
    throw new NotSent('refused', reason)
  }

  isSpent(run: number): boolean {
    const { acquisitions = Infinity, exposureMs = Infinity } = this.#budget
    const spent = this.#spentBy(run)
    return spent.acquisitions >= acquisitions || spent.exposureMs >= exposureMs
  }

  charge(run: number, { acquisitions = 0, exposureMs = 0 }: Budget): void {
    const upsert = this.#store.sql(`
      INSERT INTO spending VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET
        acquisitions = acquisitions + excluded.acquisitions,
        exposureMs = exposureMs + excluded.exposureMs`)
    this.#store.commit(() => upsert.run(run, acquisitions, exposureMs))
  }

  #spentBy(run: number, { acquisitions = 0, exposureMs = 0 }: Budget = {}): Spent {
    const source = 'SELECT acquisitions, exposureMs FROM spending WHERE run = ?'
    const charged = this.#store.sql<Spent>(source).get(run)
    return {
      acquisitions: acquisitions + (charged?.acquisitions ?? 0),
      exposureMs: exposureMs + (charged?.exposureMs ?? 0),
    }
  }
}
