import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../common/errors.ts'
import type {
  Detector,
  DriverContext,
  Imager,
  Instrument,
  InstrumentTool,
  Parameter,
} from '../contract.ts'
import { camera } from './camera.ts'
import { Client } from './channel-access/client.ts'
import type { Pv } from './channel-access/pv.ts'
import { formatAddress, readSettings, type Settings } from './channel-access/settings.ts'
import { detectorParts } from './counter.ts'
import { motorParameter } from './motor-parameter.ts'
import type { EpicsOptions } from './options.ts'
import type { Part } from './part.ts'
import { pvParameter, textParameter } from './pv-parameter.ts'
import { readWaveformTool, waveformSource } from './waveform.ts'

const FIRST_TRY_MS = 3000

/** Changes come in bursts, so they are looked at together, this long after the first. */
const REVIEW_MS = 50

const MOST_NAMED = 4

/** A lab file's PVs as an instrument, whose description follows their records. */
export class EpicsInstrument implements Instrument {
  readonly description = 'EPICS process variables, over Channel Access'
  readonly readsDuringCalls = true
  readonly tools: readonly InstrumentTool[]
  parameters: Record<string, Parameter> = {}
  detectors: Record<string, Detector> = {}
  imager: Imager | undefined

  readonly #context: DriverContext
  readonly #settings: Settings
  readonly #client: Client
  readonly #parts = new Map<string, Part<Parameter>>()
  readonly #detectors: ReadonlyMap<string, Part<Detector>>
  readonly #camera: Part<Imager> | undefined
  #isOpen = false
  #timer: NodeJS.Timeout | undefined
  #reported = ''
  #away: readonly Pv[] = []

  constructor(options: EpicsOptions, context: DriverContext) {
    this.#context = context
    this.#settings = readSettings(process.env, options.addresses)
    const client = new Client(this.#settings, () => this.#reviewSoon())
    this.#client = client

    for (const [name, keys] of Object.entries(options.parameters)) {
      const id = `${context.name}.${name}`
      if (keys.motor) this.#parts.set(name, motorParameter(client, id, keys.motor, keys))
      if (keys.pv && keys.text) this.#parts.set(name, textParameter(client, keys.pv, keys))
      else if (keys.pv) this.#parts.set(name, pvParameter(client, id, keys.pv, keys))
    }
    this.#detectors = detectorParts(client, context.name, options.detectors)
    this.#camera = options.imager && camera(client, options.imager)

    const waveforms = Object.entries(options.waveforms)
    const sources = waveforms.map(([name, keys]) => waveformSource(client, name, keys))
    this.tools = sources.length > 0 ? [readWaveformTool(sources)] : []
  }

  /** Waits a moment for the PVs. Throws an InputError if a record contradicts the lab file. */
  async open(): Promise<void> {
    await this.#waitWhileAny(({ isConnected, problem }) => !isConnected && !problem)

    this.#describe()
    this.#isOpen = true
    this.#review()
  }

  /** Searches at once for the PVs that are away. Those that answer stay connected. */
  async reconnect(): Promise<void> {
    this.#client.searchNow()
    await this.#waitWhileAny(({ isConnected }) => !isConnected)
    if (this.#isOpen) this.#review()
  }

  async #waitWhileAny(isSought: (channel: Pv) => boolean): Promise<void> {
    const deadline = performance.now() + FIRST_TRY_MS
    while (this.#client.channels.some(isSought) && performance.now() < deadline) await sleep(10)
  }

  /** Reaches whatever is connected, even while the instrument is offline. */
  async stop(): Promise<void> {
    const parts = [...this.#parts.values(), ...this.#detectors.values(), this.#camera]
    const results = await Promise.allSettled(parts.map((part) => part?.stop?.()))
    const failures = results.filter((result) => result.status === 'rejected')
    if (failures.length > 0) throw new Error(failures.map((it) => messageOf(it.reason)).join(' '))
  }

  close(): Promise<void> {
    this.#isOpen = false
    clearTimeout(this.#timer)
    return this.#client.close()
  }

  #describe(): void {
    this.parameters = describeEach(this.#parts)
    this.detectors = describeEach(this.#detectors)
    this.imager = this.#camera?.describe()
  }

  #reviewSoon(): void {
    if (this.#isOpen) this.#timer ??= setTimeout(() => this.#review(), REVIEW_MS)
  }

  #review(): void {
    this.#timer = undefined
    let reason = whyOffline(this.#client.channels, this.#settings)
    try {
      this.#describe()
    } catch (error) {
      reason = messageOf(error)
    }

    if (reason === undefined) this.#logComingsAndGoings()

    const state = reason ?? JSON.stringify([this.parameters, this.detectors, this.imager])
    if (state === this.#reported) return
    this.#reported = state

    if (reason === undefined) this.#context.reportOnline()
    else this.#context.reportOffline(reason)
  }

  #logComingsAndGoings(): void {
    const away = this.#client.channels.filter(({ isConnected }) => !isConnected)
    const gone = away.filter((channel) => !this.#away.includes(channel))
    const back = this.#away.filter(({ isConnected }) => isConnected)
    this.#away = away

    if (gone.length > 0) this.#context.log(`Disconnected: ${listNames(gone)}.`)
    if (back.length > 0) this.#context.log(`Connected again: ${listNames(back)}.`)
  }
}

function describeEach<Description>(parts: ReadonlyMap<string, Part<Description>>) {
  const described = [...parts].flatMap(([name, part]) => {
    const description = part.describe()
    return description ? [[name, description] as const] : []
  })
  return Object.fromEntries(described)
}

/**
 * An instrument is online once each of its PVs has been seen, and while any is connected: the loss
 * of one IOC must not keep a shutter on another from being closed.
 */
function whyOffline(channels: readonly Pv[], settings: Settings): string | undefined {
  const unseen = channels.filter(({ last }) => !last)
  if (unseen.length === 0) {
    return channels.some(({ isConnected }) => isConnected) ? undefined : channels[0]?.problem
  }

  const problem = unseen.find((channel) => channel.problem)?.problem
  if (problem) return problem

  const places = [...settings.searchAddresses(), ...settings.nameServers].map(formatAddress)
  const advice =
    places.length > 0
      ? `Searched ${places.join(', ')}.`
      : 'There is nowhere to search: give addresses, or set EPICS_CA_ADDR_LIST.'
  return `No server answers for ${listNames(unseen)}. ${advice}`
}

function listNames(channels: readonly Pv[]): string {
  const names = [...new Set(channels.map(({ name }) => name))]
  const named = names.slice(0, MOST_NAMED)
  const more = names.length - named.length
  return named.join(', ') + (more > 0 ? ` and ${more} more` : '')
}
