import { EventEmitter, once } from 'node:events'
import { ContactLost, messageOf } from '../../../common/errors.ts'
import { formatValue } from '../../../common/frames/units.ts'
import { unlessAborted } from '../../../common/signals.ts'
import type { Value } from '../../../instruments/contract.ts'
import { type Allowed, allows, isRange } from '../grants.ts'
import { instrumentOf, read } from '../lab-parameter.ts'
import { formatRange } from '../limits.ts'
import type { Toolbox } from '../toolbox.ts'

/** A condition that must hold for the lab to be used. */
export interface Interlock {
  readonly parameter: string
  readonly within: Allowed
  /** Once tripped, it clears when the parameter has stayed in here for `resumeAfterMs`. */
  readonly resumeWithin: Allowed
  readonly resumeAfterMs: number
}

interface Watch {
  readonly interlock: Interlock
  reason?: string
  goodSince?: number
  /** Its `reason` is only that its instrument has yet to connect. */
  isAwaited?: boolean
}

type Finding =
  | { readonly value: Value; readonly unit: string }
  /** `isSilence` is a fault that a call which occupies the line would explain. */
  | { readonly fault: string; readonly isSilence: boolean }

interface InterlockEvents {
  /** A condition has gone bad, or has been found so. */
  trip: []
  /** `reason` has changed. */
  change: []
}

const WATCH_INTERVAL_MS = 200

/** Watches the lab's interlocks, and knows whether any is tripped. */
export class Interlocks extends EventEmitter<InterlockEvents> {
  readonly #toolbox: Toolbox
  readonly #watches: readonly Watch[]
  readonly #occupants = new Set<{ readonly instruments: readonly string[] }>()
  #isClosed = false

  constructor(interlocks: readonly Interlock[], toolbox: Toolbox) {
    super()
    this.setMaxListeners(0)
    this.#toolbox = toolbox
    this.#watches = interlocks.map((interlock) => ({ interlock }))
  }

  /** Reads every watched parameter over and over, until `close`. */
  start(): void {
    for (const watch of this.#watches) void this.#keepWatching(watch)
  }

  get areNone(): boolean {
    return this.#watches.length === 0
  }

  /** Why the lab is not to be used now. Empty if it may be. */
  get reason(): string {
    return this.#watches.flatMap(({ reason }) => reason ?? []).join(' ')
  }

  /** Why an interlock is not being watched. That trips nothing, but the lab is not to be used. */
  get whyUnwatched(): string {
    const { parameter } = this.#watches.find((watch) => this.#isReleased(watch))?.interlock ?? {}
    if (parameter === undefined) return ''
    return `The interlock on ${parameter} is not watched. ${this.#toolbox.whyOffline(parameter)}`
  }

  /** The parameters whose interlocks are tripped. */
  get tripped(): string[] {
    return this.#watches
      .filter(({ reason, isAwaited }) => reason && !isAwaited)
      .map(({ interlock }) => interlock.parameter)
  }

  wouldTrip(parameter: string, value: Value): boolean {
    return this.#watches.some(({ interlock }) => {
      return interlock.parameter === parameter && !allows(interlock.within, value)
    })
  }

  /** Reads every watched parameter now, but for those that would have to wait behind a call. */
  async check(): Promise<void> {
    const free = this.#watches.filter(({ interlock }) => !this.#isOccupied(interlock.parameter))
    await Promise.all(free.map((watch) => this.#observe(watch)))
  }

  /** While a call occupies these instruments' lines, a reading that it crowds out trips nothing. */
  async occupy<Result>(instruments: readonly string[], call: () => Promise<Result>) {
    const occupant = { instruments }
    this.#occupants.add(occupant)
    return call().finally(() => this.#occupants.delete(occupant))
  }

  async cleared(signal: AbortSignal): Promise<void> {
    while (this.reason) await unlessAborted(once(this, 'change'), signal)
  }

  close(): void {
    this.#isClosed = true
  }

  async #keepWatching(watch: Watch): Promise<void> {
    while (!this.#isClosed) {
      await this.#observe(watch)
      await this.#toolbox.clock.sleep(WATCH_INTERVAL_MS, { keepsAlive: watch.reason !== undefined })
    }
  }

  #isReleased({ interlock }: Watch): boolean {
    return this.#toolbox.isReleased(interlock.parameter)
  }

  async #observe(watch: Watch): Promise<void> {
    if (this.#isReleased(watch)) return

    const { parameter } = watch.interlock
    if (this.#toolbox.isConnecting(parameter)) return this.#await(watch)

    const wasOccupied = this.#isOccupied(parameter)
    const wasTripped = watch.reason !== undefined && !watch.isAwaited
    const finding = await this.#find(watch.interlock)

    const isSilence = 'fault' in finding && finding.isSilence
    const isCrowdedOut = isSilence && (wasOccupied || this.#isOccupied(parameter))
    if (this.#isClosed || isCrowdedOut || this.#isReleased(watch)) return

    // Readings may overtake each other, and one from before a trip says nothing of recovery.
    if (watch.isAwaited) this.#endWait(watch, finding)
    else if (!watch.reason) this.#guard(watch, finding)
    else if (wasTripped) this.#recover(watch, finding)
  }

  /** The lab is held, as if it had not yet opened. Nothing has gone bad, so nothing is sent. */
  #await(watch: Watch): void {
    if (watch.reason) return

    const reason = `Interlock: ${watch.interlock.parameter} can't be read until it has connected.`
    Object.assign(watch, { reason, isAwaited: true })
    this.emit('change')
  }

  #endWait(watch: Watch, finding: Finding): void {
    Object.assign(watch, { reason: undefined, isAwaited: false })
    this.#guard(watch, finding)
    if (!watch.reason) this.emit('change')
  }

  #guard(watch: Watch, finding: Finding): void {
    const { interlock } = watch
    if ('value' in finding && allows(interlock.within, finding.value)) return

    watch.reason = `Interlock: ${describeTrip(interlock, finding)}`
    this.emit('trip')
    this.emit('change')
  }

  #recover(watch: Watch, finding: Finding): void {
    const { resumeWithin, resumeAfterMs } = watch.interlock
    const now = this.#toolbox.clock.elapsed()
    const isGood = 'value' in finding && allows(resumeWithin, finding.value)
    watch.goodSince = isGood ? (watch.goodSince ?? now) : undefined
    if (watch.goodSince === undefined || now - watch.goodSince < resumeAfterMs) return

    Object.assign(watch, { reason: undefined, goodSince: undefined })
    this.emit('change')
  }

  /** A slow line gives each value late, and so as stale. A bad one counts all the same. */
  async #find({ parameter: id, within }: Interlock): Promise<Finding> {
    try {
      const parameter = this.#toolbox.parameter(id)
      const { value, quality } = await read(parameter)
      if (quality === 'good' || (quality === 'stale' && isKnownToBeOutside(within, value))) {
        return { value, unit: parameter.unit }
      }
      return { fault: `It is ${quality}.`, isSilence: quality === 'stale' }
    } catch (error) {
      return { fault: messageOf(error), isSilence: error instanceof ContactLost }
    }
  }

  #isOccupied(parameter: string): boolean {
    const own = instrumentOf(parameter)
    if (this.#toolbox.instruments.get(own)?.readsDuringCalls) return false

    const lines = this.#toolbox.withReached([own])
    const occupied = [...this.#occupants].flatMap(({ instruments }) => instruments)
    return lines.some((instrument) => occupied.includes(instrument))
  }
}

function isKnownToBeOutside(within: Allowed, value: Value): boolean {
  return value !== 'unknown' && !Number.isNaN(value) && !allows(within, value)
}

function describeTrip({ parameter, within }: Interlock, finding: Finding): string {
  if ('fault' in finding) return `${parameter} gave no good reading. ${finding.fault}`

  const { value, unit } = finding
  const wanted = isRange(within)
    ? `within ${formatRange(within, unit)}`
    : within.map((each) => formatValue(each)).join(' or ')
  return `${parameter} read ${formatValue(value, unit)}, and must be ${wanted}.`
}
