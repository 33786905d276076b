import { ContactLost } from './errors.ts'

/** The longest delay that a timer takes. A longer one would fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1

/** Gives up on `work` after `ms`. The work itself may go on. */
export function withDeadline<Result>(
  work: Promise<Result>,
  ms: number,
  subject: string,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new ContactLost(`${subject}: no answer within ${ms / 1000} s.`))
    const timer = setTimeout(giveUp, Math.min(ms, LONGEST_TIMER_MS))
    work.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}

/** Gives up on `work` when `signal` aborts, with its reason. The work itself may go on. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(signal.reason)
    if (signal.aborted) giveUp()

    signal.addEventListener('abort', giveUp, { once: true })
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp))
  })
}

/** Resolves when `work` has ended, well or not, or after `ms` if that is sooner. */
export async function waitAtMost(work: Promise<unknown>, ms: number): Promise<void> {
  await withDeadline(work, ms, '').catch(() => undefined)
}

/**
 * Gives `work` a signal that aborts with any of these. Unlike `AbortSignal.any`, it leaves nothing
 * behind on signals that last all night.
 */
export async function untilAny<Result>(
  signals: readonly AbortSignal[],
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const either = new AbortController()
  const abort = () => either.abort(signals.find(({ aborted }) => aborted)?.reason)
  if (signals.some(({ aborted }) => aborted)) abort()
  for (const signal of signals) signal.addEventListener('abort', abort)

  try {
    return await work(either.signal)
  } finally {
    for (const signal of signals) signal.removeEventListener('abort', abort)
  }
}
