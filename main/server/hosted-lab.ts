import { isDeepStrictEqual } from 'node:util'
import { messageOf } from '../../common/errors.ts'
import { type Engine, openEngine } from '../lab/engine.ts'
import { type LabOptions, readLab } from '../lab/file/read-lab.ts'
import type { LabConfig } from '../lab/lab-config.ts'
import { canonical, type Location } from '../lab/locations.ts'
import { Releases } from '../lab/releases.ts'
import { type UpgradeOptions, upgradeExperiment } from '../store/upgrade.ts'
import type { Closing } from '../tasks/task-manager.ts'
import { serveAgent } from './a2a/serve-agent.ts'
import { fingerprintOf, publish } from './address-book.ts'
import type { Claim } from './claim.ts'
import { EngineSlot } from './engine-slot.ts'
import { type SavedAccess, savedAccess } from './mcp/access.ts'
import { claimAfterWatchdog, Watchdog } from './watchdog/watchdog.ts'

/** A lab file as it was read, and the database to open it on. */
export interface Plan {
  readonly location: Location
  readonly config: LabConfig
  readonly fingerprint: string | null
}

export async function readPlan(location: Location, options: LabOptions): Promise<Plan> {
  const fingerprint = fingerprintOf(location.lab)
  return { location, fingerprint, config: await readLab(location.lab, options) }
}

/** An open lab with all that is held for it: its locks, its listing and its agents' token. */
export class HostedLab {
  readonly slot: EngineSlot
  plan: Plan
  access: SavedAccess
  readonly #claim: Claim
  #address = ''
  #unpublish = () => {}

  /** Throws InUse if another engine has the lab or the database. */
  static async open(plan: Plan, onUpgrade?: UpgradeOptions['onUpgrade']): Promise<HostedLab> {
    const claim = await claimAfterWatchdog(plan.location)
    try {
      const access = savedAccess(plan.location)
      return new HostedLab(plan, access, claim, await engineFor(plan, onUpgrade))
    } catch (error) {
      claim.discardIfNew(plan.location.database)
      claim.release()
      throw error
    }
  }

  private constructor(plan: Plan, access: SavedAccess, claim: Claim, engine: Engine) {
    this.slot = new EngineSlot(engine)
    this.plan = plan
    this.access = access
    this.#claim = claim
  }

  /** Lets commands find the engine. */
  publish(address: string): void {
    const { location, fingerprint } = this.plan
    const lab = location.lab && canonical(location.lab)

    this.#address = address
    this.#unpublish = publish({ ...location, lab, fingerprint, address, pid: process.pid })
  }

  /** Upgrades the database that is to be opened next, while the engine goes on watching the lab. */
  async prepare(next: Location, options: UpgradeOptions): Promise<void> {
    if (next.database === this.plan.location.database) return

    try {
      this.#claim.add(next)
      await upgradeExperiment(next.database, options)
    } finally {
      this.#claim.keepOnly(this.plan.location)
    }
  }

  /**
   * Closes the engine, and opens `plan` in its place. If that fails, it opens the old one again and
   * throws. `onOpen` comes before any request does. Agents keep their token within the same lab.
   */
  async reopen(plan: Plan, isSameLab: boolean, onOpen: (engine: Engine) => void): Promise<void> {
    const access = savedAccess(plan.location, isSameLab ? this.access : undefined)
    let failure: unknown

    try {
      this.#claim.add(plan.location)
      await this.slot.replace(async (old) => {
        const { isGoing } = old.tasks.queue
        const background = await old.tasks.halting.pauseBackground()
        await old.close({ isReopening: isDeepStrictEqual(plan.location, this.plan.location) })

        const engine = await this.#enter(plan, access, onOpen).catch((error: unknown) => {
          failure = error
          return this.#goBack(plan)
        })
        if (engine.store.file === old.store.file) takeOver(engine, isGoing, background)
        return engine
      })
    } finally {
      this.#claim.keepOnly(this.plan.location)
    }
    if (failure) throw failure
  }

  /** With `discard`, a database that was made for this lab is removed. */
  async close(discard: boolean, closing: Closing): Promise<string[]> {
    try {
      const unsafe = await this.slot.engine.close(closing)
      if (discard) this.#claim.discardIfNew(this.plan.location.database)
      return unsafe
    } finally {
      this.#unpublish()
    }
  }

  /** Comes last, once the port is free for the next engine. */
  release(): void {
    this.#claim.release()
  }

  async #enter(plan: Plan, access: SavedAccess, onOpen: (engine: Engine) => void) {
    const engine = await engineFor(plan)
    try {
      access.save(access.port)
      onOpen(engine)
    } catch (error) {
      await engine.close()
      throw error
    }

    if (plan.location.database !== this.plan.location.database) this.#unpublish()
    this.plan = plan
    this.access = access
    this.publish(this.#address)
    return engine
  }

  async #goBack({ location: { database } }: Plan): Promise<Engine> {
    if (database !== this.plan.location.database) this.#claim.discardIfNew(database)

    return engineFor(this.plan).catch((error: unknown) => {
      throw new Error(`The lab could not be opened again: ${messageOf(error)} Restart Fiducial.`)
    })
  }
}

/** Monitors and loops go on. So does a queue that was going, but its next run waits for `proceed`. */
function takeOver({ tasks }: Engine, isGoing: boolean, background: readonly number[]): void {
  const { queue } = tasks
  for (const run of background) tasks.resume(run)

  queue.defer()
  if (isGoing) queue.start()
  else queue.hold('The lab was reopened.')
}

async function engineFor(
  { config, location }: Plan,
  onUpgrade?: UpgradeOptions['onUpgrade'],
): Promise<Engine> {
  const engine = await openEngine(config, location.database, {
    releases: Releases.of(location.lab),
    onUpgrade,
  })
  Watchdog.attach(engine, config)
  await serveAgent(engine, config)
  return engine
}
