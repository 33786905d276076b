/** A microscope that outlives every engine, and keeps a ledger of the commands that reach it. */
import { hash } from 'node:crypto'
import { deserialize, serialize } from 'node:v8'
import { shapeOfField } from '../../common/frames/geometry.ts'
import { seededRandom } from '../../common/random.ts'
import { effectsOf } from '../../instruments/simulated/effects.ts'
import { MicroscopeOptions } from '../../instruments/simulated/options.ts'
import { renderFrame } from '../../instruments/simulated/render.ts'
import { initialState } from '../../instruments/simulated/state.ts'
import { viewOf } from '../../instruments/simulated/view.ts'
import { FAULTS } from './faults.ts'
import { isSafeState } from './ledger.ts'
import { serveOnLoopback } from './loopback.ts'
import { isAlive, killIfAlive } from './processes.ts'

export const BEST_FOCUS = 1.3
export const SAMPLE = { kind: 'pattern', seed: 1 } as const

export const FAULTY = 'The instrument has a fault.'

/** The guard reads these all the time, so a reading of one is no moment of a run's. */
const POLLED = ['shutter', 'pressure']

const AXES = ['x', 'y', 'z']

const EFFECTS = effectsOf(
  MicroscopeOptions.parse({ focusShift: false, bestFocus: BEST_FOCUS }),
  0.2,
)

export function signalAt({ x, z }) {
  return 100 - (z - BEST_FOCUS) ** 2 - (x - 2) ** 2
}

export function digestOf({ channels }) {
  const bytesOf = ({ buffer, byteOffset, byteLength }) =>
    Buffer.from(buffer, byteOffset, byteLength)
  return hash('sha1', Buffer.concat(channels.map(({ pixels }) => bytesOf(pixels))))
}

/**
 * `reach(kind)` resolves to the fault that it has brought, if any. `startedCalls()` is what the
 * database says is being sent, which is noted beside each of an engine's commands as it arrives.
 */
export class Instrument {
  readonly state = { x: 0, y: 0, z: 0, shutter: 'closed' }
  readonly ledger = []
  /** Every process that has connected. For a `bridge`, `pid` is its engine's. */
  readonly clients = []
  /** A sentence for each time that two of them had it at once. */
  readonly clashes = []
  server

  readonly #surroundings
  #fault
  #mended = Promise.withResolvers()
  #stops = 0
  #trips = 0

  constructor(surroundings) {
    this.#surroundings = surroundings
  }

  async listen() {
    this.server = await serveOnLoopback(async (body, response) => {
      // A bridge speaks JSON.
      const isJson = body.toString('latin1', 0, 1) === '{'
      const reply = await this.#obey(isJson ? JSON.parse(body) : deserialize(body)).then(
        (value) => ({ value }),
        (error) => ({ error: error.message }),
      )
      response.end(isJson ? JSON.stringify(reply) : serialize(reply))
    })
  }

  get hasActed() {
    return this.ledger.some((entry) => !isSafeState(entry))
  }

  /** Whether a run is at work with the shutter open. */
  get isExposing() {
    return this.state.shutter === 'open' && this.hasActed
  }

  get bridges() {
    return this.clients.flatMap(({ bridge }) => bridge ?? [])
  }

  suffer(fault) {
    if (fault === 'kill-bridge') killIfAlive(this.bridges.at(-1))
    this.#fault = fault
    if (fault === 'trip') this.#trips++
  }

  mend() {
    this.#fault = undefined
    this.#mended.resolve()
    this.#mended = Promise.withResolvers()
  }

  async #obey(command) {
    const { kind, pid, parameter } = command
    this.#noteClient(command)

    if (kind === 'connect' || kind === 'close') return
    if (kind === 'stop') return this.#stop()
    if (POLLED.includes(parameter)) return this.#read(parameter)
    if (kind !== 'read') return this.#carryOut(command)

    await this.#reach(pid, 'read')
    return this.#read(parameter)
  }

  #noteClient({ kind, pid, bridge }) {
    if (kind === 'connect')
      this.clients.push({ pid, bridge, connectedAt: Date.now(), hasLeft: false })
    const own = this.clients.findLast((client) => client.pid === pid && client.bridge === bridge)
    const isThere = (client) => isAlive(client.bridge ?? client.pid)
    if (kind === 'close') own.hasLeft = true

    const isHolding = (client) => client !== own && !client.hasLeft && isThere(client)
    const other = kind === 'connect' ? this.clients.find(isHolding) : undefined
    if (other) this.clashes.push(`Process ${pid} connected while ${other.pid} still was.`)

    const isOusted = own !== this.clients.at(-1) && isThere(own)
    if (isOusted) this.clashes.push(`Process ${pid} sent a ${kind} after another had connected.`)
  }

  async #reach(pid, kind) {
    const { reach, isEngine } = this.#surroundings
    if (!isEngine(pid)) return undefined

    await reach('timer')
    return reach(kind)
  }

  async #stop() {
    this.#stops++
    if (this.#fault === 'hung') await this.#mended.promise
  }

  #read(parameter) {
    const { state } = this
    if (parameter === 'pressure') return this.#fault === 'trip' ? 9 : 0
    if (parameter === 'signal') return state.shutter === 'open' ? signalAt(state) : 0
    if (this.#fault === 'readback') throw new Error(FAULTY)
    return state[parameter]
  }

  async #carryOut({ kind, input, pid, bridge, isOrphan }) {
    const { isEngine, startedCalls, random } = this.#surroundings
    const started = isEngine(pid) || bridge ? startedCalls() : []
    const entry = { kind, input, pid, isOrphan, started, at: Date.now(), trips: this.#trips }
    this.ledger.push(entry)
    if (isSafeState(entry)) return this.#finish(entry)

    const stops = this.#stops
    const fault = await this.#reach(pid, kind)
    if (fault === 'hung') await this.#mended.promise
    if (fault === 'hung' || fault === 'failing') throw new Error(FAULTY)

    // Some instruments finish whatever becomes of their client, and some halt where they are.
    const halts = fault !== undefined && random.between(0, 1) < 0.5
    if (halts && FAULTS[fault].isKill) return this.#goHalfway(input)
    if (halts && this.#stops > stops) throw new Error('It was stopped.')
    return this.#finish(entry)
  }

  #goHalfway(input) {
    for (const axis of AXES.filter((each) => each in input)) {
      this.state[axis] = (this.state[axis] + input[axis]) / 2
    }
  }

  #finish(entry) {
    const { state } = this
    const { kind, input } = entry
    entry.isComplete = true
    entry.hasClosed = state.shutter === 'open' && input.shutter === 'closed'

    for (const name of Object.keys(state).filter((each) => each in input)) state[name] = input[name]
    if (kind !== 'exposure') return input

    const frame = expose(input, state.z)
    entry.isDark = state.shutter === 'closed'
    if (entry.isDark) for (const { pixels } of frame.channels) pixels.fill(0)
    entry.digest = digestOf(frame)
    return frame
  }
}

/** Even the noise depends only on the place, so a run that is broken off sees what a whole one does. */
function expose(field, z) {
  const frames = seededRandom(field.x, field.y, z).bits() >>> 0
  const view = viewOf({ ...initialState, z: { motor: z, carriage: z }, frames }, EFFECTS)
  return renderFrame(SAMPLE, shapeOfField(field, 'um'), view)
}
