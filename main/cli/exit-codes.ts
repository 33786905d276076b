import { errorCode, InputError, messageOf } from '../../common/errors.ts'
import type { RunStatus } from '../store/records.ts'

export const EXIT = {
  completed: 0,
  failed: 1,
  badInput: 2,
  waiting: 3,
  unsafe: 4,
  stopped: 130,
} as const

/** Stop, or a signal to end, came while the command was only waiting. */
export class Interrupted extends Error {}

const uncaught = new Set<string>()
let unsafe: readonly string[] = []

/** Returns whether it is new. A timer may throw the same over and over. */
export function noteUncaught(error: unknown): boolean {
  const isNew = !uncaught.has(messageOf(error))
  uncaught.add(messageOf(error))
  return isNew
}

/** The latest word on what is not confirmed of the safe state. */
export function noteUnsafe(problems: readonly string[]): void {
  unsafe = problems
}

/** A command's last words and its exit code. How it leaves the lab outranks how its work went. */
export function verdictOn(code: number): { readonly code: number; readonly lines: string[] } {
  if (unsafe.length > 0) {
    return { code: EXIT.unsafe, lines: ['The lab is not safe. Go and see to it.', ...unsafe] }
  }
  return { code: uncaught.size > 0 ? EXIT.failed : code, lines: [] }
}

export function exitCodeOfStatus(status: RunStatus): number {
  if (status === 'paused' || status === 'queued') return EXIT.waiting
  if (status === 'completed' || status === 'waiting' || status === 'stopped') return EXIT[status]
  return EXIT.failed
}

export function exitCodeOfError(error: unknown): number {
  if (error instanceof Interrupted) return EXIT.stopped
  return isBadInput(error) ? EXIT.badInput : EXIT.failed
}

/** Whether it was refused here or by the engine's API. */
export function isBadInput(error: unknown): boolean {
  const code = errorCode(error)
  return error instanceof InputError || code === 'BAD_REQUEST' || code === 'PAYLOAD_TOO_LARGE'
}
