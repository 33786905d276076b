/** The rules of the safe state, and the test's own account of the shutter by which they judge. */
import { rootOf } from '../../../../main/store/lineage.ts'

export const SAFE_RUNS = `SELECT id FROM runs WHERE title LIKE 'Safe state%'`

const ROOTS = `parent IS NULL AND workflow != 'call'`
const BROKEN_OFF = ['failed', 'stopped', 'cancelled', 'interrupted']

/** Each is asked once the lab has come to its end. */
export const OF_THE_SHUTTER = {
  'the safe state is sent only on an occasion': ({ sends }) => {
    return sends.every(({ hadOccasion }) => hadOccasion)
  },

  'the record shows no safe state that was not sent'({ sends, records }) {
    const confirmed = records.filter(({ status }) => status === 'succeeded')
    const arrived = sends.filter(({ hasArrived }) => hasArrived)
    return records.length <= sends.length && confirmed.length <= arrived.length
  },

  'no frame is kept unmarked from the dark'(_shutter, { ledger, store }) {
    const calls = ledger.filter(({ isDark }) => isDark).map(({ call }) => store.calls.get(call.id))
    return calls.flatMap(({ frames }) => frames).every((id) => store.frames.get(id).labels.spoiled)
  },

  'no measurement is kept unmarked from the dark'({ readings }, { store }) {
    return store.measurements.where('mark IS NULL').every(({ run, values }) => {
      const light = values.find(({ name }) => name === 'rig.light')
      return !readings[light?.value]?.has(rootOf(store, run).id)
    })
  },
}

export class Shutter {
  /** Each time that the safe state reached the instrument. */
  sends = []
  /** For each reading of `rig.light`, whose value is its index here: the runs then in the dark. */
  readings = []
  /** The end after which the shutter must close, until somebody sets it again. */
  owedFor

  #world
  /** The runs on which the safe state has closed the shutter, and that haven't been told to keep it. */
  #inTheDark = new Set()
  /** The runs that were unfinished when the database was last seen. */
  #unfinished = []
  #failed = new Set()

  constructor(world) {
    this.#world = world
  }

  get records() {
    return this.#world.store.calls.where(`run IN (${SAFE_RUNS}) AND startedAt NOT NULL`)
  }

  /** Whether every send has its row, but for those that a crash came too soon after. */
  get isRecorded() {
    return this.records.length >= this.sends.filter(({ isLost }) => !isLost).length
  }

  /** Whether it should be closed, and the instrument is not in the midst of closing it. */
  get isOverdue() {
    const { hardware, isOpen } = this.#world
    if (hardware.isTripped && isOpen && !this.#hasHandOnIt) this.owe('a trip')

    const isClosing = [...hardware.underWay].some(({ isSafeState }) => isSafeState)
    const isOverdue = this.owedFor !== undefined && hardware.isOpen && !isClosing
    if (this.owedFor === 'a trip' && !isOverdue) this.owedFor = undefined
    return isOverdue
  }

  /** The operator's own closing takes the place of the guard's, even if it then fails. */
  get #hasHandOnIt() {
    const { ledger } = this.#world
    const last = ledger.findLast(({ input }) => input.shutter)
    return last?.input.shutter === 'closed' && last.sendsBefore === this.sends.length
  }

  owe(end) {
    if (end !== 'a trip' || !this.owedFor) this.owedFor = end
  }

  /** A run's failure is recorded only after the safe state, so any that is running is a suspect. */
  noteSafeState(act) {
    const { said, store, isOpen } = this.#world
    const running = isOpen ? store.runs.where(`${ROOTS} AND status = 'running'`) : []

    Object.assign(act, { hadOccasion: said.mayMakeSafe, suspects: running.map(({ id }) => id) })
    this.sends.push(act)
  }

  noteAct(act) {
    act.sendsBefore = this.sends.length
    act.isDark = this.#inTheDark.has(act.root)
    if (act.input.shutter) this.owedFor = undefined
  }

  noteArrival(act, wasOpen) {
    act.isDark ||= this.#inTheDark.has(act.root)

    if (act.isSafeState && wasOpen) this.#inTheDark = new Set(this.#unfinished)
    else if (act.input.shutter === 'open') this.#inTheDark.clear()
    else if (act.input.shutter === 'closed') this.#inTheDark.delete(act.root)
  }

  noteReading() {
    return this.readings.push(new Set(this.#inTheDark)) - 1
  }

  noteKept(root, differences) {
    const isAboutIt = differences.some(({ parameter }) => parameter === 'rig.shutter')
    if (isAboutIt) this.#inTheDark.delete(root)
  }

  /** These engines have no watchdog to finish what a crash cuts short: see the crash campaign. */
  noteCrash() {
    const unrecorded = this.sends.filter(({ isLost }) => !isLost).slice(this.records.length)
    for (const send of unrecorded) send.isLost = true
    if (unrecorded.length > 0) this.#inTheDark.clear()
    this.owedFor = undefined
  }

  /** Called after each commit. */
  observe() {
    const roots = this.#world.store.runs.where(ROOTS)
    const idsOf = (statuses) => {
      return roots.filter(({ status }) => statuses.includes(status)).map(({ id }) => id)
    }
    const [over, failed, brokenOff] = [['completed', 'cancelled'], ['failed'], BROKEN_OFF].map(
      idsOf,
    )

    this.#unfinished = roots.map(({ id }) => id).filter((id) => !over.includes(id))
    for (const id of failed) if (!this.#failed.has(id)) this.#noteFailure(id)
    this.#failed = new Set(failed)

    for (const send of this.sends) {
      send.hadOccasion ||= send.suspects.some((id) => brokenOff.includes(id))
    }
  }

  #noteFailure(root) {
    const { ledger, said } = this.#world
    if (!ledger.some((act) => act.root === root)) return

    said.mayMakeSafe = true
    this.owe('a failed run')
  }
}
