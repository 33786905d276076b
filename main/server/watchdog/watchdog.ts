import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { instrumentOf } from '../../executor/lab-parameter.ts'
import type { Engine } from '../../lab/engine.ts'
import type { LabConfig } from '../../lab/lab-config.ts'
import type { Location } from '../../lab/locations.ts'
import { withEarlier } from '../../store/safe-state-changes.ts'
import type { Risk } from '../../tasks/left-alone.ts'
import { Claim, InUse } from '../claim.ts'
import { entrust, removeReports, reportsOf } from './entrusted.ts'
import { clearDebt, type Debt, type Orders, readDebt, recordTries, writeDebt } from './orders.ts'
import { spawnWatchdog } from './spawn.ts'

const LOOK_MS = 50
const RESPAWN_MS = 1000

/** How long a watchdog has to take the lab after its engine's death, and then to give it up. */
const HEAD_START_MS = 2000
const HANDOVER_MS = 30_000

/** Takes a lab, after any watchdog that is making it safe. */
export async function claimAfterWatchdog(location: Location): Promise<Claim> {
  const began = performance.now()

  for (; ; await sleep(LOOK_MS)) {
    const debt = location.lab === null ? undefined : readDebt(location.lab)
    const waitedMs = performance.now() - began
    const isOrphaned = debt !== undefined && !isAlive(debt.pid)
    if (isOrphaned && debt.when === 'now' && waitedMs < HEAD_START_MS) continue

    try {
      return new Claim(location)
    } catch (error) {
      if (!(error instanceof InUse) || !isOrphaned || waitedMs > HANDOVER_MS) throw error
    }
  }
}

/** An engine's side of its watchdog, which is started when the lab is first at risk. */
export class Watchdog {
  readonly #engine: Engine
  readonly #config: LabConfig
  readonly #file: string
  readonly #owner = randomUUID()
  #child: ReturnType<typeof spawnWatchdog> | undefined
  #ordersSent = ''
  #isArmed = false
  #isDismissed = false

  /** Takes on what an earlier engine left undone, and then keeps a watchdog for this one. */
  static attach(engine: Engine, config: LabConfig): void {
    if (config.file === null) return

    const watchdog = new Watchdog(engine, config, config.file)
    const debt = readDebt(config.file)
    if (debt) watchdog.#takeOn(debt)

    engine.tasks.leftAlone.onRisk = (risk) => watchdog.#follow(risk)
    engine.onLabChange(() => watchdog.#isArmed && watchdog.#brief())
    engine.onClose(async () => watchdog.#dismiss())
  }

  private constructor(engine: Engine, config: LabConfig, file: string) {
    this.#engine = engine
    this.#config = config
    this.#file = file
  }

  #takeOn(debt: Debt): void {
    const { guard, tasks } = this.#engine
    tasks.leftAlone.inherit(debt)

    if (guard.hasSafeState && debt.when === 'now') {
      const text = 'Fiducial had gone down without making the lab safe.'
      void guard.secure({ kind: 'stop', text }, withEarlier(guard.changes, debt.changes))
    }
    try {
      this.#recordReports(debt)
      this.#follow(debt)
    } catch {
      // The disk is full. The next act is refused until the watchdog can be armed.
    }
  }

  /** Those that no watchdog has recorded. A run must hear of them before it goes on. */
  #recordReports(debt: Debt): void {
    const { store, tasks } = this.#engine
    const reports = reportsOf(debt.owner)
    if (reports.length === 0) return

    const tries = reports.flatMap((report) => report.tries)
    recordTries(store, tasks.lab, debt, tries)
    removeReports(debt.owner, reports)
  }

  #follow(risk: Risk | null): void {
    if (risk === null) {
      entrust(this.#engine.toolbox, {}, this.#owner)
      clearDebt(this.#file)
      this.#isArmed = false
      return
    }

    const { when, changes } = risk
    writeDebt(this.#file, { owner: this.#owner, pid: process.pid, when, changes })
    this.#isArmed = true
    this.#brief()
  }

  /** The orders change if an instrument comes online late. */
  #brief(): void {
    if (!this.#engine.guard.hasSafeState || this.#isDismissed) return

    const given = this.#orders
    const entrusted = entrust(this.#engine.toolbox, given.safeValues, this.#owner)
    const child = this.#child ?? this.#start()
    const orders = JSON.stringify({ ...given, entrusted } satisfies Orders)
    if (orders !== this.#ordersSent) child.stdin.write(`${orders}\n`)
    this.#ordersSent = orders
  }

  #start() {
    const child = spawnWatchdog()
    const replace = () => {
      if (this.#child !== child) return
      this.#child = undefined
      setTimeout(() => this.#isArmed && this.#brief(), RESPAWN_MS).unref()
    }

    child.on('exit', replace).on('error', replace)
    this.#child = child
    this.#ordersSent = ''
    return child
  }

  get #orders(): Omit<Orders, 'entrusted'> {
    const { text, name, safeAfterMs, webhook } = this.#config
    const { store, guard, tasks, description } = this.#engine
    const wrong = description.faults.map(({ safeValueOf }) => safeValueOf)
    const sound = Object.entries(guard.safeValues).filter(([id]) => !wrong.includes(id))
    const safeValues = Object.fromEntries(sound)
    const instruments = this.#engine.instrumentsBehind(Object.keys(safeValues).map(instrumentOf))

    const place = { owner: this.#owner, file: this.#file, database: store.file, lab: tasks.lab }
    return { ...place, text, name, safeValues, safeAfterMs, instruments, webhook }
  }

  /** If anything is still owed, the watchdog tries for it once the lab is free. */
  #dismiss(): void {
    this.#isDismissed = true
    if (this.#isArmed) this.#child?.stdin.end()
    else this.#child?.kill('SIGKILL')
  }
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0) // Sends nothing, and throws if there is no such process.
  } catch {
    return false
  }
}
