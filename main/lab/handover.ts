/** The operator releases an instrument to its own software, and takes it back. */
import { InputError } from '../../common/errors.ts'
import { formatValue } from '../../common/frames/units.ts'
import { lookUp } from '../../common/nearest-name.ts'
import type { Guard } from '../executor/guard/guard.ts'
import { instrumentOf } from '../executor/lab-parameter.ts'
import { recordDeed } from '../store/deed-record.ts'
import type { Store } from '../store/store.ts'
import type { ActiveRun } from '../tasks/active-run.ts'
import type { TaskManager } from '../tasks/task-manager.ts'
import type { ConnectedLab } from './connect.ts'
import type { LabConfig } from './lab-config.ts'

/** How long a safe value may show no progress, and how long its write may go on. */
const CONFIRM_MS = 5000
const WRITE_MS = 15_000

/** A vendor's library may take its time to shut a camera down. */
const CLOSE_MS = 30_000

/** What releasing an instrument would do, for the operator to read first. */
export type ReleasePlan = {
  /** It, those that it is made of, and those that are made of any of these. */
  readonly instruments: readonly string[]
  /** What is set first, unless it is released as it is, such as `scope.shutter to closed`. */
  readonly safeValues: readonly string[]
  /** What the lab loses meanwhile. */
  readonly warnings: readonly string[]
}

type Parts = {
  readonly config: LabConfig
  readonly lab: ConnectedLab
  readonly tasks: TaskManager
  readonly guard: Guard
  readonly store: Store
}

export class Handover {
  readonly #parts: Parts
  /** The instruments that are on their way out, or back. */
  #inTransit: readonly string[] = []

  constructor(parts: Parts) {
    this.#parts = parts
  }

  plan(name: string): ReleasePlan {
    const instruments = this.#groupOf(name)
    const { safeValues, hasSafeState } = this.#parts.guard
    const unguarded = Object.keys(safeValues).filter((id) => instruments.includes(instrumentOf(id)))
    const lost = unguarded.map((id) => this.#safeText(id)).join(', or ')

    const warnings = [
      ...(lost && hasSafeState
        ? [`Meanwhile, neither Stop nor the watchdog can set ${lost}.`]
        : []),
      ...this.#interlocksOn(instruments).map((id) => {
        return `The interlock on ${id} can't be watched, so meanwhile nothing in the lab moves or measures.`
      }),
    ]
    const sent = this.#safeIdsFor(instruments).map((id) => this.#safeText(id))
    return { instruments, safeValues: sent, warnings }
  }

  /** Resolves when its drivers have closed. It is first made safe, unless it is to go `asIs`. */
  async release(name: string, asIs: boolean): Promise<ReleasePlan> {
    const plan = this.plan(name)
    const { instruments } = plan

    await this.#transit(instruments, async () => {
      await this.#parts.tasks.endLiveView(`${name} was released.`, instruments)
      this.#checkUnused(name, instruments)
      if (!asIs) await this.#makeSafe(name, instruments)
      // A run may have begun meanwhile.
      this.#checkUnused(name, instruments)
      await this.#letGo(name, instruments, asIs)
    })
    return asIs ? { ...plan, safeValues: [] } : plan
  }

  /** Connects afresh, and moves nothing. If that fails, all of it stays released. */
  async takeBack(name: string): Promise<string[]> {
    const { connections, releases } = this.#parts.lab
    this.#checkName(name)
    if (!releases.has(name)) throw new InputError(`${name} is not released.`)

    const instruments = releases.freedWith(name).filter((it) => connections.instruments.has(it))
    await this.#transit(instruments, async () => {
      try {
        await connections.connect(instruments)
        this.#acceptBack(name, instruments)
      } catch (error) {
        if (releases.has(name)) await connections.disconnect(instruments, CLOSE_MS)
        throw error
      }
    })
    return instruments
  }

  async #transit(instruments: readonly string[], work: () => Promise<void>): Promise<void> {
    const busy = instruments.find((name) => this.#inTransit.includes(name))
    if (busy) throw new InputError(`${busy} is still being released or taken back.`)

    this.#parts.tasks.leftAlone.touch()
    this.#inTransit = [...this.#inTransit, ...instruments]
    try {
      await work()
    } finally {
      this.#inTransit = this.#inTransit.filter((name) => !instruments.includes(name))
    }
  }

  #checkName(name: string): void {
    lookUp('instrument', name, [...this.#parts.lab.instruments.keys()], (each) => each)
  }

  #groupOf(name: string): string[] {
    const { connections, releases, toolbox } = this.#parts.lab
    this.#checkName(name)
    if (releases.has(name)) throw new InputError(`${name} is released already.`)

    return connections.withDependants(connections.withNeeded(toolbox.withReached([name])))
  }

  #interlocksOn(instruments: readonly string[]): string[] {
    const watched = this.#parts.config.interlocks.map(({ parameter }) => parameter)
    return [...new Set(watched)].filter((id) => instruments.includes(instrumentOf(id)))
  }

  /** A lab that loses an interlock is made safe as a whole. */
  #safeIdsFor(instruments: readonly string[]): string[] {
    const { guard } = this.#parts
    const ids = guard.hasSafeState ? Object.keys(guard.safeValues) : []
    if (this.#interlocksOn(instruments).length > 0) return ids
    return ids.filter((id) => instruments.includes(instrumentOf(id)))
  }

  #safeText(id: string): string {
    const { guard, lab } = this.#parts
    const unit = lab.toolbox.parameters.find((each) => each.id === id)?.unit ?? ''
    return `${id} to ${formatValue(guard.safeValues[id] ?? '', unit)}`
  }

  #checkUnused(name: string, instruments: readonly string[]): void {
    const { tasks } = this.#parts
    if (tasks.isCalling(instruments)) {
      throw new InputError(`A call on ${name} is under way. Let it end, or press Stop.`)
    }

    const isUser = ({ lease }: ActiveRun) =>
      lease.instruments.some((it) => instruments.includes(it))
    const user = tasks.holderOf(instruments) ?? tasks.active.all.find(isUser)?.id
    if (user !== undefined) throw new InputError(`Run ${user} is using ${name}. Pause it first.`)

    const [watched] = this.#interlocksOn(instruments)
    const [run] = tasks.active.underWay
    if (watched && run) {
      throw new InputError(`Run ${run.id} relies on the interlock on ${watched}. Pause it first.`)
    }
  }

  async #makeSafe(name: string, instruments: readonly string[]): Promise<void> {
    const { guard, tasks, lab } = this.#parts
    const ids = this.#safeIdsFor(instruments)
    await guard.safeState.readAll()

    const due = ids.filter((id) => !guard.safeState.isSeenSafe(id))
    const run = tasks.active.underWay.find(({ onlyWatches }) => !onlyWatches)
    const refuse = (why: string) =>
      new InputError(`${name} was not released. ${why} You can also release it as it is.`)

    if (due[0] === undefined) return
    if (run) throw refuse(`It would set ${this.#safeText(due[0])} under run ${run.id}. Pause that.`)

    const away = due.map((id) => lab.toolbox.whyOffline(id)).find(Boolean)
    if (away) throw refuse(`It can't be made safe while ${away}`)

    await guard.secureOnly([...new Set(due.map(instrumentOf))], `${name} was being released.`)
    await guard.safeState.settle(CONFIRM_MS, WRITE_MS)

    const failed = guard.safeState.unconfirmed.filter(({ id }) => ids.includes(id))
    if (failed.length > 0) throw refuse(failed.map((it) => guard.safeState.describe(it)).join(' '))
  }

  async #letGo(name: string, instruments: readonly string[], asIs: boolean): Promise<void> {
    const { lab, guard, store } = this.#parts

    // If the release can't be kept for the next engine, it isn't recorded either.
    store.commit(() => {
      const title = `Release ${instruments.join(', ')}${asIs ? ' as it is' : ''}`
      this.#record(`${name}.release`, title, instruments, { asIs })
      lab.releases.add(instruments)
    })
    const closing = lab.connections.disconnect(instruments, CLOSE_MS)
    guard.forgetReleased()

    const problems = await closing
    if (problems.length === 0) return
    throw new Error(
      `${name} is released, but its driver did not close. ${problems.join(' ')} If its own ` +
        'software finds it busy, quit Fiducial.',
    )
  }

  #acceptBack(name: string, instruments: readonly string[]): void {
    const { lab, store } = this.#parts
    const { offline } = lab.connections
    const away = instruments.find((each) => offline.has(each))
    if (away) {
      throw new InputError(
        `${name} is still released, since ${away} did not connect: ${offline.get(away)} If its ` +
          'own software is open, close that, and try again.',
      )
    }

    store.commit(() => {
      this.#record(`${name}.take_back`, `Take back ${instruments.join(', ')}`, instruments, {})
      lab.releases.remove(name)
    })
    lab.refresh(name)
  }

  #record(tool: string, title: string, instruments: readonly string[], input: { asIs?: boolean }) {
    recordDeed(this.#parts.store, this.#parts.tasks.lab, { tool, title, instruments, input })
  }
}
