import { setImmediate as yieldThread } from 'node:timers/promises'
import { ContactLost } from '../../../../common/errors.ts'
import { makeRig } from '../../../support/rig.ts'

/** The instrument, which outlives every engine, and a hutch whose y an interlock watches. */
export class Hardware {
  hutch = makeRig()
  rig = makeRig()
  /** The acts that it is carrying out. */
  underWay = new Set()
  #fates
  #onAct

  constructor(fates, onAct) {
    this.#fates = [...fates]
    this.#onAct = onAct
    this.#listen()
  }

  get isTripped() {
    return this.hutch.values.y !== 0
  }

  release() {
    for (const act of this.underWay) act.release()
  }

  /** From now on every act is done at once. */
  behave() {
    this.#fates = []
    this.release()
  }

  /** Leaves the engine that was connected with a rig on which nothing that it does counts. */
  cutOff(hasArrived) {
    const abandoned = this.rig
    for (const act of this.underWay) if (hasArrived) act.arrive()

    this.rig = makeRig()
    Object.assign(this.rig.values, abandoned.values)
    Object.assign(abandoned.on, { write: async () => {}, expose: async () => {} })
    this.release()
    this.underWay = new Set()
    this.#listen()
  }

  #listen() {
    const { rig } = this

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
    const act = { ...asked, hasArrived: false, release: released.resolve, arrive }

    function arrive() {
      effect()
      act.hasArrived = true
    }

    this.#onAct(act)
    underWay.add(act)
    signal.addEventListener('abort', () => {
      underWay.delete(act)
      act.release()
    })

    if (fate === 'slow') await turns(3)
    if (fate === 'held') await released.promise
    underWay.delete(act)
    signal.throwIfAborted()

    if (fate === 'fails') throw new Error('The motor stalled.')
    if (fate !== 'lost') arrive()
    if (fate.startsWith('lost')) throw new ContactLost('The line went dead.')
  }
}

export async function turns(count) {
  for (let turn = 0; turn < count; turn++) await yieldThread()
}
