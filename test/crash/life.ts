/** One engine process, from its start to its death, and the faults that strike it. */
import { execFileSync, fork } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { FAULTS, type Fault, PRLIMIT } from './faults.ts'
import { isTrap, type Kind, type Moment } from './moments.ts'
import { killIfAlive } from './processes.ts'

const CHECKOUT = join(import.meta.dirname, '../..')
const COMPILE_CACHE = process.env.NODE_COMPILE_CACHE ?? join(CHECKOUT, 'node_modules/.cache/node')

/** The built command, as the launcher runs it: it dies with the process that started it. */
const COMMAND = join(CHECKOUT, 'bin/cli-child.js')

export type Strike = Moment & { at: number; phase: string }

export class Life {
  /** `starting` until it serves, then perhaps `resuming`, and `running` once it asks for anything. */
  phase = 'starting'
  errors = ''
  wasKilled = false

  readonly startedAt = Date.now()
  /** Undefined if it dies before it serves. */
  readonly address: Promise<string | undefined>
  readonly ended: Promise<[code: number | null]>
  /** Comes before `ended` if a watchdog still has the engine's output open. */
  readonly exited: Promise<unknown>
  readonly #child
  readonly #instrument
  #moment: Moment | undefined
  #count = 0
  #hasLostBridge = false
  #strike: Strike | undefined
  #struck = new AbortController()

  /** With no `moment`, it lives until `end`. */
  constructor(folder: string, instrument, moment?: Moment) {
    const files = ['--lab', join(folder, 'lab.yaml'), '--db', join(folder, 'experiment.db')]
    const env = {
      ...process.env,
      FIDUCIAL_HOME: folder,
      FIDUCIAL_TEST_MOMENT: JSON.stringify(trapFor(moment)),
      OPHYD_CONTROL_LAYER: 'dummy',
      NODE_COMPILE_CACHE: COMPILE_CACHE,
    }

    this.#instrument = instrument
    this.#moment = moment
    this.#child = fork(COMMAND, ['serve', '--json', ...files], { env, execArgv: [], silent: true })
    this.#child.stderr.on('data', (text) => this.#hear(text))
    this.ended = once(this.#child, 'close')
    this.exited = once(this.#child, 'exit')
    this.address = addressIn(this.#child.stdout)
  }

  get pid(): number {
    return this.#child.pid
  }

  get watchdogs(): number[] {
    return [...this.errors.matchAll(/WATCHDOG (\d+)\n/g)].map(([, pid]) => Number(pid))
  }

  /** The fault that has struck since it was last aimed at. */
  get strike(): Strike | undefined {
    return this.#strike
  }

  /** Aborts when that comes. */
  get struck(): AbortSignal {
    return this.#struck.signal
  }

  /** Sets the next fault for an engine that has lived through the last. */
  aim(moment?: Moment): void {
    this.#moment = moment
    this.#count = 0
    this.#strike = undefined
    this.#struck = new AbortController()
    this.#child.send(trapFor(moment), () => {})
  }

  /** Told of each event that can be seen from outside. Resolves to the fault that it brings, if any. */
  async reach(kind: Kind): Promise<Fault | undefined> {
    const moment = this.#moment
    if (kind !== 'read' && kind !== 'timer') this.phase = 'running'
    if (kind !== moment?.kind || !this.#isRipeFor(moment)) return undefined
    if (++this.#count !== moment.nth) return undefined

    if (kind === 'timer') {
      setTimeout(() => this.#moment === moment && this.#inflict(moment), moment.delayMs)
      return undefined
    }

    await this.#inflict(moment)
    return moment.fault
  }

  /** Undoes a fault that the engine lives through. */
  mend(): void {
    if (this.#strike?.fault === 'full-disk') this.#limitFiles('unlimited')
    this.#instrument.mend()
  }

  async kill(): Promise<void> {
    if (this.#child.kill('SIGKILL')) this.wasKilled = true
    await this.ended
  }

  /** Only an engine that exits by itself writes the compile cache. */
  async end(): Promise<void> {
    this.phase = 'ending'
    this.#moment = undefined
    this.#child.send({}, () => this.#child.kill('SIGTERM'))
    await this.ended
    this.wasKilled ||= this.#child.signalCode !== null
  }

  /** A bridge that dies twice in a minute rightly waits for the operator, so that is not dealt. */
  #isRipeFor({ fault }: Moment): boolean {
    if (fault === 'kill-bridge' && this.#hasLostBridge) return false
    return FAULTS[fault].isKill || (this.phase !== 'starting' && this.#instrument.isExposing)
  }

  async #inflict(moment: Moment): Promise<void> {
    const { fault, nth, delayMs } = moment
    this.#note(moment, Date.now())
    this.#hasLostBridge ||= fault === 'kill-bridge'

    if (fault === 'kill-both') this.watchdogs.forEach(killIfAlive)
    if (FAULTS[fault].isKill) return this.kill()

    if (fault === 'signal') this.#child.kill(nth % 2 ? 'SIGTERM' : 'SIGINT')
    else if (fault === 'uncaught') this.#child.send('throw')
    else if (fault === 'full-disk') this.#limitFiles(0)
    else this.#instrument.suffer(fault)

    // What was under way takes long enough, at times, for the engine to notice meanwhile.
    if (!FAULTS[fault].isOfCall) await sleep(10 * delayMs)
  }

  #hear(text): void {
    this.errors += text
    const [, at] = this.errors.match(/TRAPPED (\d+)\n/) ?? []
    if (!at || this.wasKilled) return

    this.wasKilled = true
    if (this.#moment) this.#note(this.#moment, Number(at))
  }

  #note(moment: Moment, at: number): void {
    this.#strike = { ...moment, at, phase: this.phase }
    this.#struck.abort()
  }

  /** Has the kernel refuse the engine any write past this place in a file. */
  #limitFiles(bytes): void {
    execFileSync(PRLIMIT, [`--pid=${this.pid}`, `--fsize=${bytes}:`])
  }
}

function trapFor(moment?: Moment) {
  return moment && isTrap(moment.kind) ? moment : {}
}

function addressIn(output): Promise<string | undefined> {
  return new Promise((resolve) => {
    let text = ''
    output.on('close', () => resolve(undefined))
    output.on('data', (more) => {
      text += more
      if (text.endsWith('\n}\n')) resolve(JSON.parse(text).address)
    })
  })
}
