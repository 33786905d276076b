import { inspect } from 'node:util'
import { tell } from './output.ts'

/** The last is Ctrl-Break on Windows, and never arrives elsewhere. */
export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK'] as const

/**
 * Resolves at Ctrl-C, or when the process is told to end or loses its terminal. From this call on
 * none of these ends the process: a second Ctrl-C must not cut Stop short of the safe state.
 * An error that nothing catches, as in a timer of a user's driver, is an interruption too.
 */
export function interruption(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of SIGNALS) process.on(signal, () => resolve())

    process.on('uncaughtException', (error) => {
      tell(inspect(error), 'red')
      process.exitCode = 1
      resolve()
    })
  })
}
