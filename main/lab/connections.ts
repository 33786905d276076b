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

/** A driver that says why it is offline may be about to end its try, rather than to take long. */
const PROGRESS_WAIT_MS = 250

/** Stands in for an instrument whose driver is not connected, and so can't describe it. */
const UNKNOWN: Instrument = { description: 'Not connected', parameters: {} }

/** One instrument's tries at connecting, from when the lab wants it until it lets it go. */
class Link {
  readonly config: InstrumentConfig
  readonly retries = new Retries()
  readonly dropped = new AbortController()
  /** Resolves when a try first says what it is waiting for. */
  readonly slow = Promise.withResolvers<void>()
  latest: Promise<Instrument> | undefined
  isTrying = false

  constructor(config: InstrumentConfig) {
    this.config = config
  }

  get isDropped(): boolean {
    return this.dropped.signal.aborted
  }
}

/** A lab's instruments, each connected by itself, so that one being offline holds up no other. */
export class Connections {
  /** In the lab file's order. An entry is replaced when its driver connects late. */
  readonly instruments: Map<string, Instrument>
  /** Why each instrument that is offline is so. */
  readonly offline = new Map<string, string>()
  /** Those of them whose drivers find fault with the lab file, and not with the connection. */
  readonly misconfigured = new Set<string>()
  /** Those of them whose drivers are at work on a long try, and say how it stands. */
  readonly connecting = new Set<string>()

  readonly #config: Wiring
  readonly #database: string
  readonly #clock: Clock
  readonly #events: ConnectionEvents
  /** A released instrument has none. */
  readonly #links = new Map<string, Link>()
  readonly #needs = new Map<string, string[]>()

  /** Those that are `released` are left alone until `connect` names them. */
  constructor(
    config: Wiring,
    database: string,
    clock: Clock,
    events: ConnectionEvents,
    released: readonly string[],
  ) {
    this.instruments = new Map(config.instruments.map(({ name }) => [name, UNKNOWN]))
    this.#config = config
    this.#database = database
    this.#clock = clock
    this.#events = events
    this.#link([...this.instruments.keys()].filter((name) => !released.includes(name)))
  }

  /** Tries each instrument once. One that isn't there is tried again until it is. */
  async open(): Promise<void> {
    await Promise.all([...this.#links.values()].map((link) => this.#open(link)))
  }

  /** As `open`, for one instrument and those that it is made of. */
  async openOne(name: string): Promise<void> {
    const link = this.#links.get(name)
    if (link) await this.#open(link)
  }

  /** These instruments, and those that their drivers have asked for. */
  withNeeded(names: readonly string[]): string[] {
    const isNeeded = (other: string) => names.some((name) => this.#dependsOn(name, other))
    return [...this.instruments.keys()].filter(isNeeded)
  }

  /** These instruments, and those that are made of them. */
  withDependants(names: readonly string[]): string[] {
    const isMadeOfOne = (other: string) => names.some((name) => this.#dependsOn(other, name))
    return [...this.instruments.keys()].filter(isMadeOfOne)
  }

  canReconnect(name: string): boolean {
    const instrument = this.instruments.get(name)
    return this.#links.has(name) && (instrument === UNKNOWN || instrument?.reconnect !== undefined)
  }

  /** Resolves when a try has ended, whether it worked or not. */
  async reconnect(name: string): Promise<void> {
    const instrument = this.instruments.get(name)
    const retries = this.#links.get(name)?.retries
    await (instrument === UNKNOWN ? retries?.hurry() : instrument?.reconnect?.())
  }

  /** Tries once, for as long as that takes, each of these instruments that were let go. */
  async connect(names: readonly string[]): Promise<void> {
    await Promise.allSettled(this.#link(names).map((link) => this.#connect(link)))
  }

  /**
   * Lets these instruments go at once: nothing of them is left to call, and none is tried again.
   * Resolves with a sentence for each whose driver didn't close within `waitMs`.
   */
  async disconnect(names: readonly string[], waitMs: number): Promise<string[]> {
    const closing = names.map((name) => this.#drop(name, waitMs))

    for (const name of names) {
      this.instruments.set(name, UNKNOWN)
      for (const state of [this.offline, this.misconfigured, this.connecting]) state.delete(name)
    }
    for (const name of names) {
      this.#events.onLog(name, 'Disconnected.')
      this.#events.onChange(name)
    }
    return (await Promise.all(closing)).flat()
  }

  async close(): Promise<void> {
    await Promise.all([...this.#links.keys()].map((name) => this.#drop(name, CLOSE_WAIT_MS)))
  }

  #link(names: readonly string[]): Link[] {
    const wanted = this.#config.instruments.filter(({ name }) => names.includes(name))
    const links = wanted.map((config) => new Link(config))
    for (const link of links) this.#links.set(link.config.name, link)
    return links
  }

  async #drop(name: string, waitMs: number): Promise<string[]> {
    const link = this.#links.get(name)
    this.#links.delete(name)
    link?.dropped.abort()

    const closed = Promise.resolve(link?.latest)
      .catch(() => undefined)
      .then((instrument) => instrument?.close?.())
    return this.#clock.deadline(closed, waitMs, name).then(
      () => [],
      (error: unknown) => [messageOf(error)],
    )
  }

  /** A slow try is not given up: its instrument is offline until it ends. */
  async #open(link: Link): Promise<void> {
    const { name } = link.config
    const trying = this.#connect(link).catch(() => void this.#retry(link))
    const patience = link.slow.promise.then(() => this.#clock.waitAtMost(trying, PROGRESS_WAIT_MS))

    await this.#clock.deadline(Promise.race([trying, patience]), OPEN_WAIT_MS, name).catch(() => {
      this.#report(link, 'It is still connecting.')
    })
  }

  #connect(link: Link): Promise<Instrument> {
    link.latest ??= this.#try(link)
    return link.latest
  }

  async #try(link: Link): Promise<Instrument> {
    const { name } = link.config
    let reported: string | undefined
    let isConnected = false

    const report = (reason?: string) => {
      reported = reason
      if (isConnected) this.#report(link, reason)
      else if (reason && link.isTrying) this.#reportProgress(name, reason)
    }

    link.isTrying = true
    // Lets this try be listed before its driver can ask for another instrument.
    await Promise.resolve()
    try {
      const instrument = await this.#callDriver(link, report)
      isConnected = true
      this.#endTry(link, instrument, reported)
      return instrument
    } catch (error) {
      this.#endTry(link, UNKNOWN, messageOf(error), error instanceof InputError)
      throw error
    }
  }

  async #callDriver({ config, dropped }: Link, report: (reason?: string) => void) {
    const { name, connect } = config
    const instrument = await connect({
      clock: this.#clock,
      signal: dropped.signal,
      stateFile: `${this.#database}.${name}.json`,
      instrument: (other) => this.#dependency(name, other),
      log: (text) => this.#events.onLog(name, text),
      reportOnline: () => report(),
      reportOffline: report,
    })
    if (instrument?.parameters) return instrument

    const message = `The driver of ${name} must return { description, parameters } from connect().`
    throw this.#config.errorAt(['instruments', name], message)
  }

  #endTry(link: Link, instrument: Instrument, reason?: string, isMistake = false): void {
    const { name } = link.config
    link.isTrying = false
    link.retries.noteTry()
    if (link.isDropped) return

    this.instruments.set(name, instrument)
    const wasMistake = this.misconfigured.delete(name)
    const wasConnecting = this.connecting.delete(name)
    if (isMistake) this.misconfigured.add(name)
    this.#report(link, reason, wasConnecting || wasMistake !== isMistake)

    if (instrument === UNKNOWN) return
    for (const other of this.#waitingFor(name)) if (!other.isTrying) void other.retries.hurry()
  }

  async #retry(link: Link): Promise<void> {
    const { config, retries } = link
    const { name, isRetriedOnlyWhenAsked } = config

    for (let failures = 0; this.instruments.get(name) === UNKNOWN; failures++) {
      await (isRetriedOnlyWhenAsked ? retries.untilHurried() : retries.pause(failures))
      if (link.isDropped) return

      link.latest = undefined
      await this.#connect(link).catch(() => undefined)
    }
  }

  async #dependency(name: string, other: string): Promise<Instrument> {
    const refuse = (message: string) => this.#config.errorAt(['instruments', name], message)

    if (!this.instruments.has(other)) {
      const advice = suggestName(other, [...this.instruments.keys()])
      throw refuse(`${name} needs "${other}", which is not in this lab. ${advice}`)
    }
    if (this.#dependsOn(other, name)) throw refuse(`${name} is made of ${other}, and so of itself.`)

    this.#needs.set(name, [...new Set([...(this.#needs.get(name) ?? []), other])])
    const link = this.#links.get(other)
    if (!link) throw new Error(`It is made of ${other}, which is released. Take that back first.`)

    if (this.connecting.has(other)) this.#reportProgress(other, this.offline.get(other) ?? '')
    return this.#connect(link)
  }

  #dependsOn(name: string, other: string): boolean {
    return name === other || (this.#needs.get(name) ?? []).some((it) => this.#dependsOn(it, other))
  }

  /** Of this instrument and those that are made of it, the ones that have yet to connect. */
  #waitingFor(name: string): Link[] {
    return this.withDependants([name])
      .filter((each) => this.instruments.get(each) === UNKNOWN)
      .flatMap((each) => this.#links.get(each) ?? [])
  }

  #reportProgress(name: string, text: string): void {
    for (const link of this.#waitingFor(name).filter(({ isTrying }) => isTrying)) {
      const { name: each } = link.config
      const isNews = !this.connecting.has(each)
      this.connecting.add(each)
      this.misconfigured.delete(each)
      this.#report(link, each === name ? text : `It is waiting for ${name}.`, isNews)
      link.slow.resolve()
    }
  }

  #report({ config: { name }, isDropped }: Link, reason: string | undefined, isNews = false): void {
    const before = this.offline.get(name)
    if (isDropped || (reason !== undefined && reason === before && !isNews)) return

    if (reason === undefined) this.offline.delete(name)
    else this.offline.set(name, reason)

    if (reason !== before) this.#events.onLog(name, reason ? `Offline: ${reason}` : 'Online.')
    this.#events.onChange(name)
  }
}
