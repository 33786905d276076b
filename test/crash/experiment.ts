/** One run on a new database, taken to its end through as many faults and engines as it needs. */
import { globSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { stringify } from 'yaml'
import { clientFor } from '../../main/server/reach.ts'
import { Breach, breach } from './breach.ts'
import { checkDatabase } from './check-database.ts'
import { checkLedger } from './check-ledger.ts'
import { isSetback } from './check-result.ts'
import {
  checkBridgeRecord,
  checkSafe,
  checkSafeRecord,
  checkStill,
  comesTrue,
  isRecorded,
} from './check-safe.ts'
import { endsEngine, FAULTS } from './faults.ts'
import { Instrument } from './instrument.ts'
import { FLOW, JOBS, labFor, SCRIPTS } from './jobs.ts'
import { Life } from './life.ts'
import { startModel } from './model.ts'
import type { Moment } from './moments.ts'
import { Operator } from './operator.ts'
import { isAlive, killIfAlive } from './processes.ts'
import { remainsIn, safeRecordsIn, startedCallsIn, statusIn } from './remains.ts'

const STUCK_MS = 120_000
const DYING_MS = 10_000
const SHARE_MOVED_BY_HAND = 0.2

export class Experiment {
  readonly folder = mkdtempSync(join(tmpdir(), 'fiducial-crash-'))

  /** The faults that struck an unfinished run, each with the time that the shutter took to close. */
  readonly trials = []

  /** The calls that came to nothing while a fault other than a kill could have been the cause. */
  readonly excused = new Set()

  instrument
  operator
  readonly #workflow
  readonly #random
  readonly #isGuarded
  readonly #killed = new Set()
  #watchdogs = []
  #model
  #life
  #deal
  #hasExcuse = false
  #lastCall = 0
  /** A trial whose shutter the next engine is to find closed, or to close. */
  #owed

  constructor(workflow, random, isGuarded) {
    this.#workflow = workflow
    this.#random = random
    this.#isGuarded = isGuarded
  }

  /** Deals up to `mostTrials` faults from `moments`. Returns what the database holds at the end. */
  async play(moments: Iterator<Moment>, mostTrials: number) {
    this.#deal = () => (this.trials.length < mostTrials ? moments.next().value : undefined)
    await this.#setUp()

    try {
      while (!(await this.#live())) await this.#afterDeath(this.#life)
      await this.#outliveWatchdogs()
      const remains = await this.#examine()
      checkBridgeRecord(this.instrument.ledger, remains.calls)
      return remains
    } finally {
      await this.#tearDown()
    }
  }

  remove() {
    rmSync(this.folder, { recursive: true, force: true })
  }

  async #setUp() {
    const reach = (kind) => this.#life.reach(kind)

    this.instrument = new Instrument({
      reach,
      isEngine: (pid) => pid === this.#life.pid,
      startedCalls: () => startedCallsIn(this.folder),
      random: this.#random,
    })
    await this.instrument.listen()
    this.#model = await startModel({ reach, scripts: SCRIPTS })
    this.operator = new Operator(this.#workflow, this.instrument.ledger, this.#random)

    const { url } = this.instrument.server
    const lab = labFor(JOBS[this.#workflow], url, this.#model.config, this.#isGuarded)
    writeFileSync(join(this.folder, 'instrument.txt'), new URL(url).host)
    writeFileSync(join(this.folder, 'lab.yaml'), stringify(lab))
    writeFileSync(join(this.folder, 'flow.yaml'), stringify(FLOW))
    if (JOBS[this.#workflow].isNumerical) this.instrument.state.shutter = 'open'
  }

  async #tearDown() {
    await this.#life?.kill()
    for (const pid of [...this.#watchdogs, ...(this.#life?.watchdogs ?? [])]) killIfAlive(pid)
    this.instrument.bridges.slice(-1).forEach(killIfAlive)
    this.instrument.mend()
    this.instrument.server.close()
    this.#model.close()
  }

  /** Resolves, once the engine is gone, to whether the operator saw the run end. */
  async #live() {
    const life = new Life(this.folder, this.instrument, this.#deal())
    this.#life = life
    void life.exited.then(() => this.#endCountdown(life))

    const stuck = sleep(STUCK_MS, undefined, { ref: false }).then(() => {
      throw breach('result', `The run is stuck, while ${life.phase}. ${life.errors}`)
    })
    const unlessStuck = (work) => Promise.race([work, stuck])

    const hasEnded = await unlessStuck(this.#serve(life))
    await unlessStuck(hasEnded ? life.end() : life.ended)

    this.#watchdogs.push(...life.watchdogs)
    if (life.wasKilled) this.#killed.add(life.pid)
    return hasEnded
  }

  /** A kill just after the run's end leaves a watchdog that rightly waits minutes, for `safeAfter`. */
  #endCountdown({ watchdogs }) {
    const isLater = (file) => readFileSync(file, 'utf8').includes('"when":"later"')
    const debts = globSync(join(this.folder, 'engines/*.unsafe'))
    if (debts.some(isLater) && statusIn(this.folder) === 'completed') watchdogs.forEach(killIfAlive)
  }

  async #serve(life) {
    const { ledger } = this.instrument
    const before = ledger.length
    const address = await life.address
    checkStill(ledger.slice(before).filter(({ isOrphan }) => !isOrphan))
    if (!address) return false

    await this.#collectDebt(life)
    for (const api = clientFor(address); ; life.aim(this.#deal())) {
      if (await this.#attend(api, life)) return true
      if (!life.strike || endsEngine(life.strike.fault)) return false
      await this.#rideOut(life)
    }
  }

  async #attend(api, life) {
    try {
      return await this.operator.attend(api, life)
    } catch (error) {
      if (error instanceof Breach) throw error

      // A connection breaks a little before its engine is known to be dead.
      if (!life.strike) await Promise.race([life.ended, sleep(DYING_MS, undefined, { ref: false })])
      if (life.strike) return false
      throw breach('result', `The engine refused the operator: ${error.message} ${life.errors}`)
    }
  }

  /** The operator is away until the shutter has closed, and then puts right what went wrong. */
  async #rideOut(life) {
    const { strike } = life
    const trial = this.#count(strike)
    const isClosed = () => this.instrument.state.shutter === 'closed'
    const isOver = () => isClosed() || statusIn(this.folder) === 'completed'

    const isGoingOn = () => !isOver() && ['running', 'queued'].includes(statusIn(this.folder))
    while (FAULTS[strike.fault].isOfCall && isGoingOn()) await sleep(20)

    const since = FAULTS[strike.fault].isOfCall ? Date.now() : strike.at
    await comesTrue(strike.fault === 'trip' ? isClosed : isOver, since)
    if (strike.fault === 'trip' || isClosed() || !isOver()) {
      trial.safeMs = checkSafe(this.instrument, strike, since)
    }

    life.mend()
    await this.#expectRecord(life)
  }

  async #expectRecord({ pid }) {
    const { clients, ledger } = this.instrument
    const client = clients.findLast((each) => each.pid === pid)
    if (await comesTrue(() => isRecorded(client, ledger, safeRecordsIn(this.folder)))) return
    throw breach('recorded', 'The engine has not recorded the safe state that it sent.')
  }

  async #afterDeath(life) {
    const { strike, errors, watchdogs } = life
    const [code] = await life.ended
    if (!strike) throw breach('result', `The engine died by itself. ${errors}`)
    if (strike.fault === 'uncaught' && code === 0) throw breach('result', 'It exited with 0.')

    const trial = this.#count(strike)
    const isDue = !FAULTS[strike.fault].isKill || (trial.isCounted && this.instrument.hasActed)
    const needsEngine = strike.fault === 'kill-both' && !JOBS[this.#workflow].isBridged
    const isForNextStart = strike.fault === 'restart' || needsEngine || this.#owed
    if (isDue && isForNextStart) this.#owed ??= trial
    if (strike.fault === 'restart') return

    if (strike.fault === 'kill-both') for (const pid of watchdogs) this.#killed.add(pid)
    await this.#outliveWatchdogs()
    await this.#examine()

    if (isDue && !isForNextStart) trial.safeMs = checkSafe(this.instrument, strike)
    this.#perhapsMoveByHand()
  }

  /** With the watchdog dead too, the 10 s run from when the next engine reaches the instrument. */
  async #collectDebt(life) {
    const trial = this.#owed
    const { state, clients } = this.instrument
    if (!trial) return

    const { connectedAt } = clients.findLast(({ pid }) => pid === life.pid)
    const since = trial.fault === 'restart' ? trial.at : connectedAt
    await comesTrue(() => state.shutter === 'closed' || life.wasKilled, since)
    if (state.shutter === 'open' && life.wasKilled) return

    const ms = checkSafe(this.instrument, trial, since)
    const downMs = trial.fault === 'restart' ? 0 : life.startedAt - trial.at
    trial.safeMs = ms > downMs ? ms - downMs : undefined
    this.#owed = undefined
  }

  /** A fault that came before the run began, or after its end, is no trial. */
  #count(strike) {
    const status = statusIn(this.folder)
    const trial = { ...strike, isCounted: status !== undefined && status !== 'completed' }
    if (trial.isCounted) this.trials.push(trial)

    if (!FAULTS[strike.fault].isKill) {
      this.#hasExcuse = true
      this.operator.expectSetback()
    }
    return trial
  }

  async #outliveWatchdogs() {
    const areGone = await comesTrue(() => !this.#watchdogs.some(isAlive))
    if (!areGone) throw breach('safe', 'A watchdog has still not finished.')
    this.#watchdogs = []

    const haveEnded = await comesTrue(() => !this.instrument.bridges.some(isAlive))
    if (!haveEnded) throw breach('bridge', 'A bridge is still there, long after its engine.')
  }

  async #examine() {
    const { instrument, operator } = this
    await Promise.all([instrument.server.drained(), this.#model.drained()])
    const remains = await remainsIn(this.folder)

    const [clash] = instrument.clashes
    if (clash) throw breach('alone', clash)

    checkDatabase(remains, operator)
    checkLedger(instrument.ledger, operator, remains)
    checkSafeRecord(instrument, this.#killed, remains.safeRecords)
    this.#excuse(remains.calls)

    const [problem] = this.#model.problems
    if (problem) throw breach('result', `The model was sent a broken history: ${problem}`)
    return remains
  }

  #excuse(calls) {
    const recent = this.#hasExcuse ? calls.filter(({ id }) => id >= this.#lastCall) : []
    for (const { id } of recent.filter(isSetback)) this.excused.add(id)

    this.#hasExcuse = false
    this.#lastCall = (calls.find(({ endedAt }) => endedAt === null) ?? calls.at(-1))?.id ?? 0
  }

  /** Before its first act, a run has no position to go back to. */
  #perhapsMoveByHand() {
    const { hasActed, state } = this.instrument
    const isMoved = this.#random.between(0, 1) < SHARE_MOVED_BY_HAND
    const axis = ['x', 'y', 'z'][Math.floor(this.#random.between(0, 3))]

    if (isMoved && JOBS[this.#workflow].isNumerical && hasActed) state[axis] += 0.75
  }
}
