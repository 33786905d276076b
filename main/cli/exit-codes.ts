import { errorCode, InputError } from '../../instruments/errors.ts'
import type { RunStatus } from '../store/records.ts'

export const EXIT = { completed: 0, failed: 1, badInput: 2, waiting: 3, stopped: 130 } as const

export function exitCodeOfStatus(status: RunStatus): number {
  if (status === 'paused' || status === 'queued') return EXIT.waiting
  if (status === 'completed' || status === 'waiting' || status === 'stopped') return EXIT[status]
  return EXIT.failed
}

export function exitCodeOfError(error: unknown): number {
  return isBadInput(error) ? EXIT.badInput : EXIT.failed
}

/** Whether it was refused here or by the engine's API. */
export function isBadInput(error: unknown): boolean {
  const code = errorCode(error)
  return error instanceof InputError || code === 'BAD_REQUEST' || code === 'PAYLOAD_TOO_LARGE'
}
