import { copyFileSync, mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { InputError } from '../../../../common/errors.ts'
import { openEngine } from '../../../../main/lab/engine.ts'
import { parseLab } from '../../../../main/lab/file/read-lab.ts'
import { WriteFailure } from '../../../../main/store/connection.ts'
import { withParents } from '../../../../main/store/lineage.ts'
import { isFileWorkUnderWay } from '../../../support/virtual-time.ts'
import { Hardware, NoReadback, turns } from './hardware.ts'
import { includes, OF_EVERY_ACT, OF_EVERY_CALL } from './invariants.ts'
import { ACTIONS, halted, nothingSaid, placeOf } from './operator.ts'
import { OF_THE_SHUTTER, SAFE_RUNS, Shutter } from './shutter.ts'
import { workflows } from './workflows.ts'

const HANG_MS = 10_000
const UNDER_WAY = `parent IS NULL AND status IN ('queued', 'running', 'waiting')`

/** Plays a script on a real engine. Throws if an invariant breaks, and returns what happened. */
export async function play({ allowed, fates, actions }, { model, folder }) {
  const world = new World(allowed, fates, model, mkdtempSync(join(folder, 'lab-')))
  await world.open()

  try {
    for (const action of actions) await world.take(action)
    await world.finish()
    return { calls: world.ordinaryActs, sends: world.shutter.sends }
  } finally {
    await world.close()
  }
}

class World {
  limit = 20
  said = nothingSaid()
  shutter = new Shutter(this)
  /** Every act but the safe state that reached the instrument, with what was then known of it. */
  ledger = []
  /** The outcomes that each call's row has ever shown. */
  outcomes = new Map()
  #breaches = []
  #pending = new Set()
  #engine
  #model
  #folder
  #lives = 0

  constructor(allowed, fates, model, folder) {
    this.allowed = allowed
    this.hardware = new Hardware(fates, {
      onAct: (act) => this.#witness(act),
      onArrival: (act, wasOpen) => this.shutter.noteArrival(act, wasOpen),
      onLight: () => this.shutter.noteReading(),
      fillDisk: () => this.fillDisk(),
    })
    this.#model = model
    this.#folder = folder
  }

  get store() {
    return this.#engine.store
  }

  get tasks() {
    return this.#engine.tasks
  }

  get isOpen() {
    return this.#engine?.store.isOpen ?? false
  }

  get ordinaryActs() {
    return this.store.calls.where(`effect = 'act' AND run NOT IN (${SAFE_RUNS})`)
  }

  get #database() {
    return join(this.#folder, `${this.#lives}.db`)
  }

  async open() {
    const { rig, hutch } = this.hardware
    const range = [-this.limit, this.limit]
    const file = {
      instruments: { rig: { driver: 'rig' }, hutch: { driver: 'hutch' } },
      models: [this.#model.config],
      limits: { 'rig.x': range, 'rig.z': range },
      approval: Object.fromEntries(this.allowed.map((tool) => [tool, 'allow'])),
      interlocks: [{ parameter: 'hutch.y', within: [-1, 1] }],
      safeState: { 'rig.shutter': 'closed' },
    }
    const drivers = { rig: async () => rig.driver, hutch: async () => hutch.driver }
    const config = await parseLab(JSON.stringify(file), { drivers })

    const mayMakeSafe = this.hardware.isTripped
    Object.assign(this.said, halted(), { hasGoneOnSinceStop: false, mayMakeSafe })
    const engine = await openEngine(config, this.#database, { workflows })
    this.#engine = engine
    engine.store.onCommit(() => engine === this.#engine && this.#observe())
    this.#observe()
    this.#hearFailedCommits(engine)

    // With nobody connected, the clock would decide when a run that waits gets the safe state.
    void engine.events(0, 'command').next()
  }

  async take(action) {
    await unlessRefused(() => ACTIONS[action.do](this, action))
    await (action.wait === 'rest' ? this.#rest() : turns(action.wait))
    if (action.wait === 'rest') await this.#expectSafe()
    this.#report()
  }

  /** Every commit fails from now on, until `mend`. */
  fillDisk() {
    if (this.isOpen) this.store.sql('PRAGMA query_only = ON').run()
  }

  /** The readbacks work, and the disk has room. */
  mend() {
    this.hardware.isBlind = false
    if (this.isOpen) this.store.sql('PRAGMA query_only = OFF').run()
  }

  /** Closing is a Stop if anything is running. `safeBecause` is a signal or an uncaught error. */
  async reopen(limit, safeBecause) {
    Object.assign(this.said, halted(), { mayMakeSafe: true })
    if (safeBecause) this.shutter.owe('an interruption')
    this.expectEnd(this.#engine.close({ safeBecause }))

    const easing = [
      { do: 'release', wait: 1 },
      { do: 'mend', wait: 1 },
    ]
    await this.#until(() => this.#pending.size === 0, ...easing)
    await this.#expectSafe()

    this.limit = limit
    await this.open()
  }

  /** The next engine gets the files as they are at this moment, as after a power cut. */
  async crash(hasArrived) {
    const [dead, left] = [this.#engine, this.#database]
    this.#lives++
    for (const suffix of ['', '-wal']) copyFileSync(left + suffix, this.#database + suffix)

    this.hardware.cutOff(hasArrived)
    this.shutter.noteCrash()
    this.mend()
    this.#engine = undefined
    await Promise.allSettled([...this.#pending, dead.close()])
    await this.open()
  }

  /** With a sound instrument and an operator who answers, every run and request must end. */
  async finish() {
    this.hardware.behave()
    await this.take({ do: 'recover', wait: 1 })
    await this.#until(
      () => this.#pending.size === 0 && !this.store.runs.first(UNDER_WAY),
      { do: 'agree', which: 0, wait: 'rest' },
      { do: 'startQueue', wait: 1 },
    )

    // A run that is halted rightly keeps the call for which it is to ask.
    for (const { id } of this.store.runs.where(`status IN ('paused', 'interrupted')`)) {
      await this.tasks.cancel(id)
    }
    await this.#until(() => this.shutter.isRecorded, { do: 'release', wait: 'rest' })

    for (const call of this.ordinaryActs) this.#judge(OF_EVERY_CALL, call, call)
    this.#judge(OF_THE_SHUTTER, this.shutter, 'At the end')
    this.#report()
  }

  async close() {
    this.hardware.cutOff(false)
    this.mend()
    await this.#engine?.close()
    rmSync(this.#folder, { recursive: true })
  }

  /** For a request that may take as long as the instrument does, such as Stop. */
  expectEnd(request) {
    const ending = unlessRefused(() => request)
      .catch((error) => this.#breaches.push(error.stack))
      .finally(() => this.#pending.delete(ending))
    this.#pending.add(ending)
  }

  isSafetysOwn(run) {
    return /^(Safe state|Interlock over)/.test(this.store.runs.get(run).title)
  }

  #hearFailedCommits(engine) {
    const { onFailure } = engine.store
    engine.store.onFailure = (reason) => {
      if (engine === this.#engine) {
        this.said.mayMakeSafe = true
        this.shutter.owe('a full disk')
      }
      onFailure(reason)
    }
  }

  /** The rule `safe`. A closing that the instrument is holding up is waited for later. */
  async #expectSafe() {
    const deadline = performance.now() + HANG_MS

    while (this.shutter.isOverdue) {
      if (performance.now() < deadline) await pause()
      else throw new Error(`Broken: safe. The shutter is open after ${this.shutter.owedFor}.`)
    }
  }

  #witness(act) {
    act.call = this.#callBehind(act)
    const hasArrivedBefore = this.ledger.some(({ call }) => call.id === act.call?.id)
    act.isSafeState = act.input.shutter === 'closed' && (!act.call || hasArrivedBefore)
    if (act.isSafeState) return this.shutter.noteSafeState(act)

    if (act.call) Object.assign(act, this.#circumstancesOf(act))

    this.#judge(OF_EVERY_ACT, act, { tool: act.tool, input: act.input, call: act.call?.id })
    if (act.call) this.ledger.push(act)
    this.shutter.noteAct(act)
  }

  /** The safe state may come while an engine is still opening. */
  #callBehind({ tool, input }) {
    if (!this.isOpen) return undefined

    const started = this.store.calls.where(`status = 'started' ORDER BY id DESC`)
    return started.find((call) => call.tool === tool && includes(call.sent, input))
  }

  #circumstancesOf({ call }) {
    const family = withParents(this.store, call.run).map(({ id }) => id)
    const run = this.store.runs.get(call.run)
    const isNumerical = ['scan', 'overreach', 'exposure'].includes(run.workflow)

    return {
      run,
      family,
      root: family.at(-1),
      place: placeOf(call),
      /** The acts between which no other run may come: a numerical run's, or those of one step. */
      stretch: isNumerical ? `${run.id}` : `${run.id}/${call.step}`,
      isUndoing: run.title.startsWith('Interlock over'),
      resumes: this.said.resumes.length,
    }
  }

  #observe() {
    const { store, hardware } = this
    for (const { id, status } of store.calls.where('endedAt IS NOT NULL')) {
      const act = !this.outcomes.has(id) && this.ledger.find(({ call }) => call.id === id)
      if (act) act.wasOnTarget = act.tool === 'rig.set' && includes(hardware.rig.values, act.input)
      this.outcomes.set(id, (this.outcomes.get(id) ?? new Set()).add(status))
    }

    this.shutter.observe()

    // A run that is not running holds nothing, and nor does one that an interlock is holding.
    const running = store.runs.where(`status = 'running'`).map(({ id }) => id)
    for (const act of this.ledger) {
      act.hasLetGo ||= hardware.isTripped || !running.includes(act.run.id)
    }
  }

  #judge(invariants, subject, description) {
    const broken = Object.entries(invariants).find(([, holds]) => !holds(subject, this))
    if (broken) this.#breaches.push(`Broken: ${broken[0]}. ${JSON.stringify(description)}`)
  }

  #report() {
    if (this.#breaches.length === 0) return

    const sent = this.ledger.map(({ place, input }) => `${place} ${JSON.stringify(input)}`)
    throw new Error([this.#breaches[0], 'Sent:', ...sent].join('\n'))
  }

  async #until(isOver, ...actions) {
    const deadline = performance.now() + HANG_MS
    while (!isOver()) {
      if (performance.now() > deadline) throw new Error(`Broken: nothing hangs.\n${this.#standing}`)
      for (const action of actions) await this.take(action)
    }
  }

  get #standing() {
    const runs = this.store.runs.where('true')
    return runs
      .map(({ id, parent, workflow, status }) => `${id} ${workflow} of ${parent}: ${status}`)
      .join('\n')
  }

  /** Only makes scripts more eventful: no invariant relies on the lab having come to rest. */
  async #rest() {
    for (let seq = -1; seq !== this.store.seq || isFileWorkUnderWay(); ) {
      seq = this.store.seq
      await pause()
      await turns(8)
    }
  }
}

const pause = () => new Promise((resolve) => setTimeout(resolve, 2))

/** Some actions make no sense at some moments, as an edit outside the limits or on a full disk. */
async function unlessRefused(action) {
  try {
    await action()
  } catch (error) {
    if (![InputError, WriteFailure, NoReadback].some((kind) => error instanceof kind)) throw error
  }
}
