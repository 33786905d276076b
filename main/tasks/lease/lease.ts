import type { Difference, GrantTerm, Question, Values } from '../../store/records.ts'
import { instrumentsIn } from '../grant-terms.ts'
import { type Holder, Holds } from './holds.ts'
import { type Changed, Readbacks } from './readbacks.ts'
import { redefined } from './redefined.ts'
import { darknessOf, mayBeInTheDark, safeStateDifferences } from './safe-state-changes.ts'
import { displaced, withdrawIfStale } from './stale-approval.ts'
import type { Tenant } from './tenant.ts'

/** A lab's leases, and who has which of its instruments. */
export class Leases {
  readonly holds = new Holds()
  readonly all = new Set<Lease>()
}

/**
 * One run's use of instruments: which it has, whom it borrows them from, what they last read, and so
 * whether anything has changed since.
 */
export class Lease implements Holder {
  /** What its grant reaches. It takes them all at once. */
  instruments: readonly string[] = []
  /** The parameters that its grant lets it set. */
  uses: readonly string[] = []
  /** Whether its grant is only to read. */
  onlyReads = false
  /** How often it has had to look at its instruments. */
  looks = 0

  readonly #run: Tenant
  readonly #leases: Leases
  /** A child borrows from this, if it doesn't go to the lab itself. */
  readonly #lender: Lease | undefined
  readonly #lent = new Holds()
  readonly #readbacks: Readbacks
  /** `current` is a run that knows how its instruments stand. `slept` is one that did, and slept. */
  #knowledge: 'current' | 'slept' | 'stale' = 'stale'

  /** `sponsor` is the lease of the run whose grants this one may use. */
  constructor(run: Tenant, leases: Leases, sponsor?: Lease) {
    this.#run = run
    this.#leases = leases
    this.#lender = sponsor && (sponsor.lendsTo(run) ? sponsor : sponsor.#lender)
    this.#readbacks = new Readbacks(run, this)
    leases.all.add(this)
  }

  get id(): number {
    return this.#run.id
  }

  get holdsForLong(): boolean {
    return this.#run.policy.lease === 'run' || this.#run.children.size > 0
  }

  /** Whether the run may act without looking at its instruments first. */
  get isCurrent(): boolean {
    return this.#knowledge === 'current' && !this.mayBeInTheDark
  }

  /** Whether the safe state has changed something under it, on which nobody has yet ruled. */
  get mayBeInTheDark(): boolean {
    return mayBeInTheDark(this.#run)
  }

  /** The mark for a reading that is taken meanwhile. */
  get darkness(): string | null {
    return darknessOf(this.#run)
  }

  /** Notes what the run's grant reaches. */
  cover(terms: readonly GrantTerm[]): void {
    const { toolbox } = this.#run.services
    this.instruments = instrumentsIn(toolbox, terms)
    this.uses = terms.flatMap(({ ranges }) => Object.keys(ranges))
    this.onlyReads = terms.every(({ tool }) => toolbox.tool(tool).effect === 'read')
  }

  /** A subagent may think for minutes, so it takes instruments for itself, a reply at a time. */
  lendsTo(child: Pick<Tenant, 'policy'>): boolean {
    const { lease, background } = this.#run.policy
    return !(
      lease === 'none' ||
      background ||
      (lease === 'reply' && child.policy.lease === 'reply')
    )
  }

  /** The run that has one of these instruments for long, or is next in line to. */
  longUserOf(instruments: readonly string[]): number | undefined {
    return this.#holds.longUserOf(instruments)?.id
  }

  /** Takes these and those of its grant, without looking at them. It may have to queue for them. */
  async take(instruments: readonly string[] = []): Promise<void> {
    const wanted = [...this.instruments, ...instruments]
    await this.#lender?.take(wanted)
    if (this.#holds.has(this, wanted)) return

    const taking = this.#holds.take(this, wanted, this.#run.halted)
    await (this.#holds.has(this, wanted) ? taking : this.#run.whileQueued(taking))
  }

  release(): void {
    const held = this.#holds.release(this)
    this.doubt()
    if (held.length === 0 || this.#lender) return

    for (const name of held) this.#run.services.toolbox.instruments.get(name)?.unstage?.()

    // A model that is thinking, or next in line, may have chosen its calls from an older state.
    for (const other of this.#leases.all) if (other.#run.policy.lease !== 'run') other.doubt()
  }

  end(): void {
    this.release()
    this.#leases.all.delete(this)
  }

  /** The run has looked, and has dealt with what it found. */
  confirm(): void {
    this.#knowledge = 'current'
    this.looks++
  }

  /** Something may have changed, so the run must look before it acts. */
  doubt(): void {
    this.#knowledge = 'stale'
  }

  /** Call it as a sleep begins, and what it returns as that ends. Anyone may move a stage meanwhile. */
  beginSleep(): () => void {
    const knowledge = this.#knowledge === 'stale' ? 'stale' : 'slept'
    return () => {
      this.#knowledge = knowledge
    }
  }

  /** Has what it will compare read in the background, so that its next frame needn't wait. */
  readAhead(): void {
    void this.#run.services.toolbox.reader.refresh(this.#readbacks.watched)
  }

  /** What has changed on the instruments, or in the lab file, with the writable parameters' values. */
  look(): Promise<Changed & { readonly present: Values }> {
    return this.#readbacks.compare(this.#knowledge === 'slept')
  }

  /** What the safe state has changed, and is not back as it was. */
  lookForDark(): Promise<Difference[]> {
    return safeStateDifferences(this.#run)
  }

  /** Takes the instruments as they now are to be where the run left them. */
  accept(changed: Changed): void {
    this.#readbacks.accept(changed)
  }

  /** As `accept`, on the word of somebody who may also rule on the safe state's changes. */
  keep(changed: Changed): void {
    const { root, services } = this.#run
    const parameters = changed.differences.map(({ parameter }) => parameter)

    services.store.commit(() => {
      this.accept(changed)
      services.store.safeStateChanges.settle(root, parameters)
    })
  }

  /** Those of these instruments that the lab file has changed since the run last saw it. */
  redefined(instruments: readonly string[]): string[] {
    return redefined(this.#run, instruments)
  }

  /** Sets aside an approval that no longer describes the run. Returns why, for the next card. */
  withdrawIfStale(question: Question, stated: readonly GrantTerm[]): string[] {
    return withdrawIfStale(this.#run, question, stated)
  }

  /** Whether the stage has moved from where the terms that the operator saw had it. */
  isDisplaced(shown: readonly GrantTerm[], stated: readonly GrantTerm[]): boolean {
    return displaced(this.#run.services.toolbox, shown, stated).length > 0
  }

  get #holds(): Holds {
    return this.#lender ? this.#lender.#lent : this.#leases.holds
  }
}
