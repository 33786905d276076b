/** What must be in force while a run measures, and the light that must be off while it doesn't. */
import { InputError } from '../../common/errors.ts'
import { SerialQueue } from '../../common/serial-queue.ts'
import type { Value } from '../../instruments/contract.ts'
import { agrees, isTarget, type LabParameter } from '../executor/lab-parameter.ts'
import { snapshotOf } from '../executor/snapshot.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { Call, Values } from '../store/records.ts'
import type { Tenant } from './lease/tenant.ts'
import { latestCheckpoint } from './run-rows.ts'

const NEVER = new AbortController().signal

/** A readback may differ from its target, or a preset read as none, and still be what was asked. */
type Arrival = { readonly target: Value; readonly readback: Value | undefined }

/**
 * What a parameter that is `lit` for exposures is put back to, if the run found it lit already: its
 * safe value, or else its only other choice.
 */
export function darkValueOf(lab: Toolbox, { id, driver }: LabParameter, lit: Value) {
  const safe = lab.safeValues[id]
  if (safe !== undefined && safe !== lit) return safe

  const [only, ...more] = driver.kind === 'choice' ? driver.choices.filter((it) => it !== lit) : []
  return more.length === 0 ? only : undefined
}

/** What it is put back to, given how the run found it. Throws InputError if nothing tells. */
export function restingValueOf(lab: Toolbox, id: string, lit: Value, found: Value | undefined) {
  const parameter = lab.parameter(id)
  const isKnown = found !== undefined && isTarget(parameter, found)
  if (isKnown && !agrees(parameter, found, lit)) return found

  const resting = darkValueOf(lab, parameter, lit) ?? (isKnown ? found : undefined)
  if (resting !== undefined) return resting
  throw new InputError(
    `${id} gives no reading to put it back to. Set it to its resting value first.`,
  )
}

/** A run's, which the children that it starts under them share. */
export class Conditions {
  /** The run whose grant covers them. */
  readonly owner: Tenant
  /** The workflow's `during`. */
  light: Values = {}
  /** Defined while the run is within `RunContext.under`. */
  settings: Values | undefined

  /** The run that has one of these instruments. */
  readonly #holderOf: (instruments: readonly string[]) => number | undefined
  readonly #arrivals = new Map<string, Arrival>()
  /** What may be lit, though no readback says so. */
  readonly #switched = new Set<string>()
  readonly #puttingBack = new SerialQueue()

  constructor(owner: Tenant, holderOf: (instruments: readonly string[]) => number | undefined) {
    this.owner = owner
    this.#holderOf = holderOf
  }

  get isLit(): boolean {
    return this.#lit.length > 0
  }

  /** Those of these values that have yet to be sent, going by the run's readbacks. */
  lacking(values: Values): Values {
    const { store, toolbox } = this.owner.services
    const positions = new Map(store.positions.of(this.owner.id).map((it) => [it.parameter, it]))

    const isInForce = ([id, target]: [string, Value]) => {
      const latest = positions.get(id)?.latest
      const arrival = this.#arrivals.get(id)
      if (latest === target) return true
      if (latest === null || arrival?.target !== target) return false

      // One with no readback is as it was last set.
      return agrees(toolbox.parameter(id), latest ?? target, arrival.readback ?? target)
    }
    return Object.fromEntries(Object.entries(values).filter((entry) => !isInForce(entry)))
  }

  /** Call it before these are sent. */
  noteSending(values: Values): void {
    for (const id of Object.keys(values)) {
      this.#arrivals.delete(id)
      if (id in this.light) this.#switched.add(id)
    }
  }

  /** Takes the present readbacks to be what these targets look like. */
  noteArrival(values: Values): void {
    const latest = this.owner.services.store.positions.latest(this.owner.id)
    for (const [id, target] of Object.entries(values)) {
      this.#arrivals.set(id, { target, readback: latest[id] })
    }
  }

  /** To find the light off, or a focus moved by the servo that the run holds on, is no news. */
  isExpected(id: string, value: Value): boolean {
    const servo = this.owner.services.toolbox.servoOf(id)
    const isHeld = servo !== undefined && this.settings?.[servo.id] === servo.on
    return id in this.light ? this.#isResting(id, value) : isHeld
  }

  /**
   * Puts the light back, last first, in the record of `run`. No halt, doubt or interlock holds that
   * up. Resolves with the calls that did not succeed.
   */
  putBack(run: Tenant): Promise<Call[]> {
    return this.#puttingBack.run(async () => {
      const calls: Call[] = []
      for (const id of this.#lit.toReversed()) {
        if (await this.#isToBeSent(run, id)) calls.push(await this.#send(run, id))
      }
      return calls.filter(({ status }) => status !== 'succeeded')
    })
  }

  /** As `putBack`, for a run that is halting or waiting, and can only tell the operator. */
  async putBackOrAlert(run: Tenant): Promise<void> {
    const { store, guard } = run.services

    for (const { summary, reason } of await this.putBack(run)) {
      const text = `The light may still be on. "${summary}" did not succeed: ${reason}`
      const body = { role: 'notice', text, forOperator: true, urgent: true } as const
      guard.ensureSafe(text)
      store.messages.append(latestCheckpoint(store, run.id), { body })
    }
  }

  get #lit(): string[] {
    const { id: run, services } = this.owner

    return Object.keys(this.light).filter((id) => {
      const latest = services.store.positions.find(run, id)?.latest
      if (latest === undefined) return this.#switched.has(id)
      return latest === null || !this.#isResting(id, latest)
    })
  }

  #isResting(id: string, value: Value): boolean {
    return agrees(this.owner.services.toolbox.parameter(id), value, this.#restingValueOf(id))
  }

  #restingValueOf(id: string): Value {
    const { store, toolbox } = this.owner.services
    const origin = store.positions.find(this.owner.id, id)?.origin
    return restingValueOf(toolbox, id, this.light[id] ?? '', origin)
  }

  /** It is left to the safe state if that has it, and to another run if that has the instrument. */
  async #isToBeSent({ sponsors, services }: Tenant, id: string): Promise<boolean> {
    const { store, toolbox, guard } = services
    const parameter = toolbox.parameter(id)
    const runs = sponsors.map(({ run }) => run)
    const { [id]: now } = await snapshotOf([parameter])
    this.#arrivals.delete(id)

    const holder = this.#holderOf([parameter.instrument])
    if (holder !== undefined && !runs.includes(holder)) return false
    if (guard.safeState.unconfirmed.some((setting) => setting.id === id)) return false
    if (now === undefined) return true
    if (id in toolbox.safeValues && guard.safeState.isSafe(id, now)) return false
    if (!this.#isResting(id, now)) return true

    store.positions.update(runs, { [id]: now })
    return false
  }

  async #send({ id: run, services }: Tenant, id: string): Promise<Call> {
    const { store, toolbox, executor, lab } = services
    const { instrument, name } = toolbox.parameter(id)
    const { step } = latestCheckpoint(store, run)
    const call = { tool: `${instrument}.set`, input: { [name]: this.#restingValueOf(id) } }

    const pending = executor.begin(
      { run, step, key: 'put-back', ...call, askedBy: 'workflow', isPutBack: true },
      { sponsors: [], folder: lab.folder, stopped: NEVER, halted: NEVER },
    )
    const sent = await pending.sendUnasked().catch((error: unknown) => pending.giveUp(error))
    if (sent.status === 'succeeded') this.#switched.delete(id)
    return sent
  }
}
