import { once } from 'node:events'
import type { Clock } from '../../common/clock.ts'
import type { Frame, Point } from '../../common/frames/frame.ts'
import { offThread } from '../../common/worker/off-thread.ts'
import type { Operation, StreamRequest } from '../contract.ts'
import { CULTURE_WIDTH, slideHeightAt } from './cells.ts'
import type { Effects } from './effects.ts'
import { countOne, type Fault, type FaultKind, strikesNext } from './faults.ts'
import { bleach, boundsOf } from './fluorescence.ts'
import type { Grid } from './grid.ts'
import { RENDER_MODULE, renderFrame } from './render.ts'
import type { Sample } from './sample.ts'
import {
  type Exposure,
  exposureOf,
  initialState,
  loadState,
  type State,
  saveState,
} from './state.ts'
import { AXES, type Axis, driveTo, partWay, travelTimeMs } from './travel.ts'
import { lateViewOf, type View, viewOf } from './view.ts'

export const renderOffThread = offThread(RENDER_MODULE, renderFrame)

type Setup = {
  readonly sample: Sample
  readonly effects: Effects
  readonly faults: readonly Fault[]
  readonly stateFile: string
  readonly clock: Clock
}

/** One exposure of a sequence, whose pixels are yet to be worked out. */
export type Shot = { readonly centre: Point; readonly view: View; readonly at: number }

export interface Sequence extends StreamRequest {
  /** The least time from one frame to the next. */
  readonly readoutMs: number
  readonly grid: Grid
  /** Throws to end the sequence. */
  deliver(shot: Shot | 'dropped'): void
}

type Targets = Partial<Record<Axis, number>>

/**
 * The microscope's hardware. A move or an exposure changes the saved state once, as it ends, so one
 * that is cut short by a crash leaves no trace and can be made again to the same effect.
 */
export class Simulation {
  readonly #setup: Setup
  readonly #movingAxes = new Map<Axis, () => number>()
  readonly #running = new Map<AbortController, Promise<unknown>>()
  #state: State
  /** Until when, by the lab's clock, the light has been counted, and where it then was. */
  #lit: { until: number; at: Point }

  constructor(setup: Setup) {
    this.#setup = setup
    this.#state = loadState(setup.stateFile)
    this.#lit = { until: setup.clock.elapsed(), at: this.#litPlace() }
  }

  get state(): State {
    return this.#state
  }

  get hasBeam(): boolean {
    return !this.#strikes('beam-loss')
  }

  position(axis: Axis): number {
    return this.#movingAxes.get(axis)?.() ?? this.#state[axis].motor
  }

  /** Where a hardware autofocus that is on holds z. Beyond the cells it finds nothing. */
  heldFocus({ x = this.#state.x.motor, y = this.#state.y.motor }: Targets = {}) {
    const { isOn, offset } = this.#state.focusLock
    if (!isOn || Math.max(Math.abs(x), Math.abs(y)) > CULTURE_WIDTH / 2) return undefined

    return Number((this.#setup.effects.bestFocus + slideHeightAt({ x, y }) + offset).toFixed(3))
  }

  update(changes: Partial<State>): void {
    this.#countLight()
    const state = { ...this.#state, ...changes }
    saveState(this.#setup.stateFile, state)
    this.#state = state
  }

  /** A stuck stage reports no error, as many controllers don't. Only its readback tells. */
  move(targets: Targets, operation: Operation): Promise<void> {
    return this.#stoppable(operation, (signal) => this.#move(targets, signal))
  }

  /** Moves to `centre` and exposes the grid. */
  acquire(centre: Targets, grid: Grid, operation: Operation): Promise<Frame> {
    return this.#stoppable(operation, async (signal) => {
      await this.#reach(centre, signal)
      return this.#expose(grid, signal)
    })
  }

  /** Moves to `centre` and exposes by the camera's own clock, whoever listens. */
  run(centre: Targets, sequence: Sequence, operation: Operation): Promise<void> {
    return this.#stoppable(operation, async (signal) => {
      await this.#reach(centre, signal)
      this.#illuminate(sequence.grid)
      try {
        await this.#exposeInTurn(sequence, signal)
      } finally {
        this.update({})
      }
    })
  }

  async stop(): Promise<void> {
    for (const stopper of this.#running.keys()) stopper.abort(new Error('Stopped.'))
    await Promise.allSettled(this.#running.values())
  }

  async close(): Promise<void> {
    await this.stop()
    if (this.#excitesDye) this.update({})
  }

  get #excitesDye(): boolean {
    return this.#state.channel !== 'Pattern' && this.#state.shutterOpen && this.hasBeam
  }

  /** Bleaches what the light has fallen on since this was last called, between exposures too. */
  #countLight(): void {
    const { clock, effects } = this.#setup
    const before = this.#lit
    this.#lit = { until: clock.elapsed(), at: this.#litPlace() }
    if (!this.#excitesDye) return

    const path = { from: before.at, to: this.#lit.at, ms: this.#lit.until - before.until }
    this.#state = { ...this.#state, bleached: bleach(this.#state, effects, path) }
  }

  /** On the sample, which drifts. */
  #litPlace(): Point {
    const { offset } = viewOf(this.#state, this.#setup.effects)
    return { x: this.position('x') - offset.x, y: this.position('y') - offset.y }
  }

  #illuminate(grid: Grid): void {
    this.#countLight()
    const { width, height } = boundsOf(grid)
    if (this.#excitesDye) this.#state = { ...this.#state, litField: { width, height } }
  }

  async #reach(centre: Targets, signal: AbortSignal): Promise<void> {
    await this.#move(centre, signal)
    if (this.#axesAwayFrom(centre).length > 0) {
      throw new Error('The stage did not reach the field. No image was taken.')
    }
  }

  async #move(targets: Targets, signal: AbortSignal): Promise<void> {
    const legs = this.#axesAwayFrom({ ...targets, z: this.heldFocus(targets) ?? targets.z })
    if (legs.length === 0) return
    if (this.#strikes('hung-move')) return this.#hang('moves', signal)

    this.#countLight()
    const { travelMs, backlash } = this.#setup.effects
    const distance = Math.max(...legs.map(({ from, to }) => Math.abs(to - from)))
    const durationMs = travelTimeMs(distance, travelMs)
    const turning = this.#strikes('stuck-stage') ? [] : legs
    const { clock } = this.#setup
    const start = clock.elapsed()
    const elapsed = () => (durationMs ? Math.min((clock.elapsed() - start) / durationMs, 1) : 1)

    for (const { axis, from, to } of turning) {
      this.#movingAxes.set(axis, () => partWay(from, to, elapsed()))
    }
    const fraction = durationMs
      ? await clock.sleep(durationMs, { signal }).then(() => 1, elapsed)
      : 1

    const changes: Partial<State> = {
      clockMs: this.#state.clockMs + fraction * durationMs,
      faults: countOne(this.#state.faults, 'moves'),
    }
    for (const { axis, from, to } of turning) {
      changes[axis] = driveTo(this.#state[axis], partWay(from, to, fraction), backlash)
    }
    try {
      this.update(changes)
    } finally {
      for (const { axis } of turning) this.#movingAxes.delete(axis)
    }
    signal.throwIfAborted()
  }

  async #expose(grid: Grid, signal: AbortSignal): Promise<Frame> {
    if (this.#strikes('hung-acquisition')) return this.#hang('acquisitions', signal)

    this.#illuminate(grid)
    const { sample, effects, clock } = this.#setup
    const { exposureMs } = this.#state
    const [delivered, ...heldBack] = this.#exposuresInCamera(this.#state)
    const view = lateViewOf(delivered, this.#state, effects)
    const exposure = Promise.all([
      renderOffThread(sample, grid, view),
      clock.sleep(exposureMs, { signal }),
    ])
    const [frame] = await Promise.race([exposure, aborted(signal)])

    const isDropped = this.#strikes('dropped-frame')
    this.update(this.#afterFrame(exposureMs, heldBack))
    if (isDropped) throw new Error('The camera dropped the frame.')
    return frame
  }

  async #exposeInTurn(sequence: Sequence, signal: AbortSignal): Promise<void> {
    const { count = Infinity, intervalMs = 0, readoutMs } = sequence
    const { effects, clock } = this.#setup
    const epoch = clock.now() - clock.elapsed()
    let ends = clock.elapsed()

    for (let made = 0; made < count; made++) {
      if (this.#strikes('hung-acquisition')) return this.#hang('acquisitions', signal)

      const periodMs = Math.max(this.#state.exposureMs, readoutMs, made && intervalMs)
      ends += periodMs
      // A timer may fire early, and after a late one the camera has frames to catch up on.
      while (clock.elapsed() < ends) await clock.sleep(ends - clock.elapsed(), { signal })
      signal.throwIfAborted()

      this.#countLight()
      const state = this.#stateOnTheMove()
      const [delivered, ...heldBack] = this.#exposuresInCamera(state)
      const isDropped = this.#strikes('dropped-frame')
      this.#state = { ...this.#state, ...this.#afterFrame(periodMs, heldBack) }

      const centre = { x: state.x.motor, y: state.y.motor }
      const view = lateViewOf(delivered, state, effects)
      sequence.deliver(isDropped ? 'dropped' : { centre, view, at: epoch + ends })
    }
  }

  #afterFrame(durationMs: number, heldBack: Exposure[]): Partial<State> {
    const { clockMs, frames, faults } = this.#state
    return {
      clockMs: clockMs + durationMs,
      frames: frames + 1,
      heldBack,
      faults: countOne(faults, 'acquisitions'),
    }
  }

  /** With each axis that is moving where it has got to. */
  #stateOnTheMove(): State {
    const state = { ...this.#state }
    for (const [axis, position] of this.#movingAxes) {
      state[axis] = driveTo(state[axis], position(), this.#setup.effects.backlash)
    }
    return state
  }

  /** Oldest first, and last the one being made. A camera that lags begins with views of the start. */
  #exposuresInCamera(state: State): [Exposure, ...Exposure[]] {
    const exposures: [Exposure, ...Exposure[]] = [exposureOf(state, this.hasBeam)]
    for (let age = 1; age <= this.#setup.effects.lag; age++) {
      exposures.unshift(state.heldBack.at(-age) ?? exposureOf(initialState, true))
    }
    return exposures
  }

  /** It is counted first, so that a hang which was asked for once doesn't strike its retry. */
  #hang(event: 'moves' | 'acquisitions', signal: AbortSignal): Promise<never> {
    this.update({ faults: countOne(this.#state.faults, event) })
    return aborted(signal)
  }

  async #stoppable<T>(operation: Operation, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    operation.signal.throwIfAborted()

    const stopper = new AbortController()
    const result = work(AbortSignal.any([operation.signal, stopper.signal]))
    this.#running.set(stopper, result)
    try {
      return await result
    } finally {
      this.#running.delete(stopper)
      // A combined signal is kept alive for as long as it has a listener and hasn't aborted.
      stopper.abort()
    }
  }

  #axesAwayFrom(targets: Targets): { axis: Axis; from: number; to: number }[] {
    return AXES.flatMap((axis) => {
      const from = this.#state[axis].motor
      const to = targets[axis] ?? from
      return to === from ? [] : [{ axis, from, to }]
    })
  }

  #strikes(kind: FaultKind): boolean {
    return strikesNext(kind, this.#setup.faults, this.#state.faults)
  }
}

async function aborted(signal: AbortSignal): Promise<never> {
  if (!signal.aborted) await once(signal, 'abort')
  throw signal.reason
}
