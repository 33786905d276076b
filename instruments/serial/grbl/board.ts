import { ContactLost } from '../../../common/errors.ts'
import { LineSplitter } from '../line-splitter.ts'
import type { ByteLink } from '../port.ts'
import { explainAlarm, explainError } from './codes.ts'
import { parseReport, type Report } from './reports.ts'

export interface BoardEvents {
  log(text: string): void
  /** The board's count of steps may no longer say where the stage is. */
  onPositionLost(): void
}

type Waiter<T> = PromiseWithResolvers<T>
type Unanswered = Waiter<string[]> & { readonly line: string; readonly replies: string[] }

const BANNER = /Grbl\w* (\d+\.\d+)\S* \[.*for help\]$/i
const REPORT_MS = 1000
const RESET_MS = 1500

/** GRBL's protocol: one line at a time, real-time characters, and what the board says unasked. */
export class Board {
  /** `at` is the time of day, and `tick` is `performance.now`, which tells its age. */
  last: (Report & { readonly at: number; readonly tick: number }) | undefined
  /** The latest alarm, explained, until the board is out of it. */
  alarm: string | undefined
  /** After a limit alarm, the board answers nothing until it is reset. */
  needsReset = false
  /** From the sending of a line until a report shows that it is over. */
  mayBeMoving = false
  /** Counts resets that we didn't ask for, and alarms. */
  upsets = 0
  /** The last that was heard, for telling what is on a port where no GRBL answers. */
  heard = ''

  readonly #name: string
  readonly #link: ByteLink
  readonly #events: BoardEvents
  #unanswered: Unanswered | undefined
  #report: Waiter<Report> | undefined
  #banner: Waiter<number> | undefined

  constructor(name: string, link: ByteLink, events: BoardEvents) {
    this.#name = name
    this.#link = link
    this.#events = events

    const splitter = new LineSplitter()
    link.onData((bytes) => {
      for (const line of splitter.push(bytes)) this.#hear(line)
      this.heard = splitter.rest || this.heard
    })
  }

  /** The line whose `ok` has yet to come. It stays so after a timeout, lest a late one mislead. */
  get unanswered(): string | undefined {
    return this.#unanswered?.line
  }

  /** Sends a line, and resolves with what the board printed before its `ok`. */
  command(line: string): Promise<string[]> {
    if (this.#unanswered) {
      const earlier = `has yet to answer "${this.#unanswered.line}"`
      throw new Error(`${this.#name} ${earlier}. Stop clears that. Nothing was sent.`)
    }

    const unanswered = { ...Promise.withResolvers<string[]>(), line, replies: [] }
    this.#unanswered = unanswered
    this.mayBeMoving = true
    this.#link.write(`${line}\n`).catch(unanswered.reject)
    return unanswered.promise
  }

  /** The next report to arrive. It tells of a moment after all that has been heard so far. */
  report(): Promise<Report> {
    if (!this.#report) {
      const waiter = this.#waiter<Report>(REPORT_MS, 'a status request')
      waiter.promise.catch(() => {
        if (this.#report === waiter) this.#report = undefined
      })
      this.#report = waiter
      this.#link.write('?').catch(waiter.reject)
    }
    return this.#report.promise
  }

  feedHold(): Promise<void> {
    return this.#link.write('!')
  }

  /** Drops all that is queued. At rest this keeps the position; in motion it raises an alarm. */
  async reset(): Promise<void> {
    await Promise.all([this.banner(RESET_MS), this.#link.write('\x18')])
    await this.report()
  }

  /** Expects a banner, and resolves with its version. */
  banner(ms: number): Promise<number> {
    const waiter = this.#waiter<number>(ms, 'a reset')
    waiter.promise.catch(() => {
      if (this.#banner === waiter) this.#banner = undefined
    })
    this.#banner = waiter
    return waiter.promise
  }

  close(): Promise<void> {
    const lost = new ContactLost(`${this.#name} was disconnected.`)
    for (const waiter of [this.#unanswered, this.#report, this.#banner]) waiter?.reject(lost)
    return this.#link.close()
  }

  #hear(line: string): void {
    const version = BANNER.exec(line)?.[1]
    const [, kind, code] = /^(ALARM|error):(\d+)$/.exec(line) ?? []
    this.heard = line

    if (version) this.#onBanner(Number(version))
    else if (line.startsWith('<')) this.#onReport(line)
    else if (kind === 'ALARM') this.#onAlarm(Number(code))
    else if (kind) this.#fail(`refused "${this.unanswered}" with ${explainError(Number(code))}`)
    else if (line === 'ok') this.#succeed()
    else if (this.#unanswered) this.#unanswered.replies.push(line)
    else this.#events.log(line)
  }

  #onBanner(version: number): void {
    if (!this.#banner) this.#upset('The board was reset, so its position is unknown.')

    this.needsReset = false
    this.#fail(`was reset before it answered "${this.unanswered}".`)
    this.#banner?.resolve(version)
    this.#banner = undefined

    // A reset also drops a status request.
    this.#askAgain()
  }

  #askAgain(): void {
    if (this.#report) this.#link.write('?').catch(this.#report.reject)
  }

  #onReport(line: string): void {
    const report = parseReport(line, this.last?.offset)
    // Garbled, or a work position whose offset is yet to come, as it does every 30 reports at most.
    if (!report) {
      this.#askAgain()
      return
    }

    const isLocked = report.state === 'Alarm'
    if (isLocked || report.state === 'Sleep') this.#events.onPositionLost()
    if (!isLocked) this.alarm = undefined

    this.mayBeMoving = Boolean(this.#unanswered) || !(isLocked || report.state === 'Idle')
    this.last = { ...report, at: Date.now(), tick: performance.now() }
    this.#report?.resolve(report)
    this.#report = undefined
  }

  #onAlarm(code: number): void {
    this.alarm = explainAlarm(code)
    this.needsReset = code === 1 || code === 2
    this.#upset(`The board raised ${this.alarm}`)

    // The line stays unanswered, because its `ok` or a banner is still to come.
    const error = new Error(`${this.#name} raised ${this.alarm}`)
    this.#unanswered?.reject(error)
    if (this.needsReset) this.#report?.reject(error)
  }

  #upset(text: string): void {
    this.upsets++
    this.#events.onPositionLost()
    this.#events.log(text)
  }

  #succeed(): void {
    this.#unanswered?.resolve(this.#unanswered.replies)
    this.#unanswered = undefined
  }

  #fail(what: string): void {
    this.#unanswered?.reject(new Error(`${this.#name} ${what}`))
    this.#unanswered = undefined
  }

  #waiter<T>(ms: number, what: string): Waiter<T> {
    const waiter = Promise.withResolvers<T>()
    const giveUp = () => waiter.reject(new ContactLost(`${this.#name} did not answer ${what}.`))
    const timer = setTimeout(giveUp, ms)
    const clear = () => clearTimeout(timer)
    waiter.promise.then(clear, clear)
    return waiter
  }
}
