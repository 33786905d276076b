import { setImmediate as yieldThread } from 'node:timers/promises'
import { ContactLost } from '../../../../common/errors.ts'
import { makeRig } from '../../../support/rig.ts'

export class NoReadback extends Error {}

/** The instrument, which outlives every engine, and a hutch whose y an interlock watches. */
export class Hardware {
  hutch = makeRig()
  rig
  /** The acts that it is carrying out. */
  underWay = new Set()
  /** The acts that hang, even if they have been aborted. */
  #hanging = new Set()
  /** Whether its readbacks fail. */
  isBlind = false
  #fates
  #witness

  /** `witness` hears of each act and each arrival, gives `rig.light` its values, and has the disk. */
  constructor(fates, witness) {
    this.#fates = [...fates]
    this.#witness = witness
    this.#connect()
  }

  get isTripped() {
    return this.hutch.values.y !== 0
  }

  get isOpen() {
    return this.rig.values.shutter === 'open'
  }

  release() {
    for (const act of [...this.underWay, ...this.#hanging]) act.release()
  }

  /** From now on every act is done at once. */
  behave() {
    this.#fates = []
    this.isBlind = false
    this.release()
  }

  /** Leaves the engine that was connected with a rig on which nothing that it does counts. */
  cutOff(hasArrived) {
    const abandoned = this.rig
    for (const act of this.underWay) if (hasArrived) act.arrive()

    this.#connect()
    Object.assign(this.rig.values, abandoned.values)
    Object.assign(abandoned.on, makeRig().on, {
      write: async (name, target) => void Object.assign(abandoned.values, { [name]: target }),
      read: async (name) => abandoned.values[name],
    })
    this.release()
    this.underWay = new Set()
  }

  #connect() {
    const read = async () => ({ value: this.#witness.onLight(), at: Date.now(), quality: 'good' })
    const light = { kind: 'number', description: 'What passes the shutter', unit: 'V', read }
    const rig = makeRig({ more: { light } })
    this.rig = rig

    rig.on.read = async (name) => {
      if (this.isBlind) throw new NoReadback('The encoder gave no answer.')
      return rig.values[name]
    }
    rig.on.write = (name, target, { signal }) => {
      const move = () => Object.assign(rig.values, { [name]: target })
      return this.#carryOut({ tool: 'rig.set', input: { [name]: target } }, signal, move)
    }
    rig.on.expose = ({ signal }) => {
      const [, amount] = rig.ledger.at(-1).split('dose ')
      const asked = amount
        ? { tool: 'rig.dose', input: { amount: Number(amount) } }
        : { tool: 'rig.acquire_image', input: { x: rig.values.x, y: rig.values.y } }
      return this.#carryOut(asked, signal, () => {})
    }
  }

  async #carryOut(asked, signal, effect) {
    const { underWay } = this
    const fate = this.#fates.shift() ?? 'done'
    const released = Promise.withResolvers()
    const isCutOff = () => underWay !== this.underWay
    const arrive = () => {
      const wasOpen = this.isOpen
      effect()
      act.hasArrived = true
      if (!isCutOff()) this.#witness.onArrival(act, wasOpen)
    }
    const act = { ...asked, hasArrived: false, release: released.resolve, arrive }

    this.#witness.onAct(act)
    underWay.add(act)
    signal.addEventListener('abort', () => {
      underWay.delete(act)
      if (fate !== 'hangs') act.release()
    })

    if (fate === 'slow') await turns(3)
    if (fate === 'hangs') this.#hanging.add(act)
    if (fate === 'held' || fate === 'hangs') await released.promise
    this.#hanging.delete(act)
    underWay.delete(act)
    signal.throwIfAborted()

    if (fate === 'fails') throw new Error('The motor stalled.')
    if (fate === 'unread') this.isBlind = true
    if (fate === 'fills-disk') this.#witness.fillDisk()
    if (fate !== 'lost') arrive()
    if (fate.startsWith('lost')) throw new ContactLost('The line went dead.')
  }
}

export async function turns(count) {
  for (let turn = 0; turn < count; turn++) await yieldThread()
}
