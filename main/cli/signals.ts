import { inspect } from 'node:util'
import { noteUncaught } from './exit-codes.ts'
import { tell } from './output.ts'

const IS_WINDOWS = process.platform === 'win32'

/**
 * The signals to end. Windows has Ctrl-Break too, and kills a process soon after its console is
 * closed, so there a hang-up is one of them.
 */
export const SIGNALS = IS_WINDOWS
  ? (['SIGINT', 'SIGTERM', 'SIGBREAK', 'SIGHUP'] as const)
  : (['SIGINT', 'SIGTERM'] as const)

let interrupted: string | undefined

/** Why this process is ending, if a signal or an uncaught error has told it to. */
export function whyInterrupted(): string | undefined {
  return interrupted
}

/** Node would end at a hang-up even under `nohup`. Returns the function that lets it again. */
export function outliveTerminal(): () => void {
  const goOn = () => {}
  process.on('SIGHUP', goOn)
  return () => void process.off('SIGHUP', goOn)
}

/**
 * Resolves at Ctrl-C, or when the process is told to end. From this call on no such signal ends the
 * process: a second Ctrl-C must not cut Stop short of the safe state. An error that nothing
 * catches, as in a timer of a user's driver, is an interruption too.
 */
export function interruption(): Promise<void> {
  return new Promise((resolve) => {
    function interrupt(why: string): void {
      interrupted ??= why
      resolve()
    }

    for (const signal of SIGNALS) process.on(signal, () => interrupt(`Fiducial got ${signal}.`))
    process.on('uncaughtException', (error) => {
      if (noteUncaught(error)) tell(inspect(error), 'red')
      interrupt('An error went uncaught.')
    })
  })
}
