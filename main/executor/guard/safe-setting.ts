import type { Clock } from '../../../common/clock.ts'
import { ContactLost, messageOf } from '../../../common/errors.ts'
import { retryDelayMs } from '../../../common/retries.ts'
import { unlessAborted } from '../../../common/signals.ts'
import type { Value } from '../../../instruments/contract.ts'
import type { Values } from '../../store/records.ts'
import type { SafeTry } from '../../store/safe-state-record.ts'
import { confirm, timeAllowedMs, write } from '../arrival.ts'
import {
  agrees,
  asSent,
  instrumentOf,
  type LabParameter,
  read,
  toleranceAt,
} from '../lab-parameter.ts'

const OFFLINE_CHECK_MS = 200

/** All that the safe state needs of a lab. */
export interface GuardedLab {
  readonly clock: Clock
  readonly safeValues: Values
  parameter(id: string): LabParameter
  whyOffline(name: string): string | undefined
}

export interface SettingEvents {
  onTry(attempt: SafeTry): void
  /** It is about to be sent when runs may have gone on, as once its instrument is back. */
  onLate(setting: SafeSetting): void
}

/** One safe value on its way. It is sent, with no reading first, until it is confirmed or dropped. */
export class SafeSetting {
  readonly id: string
  readonly value: Value
  readonly occasion: string
  /** `due` is yet to be sent. `sent` has been, and is being read back or is to be sent again. */
  state: 'due' | 'moving' | 'sent' | 'confirmed' = 'due'
  /** Why its last try didn't confirm it. */
  problem = ''

  readonly #lab: GuardedLab
  readonly #events: SettingEvents
  readonly #dropped = new AbortController()
  readonly #written = Promise.withResolvers<void>()
  #pursuit: Promise<void> | undefined
  #tries = 0

  constructor(id: string, value: Value, occasion: string, lab: GuardedLab, events: SettingEvents) {
    this.id = id
    this.value = value
    this.occasion = occasion
    this.#lab = lab
    this.#events = events
  }

  /** Resolves when its first write has ended, well or not. */
  begin(): Promise<void> {
    this.#pursuit ??= this.#pursue()
    return this.#written.promise
  }

  /** Sends it afresh if a reading shows that it has been undone. */
  async recheck(): Promise<void> {
    await this.#pursuit
    if (this.state !== 'confirmed' || !(await this.#isUndone())) return
    if (this.state !== 'confirmed' || this.#dropped.signal.aborted) return

    this.state = 'due'
    this.#events.onLate(this)
    this.#pursuit = this.#pursue()
  }

  /** Resolves when any try that this cuts short has been told of. */
  async drop(why: string): Promise<void> {
    this.#dropped.abort(new ContactLost(why))
    await this.#pursuit
  }

  async #pursue(): Promise<void> {
    const { signal } = this.#dropped
    const pause = (ms: number) => this.#lab.clock.sleep(ms, { signal }).catch(() => undefined)

    for (let failures = 0; !signal.aborted; failures++) {
      if (await this.#try()) break
      if (!this.#lab.whyOffline(this.id)) await pause(retryDelayMs(failures))
      if (!this.#lab.whyOffline(this.id)) continue

      while (this.#lab.whyOffline(this.id) && !signal.aborted) await pause(OFFLINE_CHECK_MS)
      if (!signal.aborted) this.#events.onLate(this)
    }
    this.#written.resolve()
  }

  /** Returns whether it is confirmed. */
  async #try(): Promise<boolean> {
    const startedAt = this.#lab.clock.now()
    let found: Pick<SafeTry, 'unit' | 'from'> = { unit: '', from: undefined }
    let status: SafeTry['status'] = 'refused'

    try {
      const parameter = this.#reach()
      found = { unit: parameter.unit, from: parameter.last.value }
      status = 'failed'
      await this.#set(parameter)
      status = 'succeeded'
      this.problem = ''
    } catch (error) {
      if (error instanceof ContactLost) status = 'in-doubt'
      this.problem = messageOf(error)
    }

    this.state = status === 'succeeded' ? 'confirmed' : 'sent'
    this.#written.resolve()

    const { id: parameter, value: to, occasion, problem } = this
    const times = { startedAt, endedAt: this.#lab.clock.now(), isFirst: this.#tries++ === 0 }
    const subject = { parameter, instrument: instrumentOf(parameter), to, ...found }
    this.#events.onTry({ occasion, ...subject, status, problem, ...times })
    return status === 'succeeded'
  }

  #reach(): LabParameter {
    const offline = this.#lab.whyOffline(this.id)
    if (offline) throw new Error(offline)

    const parameter = this.#lab.parameter(this.id)
    if (parameter.last.quality !== 'unreferenced') return parameter
    throw new Error(`${this.id} is not referenced, so it could go anywhere. Home it first.`)
  }

  async #set(parameter: LabParameter): Promise<void> {
    const target = asSent(parameter, this.value)
    const tolerance = toleranceAt(parameter, Number(target))
    const over = new AbortController()
    const signal = AbortSignal.any([over.signal, this.#dropped.signal])
    const operation = { signal, progress() {} }

    try {
      this.state = 'moving'
      const writing = unlessAborted(write(parameter, target, operation, tolerance), signal)
      const allowedMs = timeAllowedMs(parameter, [target])
      const settling = await parameter.clock.deadline(writing, allowedMs, this.id)

      this.state = 'sent'
      this.#written.resolve()
      if (parameter.driver.noReadback) return
      await unlessAborted(confirm(settling, operation), signal)
    } finally {
      over.abort()
    }
  }

  async #isUndone(): Promise<boolean> {
    try {
      const parameter = this.#lab.parameter(this.id)
      const { value, quality } = await read(parameter)
      return quality === 'good' && !agrees(parameter, value, asSent(parameter, this.value))
    } catch {
      return true
    }
  }
}
