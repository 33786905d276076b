import type { Clock } from '../../common/clock.ts'
import { InputError, messageOf } from '../../common/errors.ts'
import { suggestName } from '../../common/nearest-name.ts'
import { Retries } from '../../common/retries.ts'
import type { Instrument } from '../../instruments/contract.ts'
import type { InstrumentConfig, LabConfig } from './lab-config.ts'

export type Wiring = Pick<LabConfig, 'instruments' | 'errorAt'>

export interface ConnectionEvents {
  /** An instrument has come online, perhaps with a new description, or has gone offline. */
  onChange(instrument: string): void
  onLog(instrument: string, text: string): void
}

/** How long one instrument may keep the lab from opening, and from closing. */
const OPEN_WAIT_MS = 30_000
const CLOSE_WAIT_MS = 5000

/** Stands in for an instrument whose driver has not yet connected, and so can't describe it. */
const UNKNOWN: Instrument = { description: 'Not yet connected', parameters: {} }

/** A lab's instruments, each connected by itself, so that one being offline holds up no other. */
export class Connections {
  /** In the lab file's order. An entry is replaced when its driver connects late. */
  readonly instruments: Map<string, Instrument>
  /** Why each instrument that is offline is so. */
  readonly offline = new Map<string, string>()
  /** Those of them whose drivers find fault with the lab file, and not with the connection. */
  readonly misconfigured = new Set<string>()

  readonly #config: Wiring
  readonly #database: string
  readonly #clock: Clock
  readonly #events: ConnectionEvents
  readonly #tries = new Map<string, Promise<Instrument>>()
  readonly #needs = new Map<string, string[]>()
  readonly #retries: ReadonlyMap<string, Retries>
  #isClosed = false

  constructor(config: Wiring, database: string, clock: Clock, events: ConnectionEvents) {
    this.instruments = new Map(config.instruments.map(({ name }) => [name, UNKNOWN]))
    this.#retries = new Map(config.instruments.map(({ name }) => [name, new Retries()]))
    this.#config = config
    this.#database = database
    this.#clock = clock
    this.#events = events
  }

  /** Tries each instrument once. One that isn't there is tried again until it is. */
  async open(): Promise<void> {
    await Promise.all(this.#config.instruments.map((each) => this.#open(each)))
  }

  /** As `open`, for one instrument and those that it is made of. */
  async openOne(name: string): Promise<void> {
    const config = this.#config.instruments.find((each) => each.name === name)
    if (config) await this.#open(config)
  }

  /** These instruments, and those that their drivers have asked for. */
  withNeeded(names: readonly string[]): string[] {
    const isNeeded = (other: string) => names.some((name) => this.#dependsOn(name, other))
    return [...this.instruments.keys()].filter(isNeeded)
  }

  canReconnect(name: string): boolean {
    const instrument = this.instruments.get(name)
    return instrument === UNKNOWN || instrument?.reconnect !== undefined
  }

  /** Resolves when a try has ended, whether it worked or not. */
  async reconnect(name: string): Promise<void> {
    const instrument = this.instruments.get(name)
    await (instrument === UNKNOWN ? this.#retries.get(name)?.hurry() : instrument?.reconnect?.())
  }

  async close(): Promise<void> {
    this.#isClosed = true
    const closing = [...this.#tries].map(([name, connecting]) => {
      const closed = connecting.then((instrument) => instrument.close?.())
      return this.#clock.deadline(closed, CLOSE_WAIT_MS, name)
    })
    await Promise.allSettled(closing)
  }

  /** A slow try is not given up: its instrument is offline until it ends. */
  async #open(config: InstrumentConfig): Promise<void> {
    const trying = this.#connect(config).catch(() => void this.#retry(config))

    await this.#clock.deadline(trying, OPEN_WAIT_MS, config.name).catch(() => {
      this.#report(config.name, 'It is still connecting.')
    })
  }

  #connect(config: InstrumentConfig): Promise<Instrument> {
    const connecting = this.#tries.get(config.name) ?? this.#try(config)
    this.#tries.set(config.name, connecting)
    return connecting
  }

  async #try({ name, connect }: InstrumentConfig): Promise<Instrument> {
    // Lets this try be listed before its driver can ask for another instrument.
    await Promise.resolve()
    let reported: string | undefined
    let isConnected = false

    const report = (reason?: string) => {
      reported = reason
      if (isConnected) this.#report(name, reason)
    }

    try {
      const instrument = await connect({
        clock: this.#clock,
        stateFile: `${this.#database}.${name}.json`,
        instrument: (other) => this.#dependency(name, other),
        log: (text) => this.#events.onLog(name, text),
        reportOnline: () => report(),
        reportOffline: report,
      })
      if (!instrument?.parameters) {
        const message = `The driver of ${name} must return { description, parameters } from connect().`
        throw this.#config.errorAt(['instruments', name], message)
      }

      isConnected = true
      this.misconfigured.delete(name)
      this.instruments.set(name, instrument)
      this.#report(name, reported)
      return instrument
    } catch (error) {
      if (error instanceof InputError) this.misconfigured.add(name)
      else this.misconfigured.delete(name)
      this.#report(name, messageOf(error))
      throw error
    } finally {
      this.#retries.get(name)?.noteTry()
    }
  }

  async #retry(config: InstrumentConfig): Promise<void> {
    for (let failures = 0; this.instruments.get(config.name) === UNKNOWN; failures++) {
      const retries = this.#retries.get(config.name)
      await (config.isRetriedOnlyWhenAsked ? retries?.untilHurried() : retries?.pause(failures))
      if (this.#isClosed) return

      this.#tries.delete(config.name)
      await this.#connect(config).catch(() => undefined)
    }
  }

  async #dependency(name: string, other: string): Promise<Instrument> {
    const config = this.#config.instruments.find((each) => each.name === other)
    const refuse = (message: string) => this.#config.errorAt(['instruments', name], message)

    if (!config) {
      const advice = suggestName(other, [...this.instruments.keys()])
      throw refuse(`${name} needs "${other}", which is not in this lab. ${advice}`)
    }
    if (this.#dependsOn(other, name)) throw refuse(`${name} is made of ${other}, and so of itself.`)

    this.#needs.set(name, [...new Set([...(this.#needs.get(name) ?? []), other])])
    return this.#connect(config)
  }

  #dependsOn(name: string, other: string): boolean {
    return name === other || (this.#needs.get(name) ?? []).some((it) => this.#dependsOn(it, other))
  }

  #report(name: string, reason: string | undefined): void {
    const before = this.offline.get(name)
    if (this.#isClosed || (reason !== undefined && reason === before)) return

    if (reason === undefined) this.offline.delete(name)
    else this.offline.set(name, reason)

    if (reason !== before) this.#events.onLog(name, reason ? `Offline: ${reason}` : 'Online.')
    this.#events.onChange(name)
  }
}
