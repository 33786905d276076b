import { setTimeout as sleep } from 'node:timers/promises'
import { InputError, messageOf } from '../../../common/errors.ts'
import type { Engine } from '../../lab/engine.ts'
import type { Topic } from '../../lab/event-feed.ts'
import type { LabOptions } from '../../lab/file/read-lab.ts'
import type { LabConfig } from '../../lab/lab-config.ts'
import type { Location } from '../../lab/locations.ts'
import type { Run } from '../../store/records.ts'
import type { UpgradeProgress } from '../../store/upgrade.ts'
import { type HostedLab, readPlan } from '../hosted-lab.ts'
import type { Outcome } from './contract.ts'
import { runsEndedBy } from './ended-runs.ts'

const CHECK_MS = 20

const WAITING = 'is waiting until nothing is running.'

/** Something that needs the engine to be reopened. */
export interface Change {
  /** As the subject of a sentence: "The new experiment". */
  readonly title: string
  readonly kind: 'file' | 'experiment' | 'lab'
  readonly to: Location
  /** What a changed file says, if it can be read. */
  readonly config?: LabConfig
  /** Throws if the lab that it has opened shows it to be a mistake. */
  check?(engine: Engine): void
  onOpen?(engine: Engine): void
  /** Takes back what was done in advance, if the change fails or is cancelled. */
  undo?(): void
}

/**
 * Holds changes until nothing is running or in flight, and the operator has agreed to the end of
 * any loop or monitor that they would end. Then it makes them.
 */
export class Changes {
  readonly #hostedLab: HostedLab
  readonly #options: LabOptions
  /** Changes to the file add up. Any other waits alone. */
  #waiting: readonly Change[] = []
  #making: Promise<void> | undefined
  /** The runs that the operator is being asked about, and those that they have given up. */
  #askedAbout: readonly Run[] = []
  #givenUp: readonly Run[] = []
  #preparing: AbortController | undefined
  #isClosed = false

  constructor(hostedLab: HostedLab, options: LabOptions) {
    this.#hostedLab = hostedLab
    this.#options = options
  }

  /** Throws unless a change of this kind could be requested now. */
  checkRoomFor(kind: Change['kind']): void {
    if (this.#isClosed) throw new InputError('Fiducial is closing.')

    const [first] = this.#waiting
    if (!first || (first.kind === 'file' && kind === 'file')) return
    throw new InputError(`${first.title} is still waiting. Cancel it, or let the run end.`)
  }

  /** From within a request. If the lab is at rest, it waits for the outcome, and throws a failure. */
  async request(change: Change): Promise<Outcome> {
    const { slot } = this.#hostedLab
    const ending = slot.engine.tasks.endLiveView('The setup was changed.')
    if (ending) await ending
    this.checkRoomFor(change.kind)
    this.#waiting = [...this.#waiting, change]
    this.#announce('change-failed', '')

    const isAwaited = !this.#making && !slot.isAtWork && this.#atStake(change).length === 0
    if (isAwaited) return slot.aside(this.#begin()).then(() => 'applied')

    if (!this.#making) this.#begin().catch((error) => this.#announceFailure(change, error))
    this.#announceWait(change)
    return 'waiting'
  }

  /** Agrees to the end of the runs that the operator was asked about. They go on until then. */
  confirm(): void {
    this.#givenUp = [...this.#givenUp, ...this.#askedAbout]
  }

  /** Gives up what is waiting, and forgets the last failure. */
  cancel(): void {
    undo(this.#waiting)
    this.#clear()
    this.#announce('change-failed', '')
  }

  /** An edit that is still waiting stays in the file, for the next launch. */
  async close(): Promise<void> {
    this.#isClosed = true
    this.#preparing?.abort()
    this.#waiting = []
    await this.#making?.catch(() => undefined)
  }

  #begin(): Promise<void> {
    this.#making = this.#makeAll()
    return this.#making
  }

  async #makeAll(): Promise<void> {
    const { slot } = this.#hostedLab
    try {
      for (let change = this.#waiting.at(-1); change; change = this.#waiting.at(-1)) {
        // The runs of a queue follow a changed file, but all belong to their experiment.
        if (change.kind === 'file') slot.engine.tasks.queue.defer()
        this.#announceWait(change)
        await (this.#isDue(change) ? this.#make(change) : sleep(CHECK_MS))
      }
    } finally {
      this.#making = undefined
      void this.#letQueueProceed()
    }
  }

  /** The requests that waited for the new engine come first, since one of them may be Stop. */
  async #letQueueProceed(): Promise<void> {
    const { slot } = this.#hostedLab
    do await sleep(CHECK_MS)
    while (slot.isServing && !this.#isClosed)

    if (!this.#making && !this.#isClosed) slot.engine.tasks.queue.proceed()
  }

  /** Does nothing if a run or another change has come while the file was being read. */
  async #make(change: Change): Promise<void> {
    const { to, kind } = change
    const changes = this.#waiting

    try {
      const plan = await readPlan(to, this.#options)
      await this.#prepare(to)
      if (changes !== this.#waiting || !this.#isDue(change)) return

      this.#clear()
      await this.#hostedLab.reopen(plan, kind !== 'lab', (engine) => {
        for (const { check } of changes) check?.(engine)
        for (const { onOpen } of changes) onOpen?.(engine)
      })
    } catch (error) {
      undo(new Set([...changes, ...this.#waiting]))
      this.#clear()
      throw error
    }
  }

  /** Resolves early if the change is cancelled. */
  async #prepare(to: Location): Promise<void> {
    this.#preparing = new AbortController()
    const { signal } = this.#preparing
    const onUpgrade = ({ text }: UpgradeProgress) => {
      if (!signal.aborted) this.#announce('change-waiting', text)
    }

    await this.#hostedLab.prepare(to, { signal, onUpgrade }).catch((error: unknown) => {
      if (!signal.aborted) throw error
    })
  }

  #isDue(change: Change): boolean {
    return this.#hostedLab.slot.isQuiet && this.#atStake(change).length === 0
  }

  /** The runs that it would end without the operator's word. */
  #atStake({ to, config }: Change): Run[] {
    const ended = runsEndedBy(this.#hostedLab, to.database, config)
    return ended.filter((run) => !this.#givenUp.some(({ id }) => id === run.id))
  }

  #clear(): void {
    this.#preparing?.abort()
    this.#waiting = []
    this.#askedAbout = []
    this.#givenUp = []
    this.#announce('change-waiting', '')
    this.#announce('change-asking', '')
  }

  #announceWait(change: Change): void {
    this.#askedAbout = this.#atStake(change)
    const names = this.#askedAbout.map(({ id, title }) => `#${id} “${title}”`).join(' and ')
    const question = names && `${change.title} would end ${names}.`
    const isWaiting = !question && this.#hostedLab.slot.isAtWork

    this.#announce('change-asking', question)
    this.#announce('change-waiting', isWaiting ? `${change.title} ${WAITING}` : '')
  }

  #announceFailure({ title }: Change, error: unknown): void {
    const text = `${title} failed, and the lab goes on as it was. ${messageOf(error)}`
    this.#announce('change-failed', text)
  }

  #announce(topic: Topic, text: string): void {
    this.#hostedLab.slot.engine.notify(topic, text)
  }
}

function undo(changes: Iterable<Change>): void {
  for (const change of [...changes].reverse()) change.undo?.()
}
