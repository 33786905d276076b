import { InputError } from '../../common/errors.ts'
import type { Count, Detector, Operation } from '../contract.ts'
import type { Channel } from './channel-access/channel.ts'
import type { Client } from './channel-access/client.ts'
import { beforeSending } from './channel-access/pv.ts'
import { ResultChannel } from './channel-access/result-channel.ts'
import type { Command, DetectorOptions } from './options.ts'
import { type Part, stopBy } from './part.ts'
import { readPv } from './reading.ts'
import { unitOf } from './scale.ts'
import { putAndFollow, writeSetpoint } from './setpoint.ts'
import { readSpectrum, type SpectrumSource } from './spectrum.ts'

const POLL_MS = 20

/** How long after its count a value may take to arrive. */
const LATE_MS = 2000

/** How long a count may take, where nothing but its new value tells that it has ended. */
const UNANNOUNCED_MS = 15_000

/** The lab file's detectors. Those with one trigger, as a scaler's channels, count together. */
export function detectorParts(
  client: Client,
  instrument: string,
  all: Readonly<Record<string, DetectorOptions>>,
): Map<string, Part<Detector>> {
  const groups = Map.groupBy(Object.entries(all), ([name, { trigger }]) => trigger?.pv ?? name)

  const parts = [...groups.values()].flatMap((members) => {
    const counter = new Counter(
      client,
      members.map(([, options]) => options),
    )
    return members.map(([name, options]) => {
      return [name, counter.partFor(`${instrument}.${name}`, options)] as const
    })
  })
  return new Map(parts)
}

/** One trigger, and the PVs that it fills. With no trigger, it runs freely. */
class Counter {
  readonly #client: Client
  readonly #trigger: { readonly channel: Channel; readonly value: number } | undefined
  readonly #countTime: Channel | undefined
  readonly #stop: (() => Promise<void>) | undefined
  readonly #values: readonly Channel[]
  readonly #unannouncedMs: number
  /** Those that the last count left as they were, with nothing to show that it had ended. */
  #unchanged: readonly Channel[] = []
  /** A count that was cut short may be going on, so this stays set until one has ended well. */
  #isCounting = false

  constructor(client: Client, members: readonly DetectorOptions[]) {
    const trigger = members[0]?.trigger
    const countTime = members.find((each) => each.countTime)?.countTime

    this.#client = client
    this.#trigger = trigger && { channel: client.channel(trigger.pv), value: trigger.value }
    this.#countTime = countTime === undefined ? undefined : client.channel(countTime)
    this.#stop = stopBy(client, members.find((each) => each.stop)?.stop ?? usualStop(trigger?.pv))
    this.#values = members.map(({ read }) => client.open(ResultChannel, read, 'arrays'))
    this.#unannouncedMs = Math.min(UNANNOUNCED_MS, ...members.map((each) => each.timeoutMs / 2))
  }

  partFor(id: string, options: DetectorOptions): Part<Detector> {
    const { read, axis = {} } = options
    const array = this.#client.open(ResultChannel, read, 'arrays')
    const places = axis.pv === undefined ? undefined : this.#client.channel(axis.pv, 'arrays')

    const describe = (): Detector => {
      checkAxis(id, options, array)
      return {
        description: options.description ?? read,
        unit: unitOfCounts(id, options, array),
        timeoutMs: options.timeoutMs,
        setCountTime: this.#countTime && this.#setCountTime,
        trigger: this.#count,
        read: () => this.#read({ array, places, options: axis }),
      }
    }
    return { describe, stop: async () => (this.#isCounting ? this.#stop?.() : undefined) }
  }

  readonly #setCountTime = async (seconds: number, operation: Operation): Promise<void> => {
    const pv = this.#countTime
    if (!pv) return

    const target = seconds * perSecond(pv)
    await writeSetpoint({ pv, readback: undefined, canStop: true }, target, operation)

    const { value } = await pv.get()
    if (Math.abs(value - target) <= target / 100) return
    throw new Error(`${pv.name} was set to ${target}, but reads ${value}. Nothing was counted.`)
  }

  readonly #count = async ({ signal }: Operation): Promise<void> => {
    const trigger = this.#trigger
    const before = await beforeSending(() => this.#stamps())
    if (!trigger) return this.#awaitWholeCount(before, signal)

    const [countMs, idle] = await beforeSending(() => {
      return Promise.all([this.#countMs(), trigger.channel.get()])
    })
    const began = performance.now()
    const wasIdle = idle.value !== trigger.value

    this.#isCounting = true
    await putAndFollow(trigger.channel, trigger.value, this.#stop !== undefined, signal, (until) =>
      this.#awaitEnd({ before, began, countMs, wasIdle }, until),
    )
    this.#isCounting = false
  }

  /**
   * A scaler or a busy record completes the put when its count ends. Others do at once, and then
   * only the count time, the trigger's falling back and the values' time stamps tell the end.
   */
  async #awaitEnd(
    { before, began, countMs, wasIdle }: Counting,
    signal: AbortSignal,
  ): Promise<void> {
    const trigger = this.#trigger
    const tookItsTime = countMs > 0 && performance.now() - began >= countMs
    const expectedEnd = began + (countMs || this.#unannouncedMs)
    let quietUntil = Math.max(expectedEnd, performance.now()) + LATE_MS
    let seen = before

    while (trigger) {
      const isHigh = (await trigger.channel.get()).value === trigger.value
      const stamps = await this.#stamps()
      const now = performance.now()
      if (stamps.some((stamp, index) => stamp !== seen[index])) quietUntil = now + LATE_MS
      seen = stamps

      const unchanged = this.#values.filter((_, index) => stamps[index] === before[index])
      const isSilent = unchanged.length === stamps.length
      const isBusy = isHigh && wasIdle && (isSilent || now < quietUntil)
      const hasEnded = !isBusy && (tookItsTime || now >= began + countMs)
      if (hasEnded && (unchanged.length === 0 || now >= quietUntil)) {
        this.#unchanged = tookItsTime || !isSilent ? [] : unchanged
        return
      }
      await trigger.channel.changed(POLL_MS, signal)
    }
  }

  /** The next value of a detector that runs freely may have been begun before the call. */
  async #awaitWholeCount(before: readonly number[], signal: AbortSignal): Promise<void> {
    const [channel] = this.#values
    let stamp = before[0]

    for (let updates = 0; channel && updates < 2; ) {
      await channel.changed(POLL_MS, signal)
      const now = await channel.updatedAt()
      updates += Number(now !== stamp)
      stamp = now
    }
  }

  async #read(source: SpectrumSource): Promise<Count> {
    const { array } = source
    const count = await (array.isArray ? readSpectrum(source) : readPv(array))
    return this.#unchanged.includes(array) ? { ...count, quality: 'stale' } : count
  }

  #stamps(): Promise<number[]> {
    return Promise.all(this.#values.map((channel) => channel.updatedAt()))
  }

  /** 0 if it isn't known. */
  async #countMs(): Promise<number> {
    const pv = this.#countTime
    return pv ? (1000 * (await pv.get()).value) / perSecond(pv) : 0
  }
}

interface Counting {
  /** The values' time stamps before it. */
  readonly before: readonly number[]
  readonly began: number
  readonly countMs: number
  /** Whether the trigger had another value before. One that never falls back tells nothing. */
  readonly wasIdle: boolean
}

/** A scaler record stops when its CNT is set back to Done, and an mca record by its STOP. */
function usualStop(trigger = ''): Command | undefined {
  if (trigger.endsWith('.CNT')) return { pv: trigger, value: 0 }
  const record = /^(.+)\.(ERST|STRT)$/.exec(trigger)?.[1]
  return record ? { pv: `${record}.STOP`, value: 1 } : undefined
}

function checkAxis(id: string, { axis }: DetectorOptions, result: ResultChannel): void {
  if (!axis || !result.last) return
  if (!result.isArray) throw new InputError(`${id}: ${result.name} is no array, so it has no axis.`)
  if (axis.pv || axis.slope || result.isMca) return
  throw new InputError(`${id}: ${result.name} is no mca record, so its axis needs a slope or a pv.`)
}

/** An mca record gives its calibration's unit for each of its fields, also for a region's sum. */
function unitOfCounts(id: string, { unit }: DetectorOptions, result: ResultChannel): string {
  const isOfMca = result.isMca || /\.R\d+N?$/.test(result.name)
  return isOfMca ? (unit ?? 'counts') : unitOf(id, unit, [result])
}

/** An mca record's presets are in seconds, whatever unit it gives for them. */
function perSecond({ name, last }: Channel): number {
  if (/\.P[RL]TM$/.test(name)) return 1
  if (/^(ms|msec)/i.test(last?.unit ?? '')) return 1e3
  return /^[uµμ]s/i.test(last?.unit ?? '') ? 1e6 : 1
}
