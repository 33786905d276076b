import { setTimeout as sleep } from 'node:timers/promises'
import { ContactLost, messageOf } from '../../../common/errors.ts'
import type { DriverContext, Reading } from '../../contract.ts'
import type { ByteLink } from '../port.ts'
import { Board } from './board.ts'
import { asParsed, halt, IN_MOTION, isHoming } from './halt.ts'
import { awaitBoot, startupMove, whyNotIdle } from './readiness.ts'
import {
  AXES,
  type Axis,
  eachAxis,
  machineMm,
  maxFeed,
  type Position,
  parseSettings,
  type Settings,
  shiftsPosition,
  toMicrometre,
} from './reports.ts'

/** GRBL asks not to be polled much faster than this. */
const POLL_MS = 100
const ANSWER_MS = 2000

type Bounds = { readonly ms?: number; readonly signal?: AbortSignal }

/** A GRBL stage, for as long as its port stays open. What is known of its position ends with it. */
export class Stage {
  settings: Settings = new Map()

  readonly #name: string
  readonly #board: Board
  readonly #context: DriverContext
  /** What is added to the board's machine position. An axis that has none is unreferenced. */
  #origin: Partial<Position> = {}
  #halting: Promise<void> | undefined
  #startupMove: string | undefined

  constructor(link: ByteLink, context: DriverContext) {
    const { name, log } = context
    this.#name = name
    this.#context = context
    this.#board = new Board(name, link, { log, onPositionLost: () => (this.#origin = {}) })
  }

  async start(): Promise<void> {
    await awaitBoot(this.#board)
    await this.#readSettings()
    await this.#readStartupLines()
    await this.#board.report()
  }

  async read(axis: Axis): Promise<Reading> {
    const isCurrent = await this.#refresh()
    const { last } = this.#board
    if (!last) throw new ContactLost(`${this.#name} has not reported its position.`)

    const origin = this.#origin[axis]
    const value = toMicrometre(machineMm(last, axis, this.settings) + (origin ?? 0))
    const quality = origin === undefined ? 'unreferenced' : isCurrent ? 'good' : 'stale'
    return { value, at: last.at, quality }
  }

  /** A jog, which a feed hold cancels, in machine coordinates, which no work offset can shift. */
  async move(axis: Axis, target: number, feed: number | undefined, signal: AbortSignal) {
    this.#requireStillAfterReset()
    await this.#expect(['Idle'], signal)
    const origin = this.#origin[axis]
    const rate = feed ?? maxFeed(axis, this.settings)
    if (origin === undefined) throw new Error(`${this.#name}.${axis} is not referenced.`)
    if (!rate) throw new Error(`${this.#name} has no top speed for ${axis}. Give it a "feed".`)

    const word = `${axis.toUpperCase()}${toMicrometre(target - origin).toFixed(3)}`
    await this.#run(`$J=G21 G90 G53 ${word} F${rate.toFixed(3)}`, signal, ANSWER_MS)
  }

  async home(signal: AbortSignal): Promise<void> {
    this.#requireStillAfterReset()
    await this.#clearSuspension(signal)
    await this.#expect(['Idle', 'Alarm'], signal)
    await this.#readSettings()
    await this.send('$H', signal)
  }

  async unlock(signal: AbortSignal): Promise<void> {
    this.#requireStillAfterReset()
    await this.#clearSuspension(signal)
    await this.#expect(['Idle', 'Alarm'], signal)
    await this.#run('$X', signal, ANSWER_MS)
  }

  async declare(position: Partial<Position>, signal: AbortSignal): Promise<void> {
    await this.#expect(['Idle'], signal)
    await this.#readSettings()
    const report = await this.#expect(['Idle'], signal)

    for (const axis of AXES) {
      const declared = position[axis]
      if (declared === undefined) continue
      const origin = toMicrometre(declared - machineMm(report, axis, this.settings))
      this.#origin = { ...this.#origin, [axis]: origin }
    }
  }

  /** Sends any line, and resolves with the board's answer once the stage is at rest. */
  async send(line: string, signal: AbortSignal, answerMs?: number): Promise<string[]> {
    // A suspended board would keep the line, and run it whenever it was resumed.
    await this.#expect(['Idle', 'Alarm', 'Check', 'Run', 'Jog'], signal)

    const parsed = asParsed(line)
    const setting = /^\$(\d+)=/.exec(parsed)?.[1]
    if (isHoming(line) || shiftsPosition(Number(setting))) this.#origin = {}

    const replies = await this.#run(line, signal, isHoming(line) ? undefined : answerMs)
    if (parsed === '$H') this.#origin = eachAxis(() => 0)
    if (/^\$(N\d+|RST)=/.test(parsed)) await this.#readStartupLines()
    if (setting) {
      await this.#readSettings()
      // Has the lab read the tolerances again, which follow the size of a step.
      this.#context.reportOnline()
    }
    return replies
  }

  /** The board's own status line. */
  async status(): Promise<string> {
    return (await this.#board.report()).line
  }

  stop(): Promise<void> {
    const halting = halt(this.#board)
    this.#halting = halting.catch((error: unknown) => this.#context.log(messageOf(error)))
    return halting
  }

  close(): Promise<void> {
    return this.#board.close()
  }

  /** `ok` says that a line was accepted. Its motion has ended only when a report says so. */
  async #run(line: string, signal: AbortSignal, answerMs?: number): Promise<string[]> {
    const board = this.#board
    const { upsets } = board
    signal.throwIfAborted()
    const replies = await within(board.command(line), `${this.#name} did not answer "${line}".`, {
      signal,
      ms: answerMs,
    })

    for (; ; await sleep(POLL_MS, undefined, { signal })) {
      const state = board.needsReset ? 'Alarm' : (await board.report()).state
      signal.throwIfAborted()

      if (board.upsets > upsets) {
        const what = board.alarm ? `raised ${board.alarm}` : 'was reset, and lost its position.'
        throw new Error(`${this.#name} ${what}`)
      }
      if (/^(Hold|Door)/.test(state)) throw new Error(`${this.#name} ${whyNotIdle(state)}`)
      if (!IN_MOTION.test(state)) return replies
    }
  }

  /** Whether the last report is of now. The board is silent while it homes. */
  async #refresh(): Promise<boolean> {
    const board = this.#board
    if (board.needsReset || isHoming(board.unanswered)) return false
    if (board.last && performance.now() - board.last.tick < POLL_MS) return true
    return board.report().then(Boolean, () => false)
  }

  async #expect(states: readonly string[], signal: AbortSignal) {
    await this.#halting
    if (this.#board.needsReset) throw this.#notIdle('Alarm')

    const report = await this.#board.report().catch((error: unknown) => {
      throw new Error(`${messageOf(error)} Nothing was sent.`)
    })
    signal.throwIfAborted()
    if (!states.includes(report.state)) throw this.#notIdle(report.state)
    return report
  }

  /** By a reset, since resuming would finish whatever move was held. */
  async #clearSuspension(signal: AbortSignal): Promise<void> {
    await this.#halting
    const board = this.#board
    const isSuspended =
      board.needsReset || /^(Hold:0|Door:0|Sleep|Check)$/.test((await board.report()).state)

    signal.throwIfAborted()
    if (isSuspended) await board.reset()
  }

  async #readSettings(): Promise<void> {
    const silence = `${this.#name} did not list its settings.`
    const lines = await within(this.#board.command('$$'), silence, { ms: ANSWER_MS })
    this.settings = parseSettings(lines)
  }

  /** Firmware that doesn't know the command has no such lines. */
  async #readStartupLines(): Promise<void> {
    const silence = `${this.#name} did not list its startup lines.`
    const listed = this.#board.command('$N').catch((error: unknown) => {
      if (/ with error 3:/.test(messageOf(error))) return []
      throw error
    })
    this.#startupMove = startupMove(await within(listed, silence, { ms: ANSWER_MS }))
  }

  /** Homing ends with the startup lines, and unlocking or a Stop may need a reset. */
  #requireStillAfterReset(): void {
    if (!this.#startupMove) return

    const clear = this.#startupMove.replace(/=.*/, '=')
    throw new Error(
      `${this.#name} has the startup line "${this.#startupMove}", which would move it past any ` +
        `limit after homing or a Stop. Clear it: send "${clear}" in its terminal. Nothing was sent.`,
    )
  }

  #notIdle(state: string): Error {
    return new Error(`${this.#name} ${whyNotIdle(state, this.#board.alarm)} Nothing was sent.`)
  }
}

/** Stops waiting for an answer when the signal aborts, or with `silence` when the time is up. */
async function within<T>(answer: Promise<T>, silence: string, { ms, signal }: Bounds) {
  const { promise: givenUp, reject } = Promise.withResolvers<never>()
  const timer = ms === undefined ? undefined : setTimeout(reject, ms, new ContactLost(silence))
  const onAbort = () => reject(signal?.reason)
  signal?.addEventListener('abort', onAbort)

  try {
    return await Promise.race([answer, givenUp])
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', onAbort)
  }
}
