/** What a run last read of its instruments, and how that compares with now. */
import { formatValue } from '../../../common/frames/units.ts'
import { unlessAborted } from '../../../common/signals.ts'
import type { Value } from '../../../instruments/contract.ts'
import { agrees, isWritable, type LabParameter } from '../../executor/lab-parameter.ts'
import { lastValuesOf, snapshotOf } from '../../executor/snapshot.ts'
import type { Position } from '../../store/positions.ts'
import type { Difference, Values } from '../../store/records.ts'
import { isNoise } from './noise.ts'
import { acceptLab, hasLabChanged } from './redefined.ts'
import type { Tenant } from './tenant.ts'

export type Changed = { readonly differences: readonly Difference[]; readonly labChanged: boolean }

/** What a run's grant reaches: the instruments, and the parameters that it may set. */
export type Reach = { readonly instruments: readonly string[]; readonly uses: readonly string[] }

/** The settings that a run depends on even if it never sets them. */
const OPTICS = /^(z|focus|exposure)$/i

export class Readbacks {
  readonly #run: Tenant
  readonly #reach: Reach
  /** How often the lab had written each parameter when they were last compared. */
  #writesSeen: ReadonlyMap<string, number> | undefined

  constructor(run: Tenant, reach: Reach) {
    this.#run = run
    this.#reach = reach
  }

  /** A shutter that Stop closed matters to a run, whichever instrument it belongs to. */
  get watched(): LabParameter[] {
    const { policy, services } = this.#run
    const { parameters, safeValues } = services.toolbox

    return parameters.filter(isWritable).filter(({ id, instrument }) => {
      return (
        policy.lease !== 'run' || this.#reach.instruments.includes(instrument) || id in safeValues
      )
    })
  }

  /**
   * Compares the instruments with the run's last readbacks, and starts tracking what it didn't. At
   * its start, and `afterSleep`, a numerical run waits only for what it depends on.
   */
  async compare(afterSleep: boolean): Promise<Changed & { readonly present: Values }> {
    const run = this.#run
    const { positions } = run.services.store
    const { watched } = this
    const before = positions.latest(run.id)
    const isNew = positions.of(run.id).length === 0

    const isBrief = run.policy.lease === 'run' && (isNew || afterSleep)
    const reading = isBrief ? this.#readBriefly(watched, afterSleep) : snapshotOf(watched)
    const present = await unlessAborted(reading, run.halted)
    const judging = Object.entries(present).map(([id, now]) => this.#judge(id, before[id], now))
    const differences = (await unlessAborted(Promise.all(judging), run.halted)).flat()
    this.#writesSeen = new Map(watched.map(({ id, last }) => [id, last.writes]))

    const hasTracked = this.#track(present)
    if (isNew && hasTracked) acceptLab(run)
    return { differences, labChanged: hasLabChanged(run), present }
  }

  /** Takes the instruments as they now are to be where the run left them. */
  accept({ differences }: Changed): void {
    const run = this.#run
    const { store } = run.services
    const values = Object.fromEntries(differences.map(({ parameter, now }) => [parameter, now]))
    const runs = run.sponsors.map((sponsor) => sponsor.run)

    store.commit(() => {
      store.positions.update(runs, values)
      acceptLab(run)
    })
  }

  /** What the run doesn't depend on counts as it was last read. */
  async #readBriefly(watched: readonly LabParameter[], afterSleep: boolean): Promise<Values> {
    const { store, toolbox, clock } = this.#run.services
    const axes = toolbox.imagers.flatMap((imager) => Object.values(imager.axes ?? {}))
    const isNeeded = (each: LabParameter) =>
      this.#reach.uses.includes(each.id) || axes.includes(each) || OPTICS.test(each.name)
    const others = watched.filter((each) => !isNeeded(each))

    const began = clock.elapsed()
    const needed = await snapshotOf(watched.filter(isNeeded))
    await toolbox.reader.refreshBriefly(others)
    if (afterSleep) return { ...lastValuesOf(others), ...needed }

    // What a new run finds is its starting point, so an old reading won't do. The rest come later.
    const fresh = () => lastValuesOf(others.filter(({ last }) => last.isSince(began)))
    void toolbox.reader.refresh(others).then(() => store.defer(() => this.#trackLate(fresh())))
    return { ...fresh(), ...needed }
  }

  /** What is only noise becomes the run's last readback. */
  async #judge(id: string, was: Value | undefined, now: Value): Promise<Difference[]> {
    const { store, toolbox } = this.#run.services
    const parameter = toolbox.parameter(id)
    if (was === undefined || agrees(parameter, now, was)) return []

    if (this.#run.conditions.isExpected(id, now)) {
      const runs = this.#run.sponsors.map(({ run }) => run)
      store.positions.update(runs, { [id]: now })
      return []
    }

    const difference = { parameter: id, unit: parameter.unit, was, now }
    const isUntouched = this.#writesSeen?.get(id) === parameter.last.writes
    const isUsed = this.#reach.uses.includes(id) || id in toolbox.safeValues
    if (!(await isNoise(parameter, difference, { isUsed, isUntouched }))) return [difference]

    if (!isUsed) store.positions.update([this.#run.id], { [id]: now })
    return []
  }

  /** Returns whether any of these was not yet tracked. */
  #track(present: Values): boolean {
    const { id, policy, services } = this.#run
    const untracked = positionsOf(present, Object.keys(services.store.positions.latest(id)))
    if (untracked.length === 0) return false

    // A conversation commits its model's reply before it acts, and these can ride with that.
    const write = () => services.store.positions.track(id, untracked)
    if (policy.lease === 'reply') services.store.defer(write)
    else write()
    return true
  }

  #trackLate(present: Values): void {
    const { id, services } = this.#run
    const { positions } = services.store
    const known = positions.of(id).map(({ parameter }) => parameter)
    positions.track(id, positionsOf(present, known))
  }
}

/** Empty if nothing has changed. */
export function describeChanges({ differences, labChanged }: Changed): string {
  const bySafeState = differences.filter((each) => each.isBySafeState).map(sentenceFor)
  const byOthers = differences.filter((each) => !each.isBySafeState).map(sentenceFor)
  if (labChanged) byOthers.push("The lab file's instruments or limits have changed.")

  return [
    ...(bySafeState.length > 0 ? ['The safe state has been sent:', ...bySafeState] : []),
    ...(byOthers.length > 0 ? ['Changed from outside this run:', ...byOthers] : []),
  ].join(' ')
}

function sentenceFor({ parameter, unit, was, now, isGuess }: Difference): string {
  const before = `${isGuess ? 'may have been' : 'was'} ${formatValue(was, unit)}`
  return `${parameter} ${before} and is now ${formatValue(now, unit)}.`
}

function positionsOf(present: Values, except: readonly string[]): Position[] {
  return Object.entries(present)
    .filter(([parameter]) => !except.includes(parameter))
    .map(([parameter, now]) => ({ parameter, origin: now, latest: now }))
}
