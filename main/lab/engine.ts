import { setMaxListeners } from 'node:events'
import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Clock, systemClock } from '../../common/clock.ts'
import { bytesOfPixels } from '../../common/frames/frame.ts'
import type { Preview } from '../../common/frames/preview.ts'
import { readImage } from '../../common/frames/read-image.ts'
import { checkStride } from '../../common/frames/thin.ts'
import type { Offer } from '../../instruments/contract.ts'
import type { LabWorkflow } from '../assistant/assisted-workflow.ts'
import type { Knowledge } from '../assistant/knowledge/knowledge.ts'
import { Agents } from '../assistant/outside-agents/agents.ts'
import { Guard } from '../executor/guard/guard.ts'
import { type ListedPosition, listPositions } from '../executor/named-position.ts'
import { recoverCalls } from '../executor/outcomes.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import { AutoExport } from '../export/auto-export.ts'
import { Tracing } from '../export/traces/tracing.ts'
import { type Experiment, nameExperiment } from '../store/experiment.ts'
import { requireWritableFrames } from '../store/frame-folder.ts'
import type { FrameRecord } from '../store/records.ts'
import { Store } from '../store/store.ts'
import { type UpgradeOptions, upgradeExperiment } from '../store/upgrade.ts'
import type { Readbacks } from '../tasks/live-events.ts'
import type { Closing, TaskManager } from '../tasks/task-manager.ts'
import { workflows as builtInWorkflows } from '../workflows/catalogue.ts'
import { type ConnectedLab, connectLab } from './connect.ts'
import { describeInstruments, describeLab } from './describe-lab.ts'
import type { InstrumentDescription, LabDescription } from './description.ts'
import { atMostHourly, watchDisk } from './disk.ts'
import { EventFeed, type PassingEvent, type Topic } from './event-feed.ts'
import type { Fault } from './fault.ts'
import { Handover } from './handover.ts'
import type { LabConfig } from './lab-config.ts'
import { previewsOf } from './pictures.ts'
import { describePorts, type PortDescription } from './ports.ts'
import { reconnect } from './reconnect.ts'
import { Releases } from './releases.ts'
import { readAll, Watcher } from './watcher.ts'
import { tellOfGuard } from './webhook/guard-news.ts'
import { Webhook } from './webhook/webhook.ts'
import { wire } from './wire.ts'

const IDLE_CHECK_MS = 20

/**
 * A console and a watcher are sent readbacks. A console can answer a question, and so can a
 * `command` that is following its run. Any other `program` only listens.
 */
export type Follower = 'console' | 'watcher' | 'command' | 'program'

export interface EngineOptions extends Pick<UpgradeOptions, 'onUpgrade'> {
  /** Besides the built-in ones and the lab file's. */
  readonly workflows?: readonly LabWorkflow[]
  readonly clock?: Clock
  /** Without it, nothing is released at first, and a release ends with the engine. */
  readonly releases?: Releases
}

/**
 * Opens a database and connects a lab, settling what a crash left behind. It sends nothing, but for
 * the safe state if an interlock is tripped. The database comes first, since even connecting resets
 * some instruments.
 */
export async function openEngine(
  config: LabConfig,
  database: string,
  {
    workflows: extraWorkflows = [],
    clock = systemClock,
    releases = new Releases(),
    onUpgrade,
  }: EngineOptions = {},
): Promise<Engine> {
  const workflows = [...builtInWorkflows, ...config.workflows, ...extraWorkflows]
  mkdirSync(dirname(database), { recursive: true })
  await requireWritableFrames(database)
  await upgradeExperiment(database, { onUpgrade })
  const store = new Store(database, { clock })
  let lab: ConnectedLab | undefined
  let tracing: Tracing | undefined

  try {
    await store.frames.gather()
    lab = await connectLab(config, database, workflows, clock, releases)
    await recoverCalls(store, lab.toolbox)
    tracing = await Tracing.start(store, config.traces)

    const engine = new Engine(config, lab, store, workflows, database, tracing)
    await engine.guard.start()
    return engine
  } catch (error) {
    await tracing?.close()
    store.close()
    await lab?.close()
    throw error
  }
}

/** Connects to all that isn't released of a lab and reads it, without opening its database. */
export async function checkLab(
  config: LabConfig,
  database: string,
  onProgress: (instrument: string, progress: string) => void = () => {},
): Promise<{
  instruments: InstrumentDescription[]
  readbacks: Readbacks
  faults: readonly Fault[]
}> {
  const workflows = [...builtInWorkflows, ...config.workflows]
  const lab = await connectLab(config, database, workflows, systemClock, Releases.of(config.file))
  const { connecting, offline } = lab.connections

  while (connecting.size > 0) {
    for (const name of connecting) onProgress(name, offline.get(name) ?? '')
    await sleep(IDLE_CHECK_MS)
  }
  const readbacks = await readAll(lab.toolbox.parameters)
  const found = { instruments: describeInstruments(config, lab), readbacks, faults: lab.faults() }
  await lab.close()
  return found
}

/** A running lab. */
export class Engine {
  description: LabDescription
  readonly store: Store
  readonly guard: Guard
  readonly tasks: TaskManager
  readonly agents: Agents
  readonly handover: Handover
  readonly autoExport: AutoExport
  readonly picture: (frame: number) => Promise<Preview>
  readonly reconnect: (instrument: string) => Promise<void>
  readonly #lab: ConnectedLab
  readonly #feed: EventFeed
  readonly #watcher: Watcher
  readonly #webhook: Webhook | undefined
  readonly #tracing: Tracing
  readonly #followers = new Map<AbortSignal, Follower>()
  readonly #closed = new AbortController()
  readonly #dependants: (() => Promise<void>)[] = []
  #closing: Promise<string[]> | undefined

  constructor(
    config: LabConfig,
    lab: ConnectedLab,
    store: Store,
    workflows: readonly LabWorkflow[],
    database: string,
    tracing: Tracing,
  ) {
    const feed = new EventFeed(store)
    const emit = (event: PassingEvent) => {
      feed.emit(event)
      if (event.kind === 'interlock' && event.problem) this.#webhook?.tell(event.problem)
    }
    const guard = new Guard(lab.toolbox, config.interlocks, config.readOnly)
    const isAttended = () => this.consoles + this.#count('command') > 0

    this.description = describeLab(config, lab, workflows, database, store.experiment)
    this.store = store
    this.picture = previewsOf(store)
    this.guard = guard
    this.tasks = wire({
      config,
      lab,
      store,
      guard,
      workflows,
      preview: this.picture,
      emit,
      isAttended,
    })
    this.agents = new Agents(this.tasks)
    this.handover = new Handover({ config, lab, tasks: this.tasks, guard, store })
    this.reconnect = (name) => reconnect(name, { config, lab, tasks: this.tasks })
    this.#lab = lab
    this.#feed = feed
    this.#webhook = this.#openWebhook(config)
    this.#tracing = tracing
    this.autoExport = new AutoExport(store, (problem) => {
      this.notify('export', problem)
      this.#webhook?.tell(problem)
    })
    this.#watcher = new Watcher(lab.toolbox, (readbacks) => {
      emit({ kind: 'readbacks', readbacks })
      this.tasks.cards.follow()
    })
    setMaxListeners(0, this.#closed.signal)
    void watchDisk(database, (text) => this.notify('disk', text), this.#closed.signal)
    const tellOfDisk = atMostHourly((reason) => this.#webhook?.tell(reason))
    store.onFailure = (reason) => {
      guard.ensureSafe(reason)
      tellOfDisk(reason)
    }
    tellOfGuard(guard, (news) => this.#webhook?.tell(news))
    tracing.onProblems = (text) => this.notify('traces', text)

    const emitLog = () => emit({ kind: 'log', lines: lab.log.lines })
    if (lab.log.lines.length > 0) emitLog()
    lab.events.on('log', emitLog)
    lab.events.on('change', () => {
      this.description = describeLab(config, lab, workflows, database, store.experiment)
      emit({ kind: 'lab', lab: this.description })
    })
  }

  get knowledge(): Knowledge {
    return this.#lab.knowledge
  }

  /** How many consoles are following events. */
  get consoles(): number {
    return this.#count('console')
  }

  get toolbox(): Toolbox {
    return this.#lab.toolbox
  }

  /** Hears when an instrument has come online, gone offline or described itself anew. */
  onLabChange(listener: () => void): void {
    this.#lab.events.on('change', listener)
  }

  /** The instruments that must be connected to reach these. */
  instrumentsBehind(names: readonly string[]): string[] {
    return this.#lab.connections.withNeeded(names)
  }

  /** Every change after sequence number `after`, until `signal` aborts or the engine closes. */
  async *events(after: number, follower: Follower, signal?: AbortSignal) {
    const left = new AbortController()
    const ended = AbortSignal.any([this.#closed.signal, left.signal, ...(signal ? [signal] : [])])
    if (follower === 'console' || follower === 'watcher') this.#watcher.watchUntil(ended)
    this.#followers.set(ended, follower)

    try {
      for await (const event of this.#feed.follow(after, ended)) {
        // A recorder's error may name a file or an address of this machine.
        const isPrivate = event.kind === 'notice' && event.topic === 'traces'
        if (follower !== 'watcher' || !isPrivate) yield event
      }
    } finally {
      left.abort()
      this.#followers.delete(ended)
    }
  }

  notify(topic: Topic, text: string): void {
    this.#feed.emit({ kind: 'notice', topic, text })
  }

  nameExperiment(experiment: Experiment): void {
    nameExperiment(this.store, experiment)
    this.description = { ...this.description, experiment }
    this.#feed.emit({ kind: 'lab', lab: this.description })
  }

  ports(): Promise<PortDescription[]> {
    return describePorts(this.#lab.instruments)
  }

  /** What its options could choose. One that is not connected can't tell. */
  async offersOf(instrument: string): Promise<readonly Offer[]> {
    if (this.#lab.toolbox.whyOffline(instrument)) return []
    return (await this.#lab.instruments.get(instrument)?.offers?.()) ?? []
  }

  get presets() {
    return this.#lab.presets
  }

  positions(): ListedPosition[] {
    return listPositions(this.#lab.toolbox)
  }

  /** Stores an image of the operator's as a frame that belongs to no run. */
  async importImage(bytes: Uint8Array, name: string): Promise<FrameRecord> {
    const { frame } = await readImage(bytes, { name, allChannels: true })
    const origin = { run: null, step: null, source: name, settings: {}, parameters: {} }
    return this.store.frames.insert(await this.store.frames.stage(frame, origin))
  }

  /** The bytes of one channel of a frame, by default its first, at every `stride`th pixel. */
  async pixels(frame: number, channel?: string, stride = 1): Promise<Uint8Array> {
    const record = this.store.frames.get(frame)
    checkStride(record, stride)
    return bytesOfPixels(await this.store.frames.thinned(record, stride, channel))
  }

  /** No call is in flight, and nothing runs but in the background. A run may be waiting. */
  get isAtRest(): boolean {
    if (!this.store.isOpen) return false
    if (this.tasks.isBusyInForeground) return false
    return !this.store.calls.first(`endedAt IS NULL AND status = 'started'`)
  }

  /** Resolves when no run is queued, running or being saved. */
  async idle(): Promise<void> {
    while (this.store.isOpen && (this.tasks.isBusy || this.autoExport.isBusy))
      await sleep(IDLE_CHECK_MS)
  }

  /** For what ends with the engine. `close` comes after the last events, while they can be read. */
  onClose(close: () => Promise<void>): void {
    this.#dependants.push(close)
  }

  /**
   * Stops whatever is running. Runs that wait for the operator are left waiting. Resolves with what
   * could not be made safe.
   */
  close(closing: Closing = {}): Promise<string[]> {
    this.#closing ??= this.#shutDown(closing)
    return this.#closing
  }

  #count(kind: Follower): number {
    return [...this.#followers].filter(([left, each]) => each === kind && !left.aborted).length
  }

  #openWebhook({ webhook, name }: LabConfig): Webhook | undefined {
    if (webhook === undefined) return undefined

    return new Webhook(webhook, {
      lab: name,
      store: this.store,
      isAttended: () => this.consoles > 0,
      onProblem: (text) => this.notify('webhook', text),
    })
  }

  async #shutDown(closing: Closing): Promise<string[]> {
    const unsafe = await this.tasks.close(closing)
    this.#closed.abort()
    await Promise.allSettled(this.#dependants.map((close) => close()))
    const saved = this.autoExport.close().then(() => this.#webhook?.close())
    await Promise.all([this.#lab.close(), saved, this.#tracing.close()])
    this.store.close()
    await this.store.frames.close()
    return unsafe
  }
}
