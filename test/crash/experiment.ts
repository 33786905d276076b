/** One run on a new database, taken to its end through as many engines as it needs. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { stringify } from 'yaml'
import { clientFor } from '../../main/server/reach.ts'
import { Breach, breach } from './breach.ts'
import { checkDatabase } from './check-database.ts'
import { checkLedger } from './check-ledger.ts'
import { startInstrument } from './instrument.ts'
import { FLOW, JOBS, LIMITS, SCRIPTS } from './jobs.ts'
import { Life } from './life.ts'
import { startModel } from './model.ts'
import { describeKill, type Moment } from './moments.ts'
import { Operator } from './operator.ts'
import { remainsIn, startedCallsIn } from './remains.ts'

const STUCK_MS = 120_000
const DYING_MS = 10_000
const SHARE_MOVED_BY_HAND = 0.2

export class Trial {
  readonly folder = mkdtempSync(join(tmpdir(), 'fiducial-crash-'))

  /** What each kill interrupted. One that came before the run began or after its end is left out. */
  readonly kills: string[] = []

  instrument
  operator
  readonly #workflow
  readonly #random
  #model
  #life

  constructor(workflow, random) {
    this.#workflow = workflow
    this.#random = random
  }

  /** Kills engines at `moments`, up to `mostKills` times. Returns what the database holds at the end. */
  async play(moments: Iterator<Moment>, mostKills: number) {
    await this.#setUp()
    try {
      for (;;) {
        const moment = this.kills.length < mostKills ? moments.next().value : undefined
        const hasEnded = await this.#live(moment)
        const remains = await this.#examine()
        if (hasEnded) return remains

        const status = remains.runs[0]?.status
        if (status && status !== 'completed')
          this.kills.push(describeKill(moment, this.#life.phase))
        this.#perhapsMoveByHand()
      }
    } finally {
      await this.#life?.kill()
      this.instrument.close()
      this.#model.close()
    }
  }

  remove() {
    rmSync(this.folder, { recursive: true, force: true })
  }

  async #setUp() {
    const reach = (kind) => this.#life.reach(kind)
    const startedCalls = () => startedCallsIn(this.folder)

    this.instrument = await startInstrument({ reach, startedCalls, random: this.#random })
    this.#model = await startModel({ reach, scripts: SCRIPTS })
    this.operator = new Operator(this.#workflow, this.instrument.ledger, this.#random)

    const driver = join(import.meta.dirname, 'driver.ts')
    const lab = {
      instruments: { scope: { driver, url: this.instrument.url } },
      limits: { 'scope.x': LIMITS.x, 'scope.y': LIMITS.y, 'scope.z': LIMITS.z },
      models: [this.#model.config],
    }
    writeFileSync(join(this.folder, 'lab.yaml'), stringify(lab))
    writeFileSync(join(this.folder, 'flow.yaml'), stringify(FLOW))
  }

  /** Resolves, once the engine is gone, to whether the operator saw the run end. */
  async #live(moment) {
    const life = new Life(this.folder, moment)
    this.#life = life

    const stuck = sleep(STUCK_MS, undefined, { ref: false }).then(() => {
      throw breach('result', `The run is stuck, while ${life.phase}. ${life.errors}`)
    })
    if (await Promise.race([this.#attend(life), stuck])) {
      await life.end()
      return true
    }

    await life.ended
    if (!life.wasKilled) throw breach('result', `The engine died by itself. ${life.errors}`)
    return false
  }

  async #attend(life) {
    const { ledger } = this.instrument
    const before = ledger.length
    const address = await life.address
    if (ledger.length > before) throw breach('still', 'Starting up sent the instrument a command.')
    if (!address) return false

    try {
      return await this.operator.attend(clientFor(address), life)
    } catch (error) {
      if (error instanceof Breach) throw error

      // A connection breaks a little before its engine is known to be dead.
      await Promise.race([life.ended, sleep(DYING_MS, undefined, { ref: false })])
      if (life.wasKilled) return false
      throw breach('result', `The engine refused the operator: ${error.message} ${life.errors}`)
    }
  }

  async #examine() {
    await Promise.all([this.instrument.drained(), this.#model.drained()])
    const remains = await remainsIn(this.folder)

    checkDatabase(remains, this.operator)
    checkLedger(this.instrument.ledger, this.operator.decisions, remains)

    const [problem] = this.#model.problems
    if (problem) throw breach('result', `The model was sent a broken history: ${problem}`)
    return remains
  }

  /** Before its first act, a run has no position to go back to. */
  #perhapsMoveByHand() {
    const { ledger, position } = this.instrument
    const isMoved = this.#random.between(0, 1) < SHARE_MOVED_BY_HAND
    const axis = ['x', 'y', 'z'][Math.floor(this.#random.between(0, 3))]

    if (isMoved && JOBS[this.#workflow].minds && ledger.length > 0) position[axis] += 0.75
  }
}
