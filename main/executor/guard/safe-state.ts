import type { Value } from '../../../instruments/contract.ts'
import { agrees, asSent, instrumentOf, type LabParameter, read } from '../lab-parameter.ts'
import { type GuardedLab, SafeSetting, type SettingEvents } from './safe-setting.ts'

/** How long a value waits for the one before it. With a timer's slack, that is under a second. */
const PATIENCE_MS = 900
const CHECK_MS = 20

/** A lab's safe values: what they last read, and which have been sent but not yet confirmed. */
export class SafeState {
  readonly #lab: GuardedLab
  readonly #events: SettingEvents
  readonly #settings = new Map<string, SafeSetting>()
  /** When an act last stopped taking each away from its safe value. An older reading proves nothing. */
  readonly #leftAt = new Map<string, number>()

  constructor(lab: GuardedLab, events: SettingEvents) {
    this.#lab = lab
    this.#events = events
  }

  /** Those whose instruments have described themselves. */
  get parameters(): LabParameter[] {
    return Object.keys(this.#lab.safeValues).flatMap((id) => this.#find(id) ?? [])
  }

  get unconfirmed(): SafeSetting[] {
    return [...this.#settings.values()].filter(({ state }) => state !== 'confirmed')
  }

  get moving(): SafeSetting[] {
    return this.unconfirmed.filter(({ state }) => state === 'moving')
  }

  /** A sentence for each value that is not confirmed. */
  get problems(): string[] {
    return this.unconfirmed.map((setting) => this.describe(setting))
  }

  /** Whether all of it has been sent, and nothing has been seen to leave it since. */
  get isInForce(): boolean {
    return Object.keys(this.#lab.safeValues).every((id) => {
      const state = this.#settings.get(id)?.state
      return state !== undefined && (state !== 'confirmed' || this.unsafeValueOf(id) === undefined)
    })
  }

  describe({ id, problem }: SafeSetting): string {
    const why = problem || 'Its instrument has not answered yet.'
    return `The safe state of ${id} was not reached: ${why.replace(/[^.?!]$/, '$&.')}`
  }

  isSafe(id: string, value: Value): boolean {
    const [parameter, safe] = [this.#find(id), this.#lab.safeValues[id]]
    if (!parameter || safe === undefined) return false
    return agrees(parameter, value, asSent(parameter, safe))
  }

  /** Its last good reading, if that was not its safe value. */
  unsafeValueOf(id: string): Value | undefined {
    const value = this.#find(id)?.last.good?.value
    return value === undefined || this.isSafe(id, value) ? undefined : value
  }

  /** Whether a readback has just shown it at its safe value. */
  isSeenSafe(id: string): boolean {
    const parameter = this.#find(id)
    const value = parameter?.driver.noReadback ? undefined : parameter?.last.value
    const isCurrent = parameter?.last.isSince(this.#leftAt.get(id) ?? 0) ?? false
    return value !== undefined && isCurrent && this.isSafe(id, value)
  }

  /** An act is taking it away from its safe value until `time`, by the clock's `elapsed`. */
  noteLeaving(id: string, time: number): void {
    this.#leftAt.set(id, time)
  }

  /** Reads each that isn't being read already. Never rejects. */
  async readAll(): Promise<void> {
    const idle = this.parameters.filter(({ id, last }) => {
      return !last.isBeingRead && !this.#lab.whyOffline(id)
    })
    await Promise.allSettled(idle.map(read))
  }

  /**
   * Sends an instrument's values in the lab file's order, once `stopping` has ended or has had its
   * time. Resolves when the last has been begun. A move in progress is not sent again.
   */
  async send(instrument: string, occasion: string, stopping: Promise<unknown>): Promise<void> {
    const settings = Object.entries(this.#lab.safeValues)
      .filter(([id]) => instrumentOf(id) === instrument)
      .map(([id, value]) => this.#settingFor(id, value, occasion))

    const { clock } = this.#lab
    await clock.waitAtMost(stopping, PATIENCE_MS)
    for (const setting of settings) await clock.waitAtMost(setting.begin(), PATIENCE_MS)
  }

  /**
   * Resolves when all is confirmed, or once nothing has been seen to move for `patienceMs`. A write
   * that is still going on is given `writeMs`.
   */
  async settle(patienceMs: number, writeMs = patienceMs): Promise<void> {
    const { clock } = this.#lab
    const lastSeen = new Map<string, Value>()
    let since = clock.elapsed()

    while (this.unconfirmed.length > 0) {
      if (this.#hasMovedSince(lastSeen)) since = clock.elapsed()
      if (clock.elapsed() - since > (this.moving.length > 0 ? writeMs : patienceMs)) return
      await clock.sleep(CHECK_MS)
    }
  }

  recheck(): void {
    for (const setting of this.#settings.values()) void setting.recheck()
  }

  /** Ends the tries at one value. */
  release(id: string, why = 'The parameter was set again before it was confirmed.'): void {
    void this.#settings.get(id)?.drop(why)
    this.#settings.delete(id)
  }

  keepOnly(ids: readonly string[]): void {
    const others = [...this.#settings.keys()].filter((id) => !ids.includes(id))
    for (const id of others)
      this.release(id, 'Its instrument was released before it was confirmed.')
  }

  async close(): Promise<void> {
    const why = 'Fiducial closed before it was confirmed.'
    await Promise.all([...this.#settings.values()].map((setting) => setting.drop(why)))
  }

  #settingFor(id: string, value: Value, occasion: string): SafeSetting {
    const earlier = this.#settings.get(id)
    if (earlier?.state === 'due' || earlier?.state === 'moving') return earlier

    this.release(id)
    const setting = new SafeSetting(id, value, occasion, this.#lab, this.#events)
    setting.problem = earlier?.problem ?? ''
    this.#settings.set(id, setting)
    return setting
  }

  #hasMovedSince(lastSeen: Map<string, Value>): boolean {
    return this.moving.some(({ id }) => {
      const [parameter, seen] = [this.#find(id), lastSeen.get(id)]
      const now = parameter?.last.value
      if (!parameter || now === undefined) return false
      if (seen !== undefined && agrees(parameter, now, seen)) return false

      lastSeen.set(id, now)
      return seen !== undefined
    })
  }

  #find(id: string): LabParameter | undefined {
    try {
      return this.#lab.parameter(id)
    } catch {
      return undefined
    }
  }
}
