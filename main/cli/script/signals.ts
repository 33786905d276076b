import type { Host } from '../../server/host.ts'
import { EXIT } from '../exit-codes.ts'
import { tell } from '../output.ts'
import { outliveTerminal, SIGNALS } from '../signals.ts'

/**
 * Until it is closed, Ctrl-C or an error that nothing catches closes the engine, which stops what
 * runs and sends the safe state. Only then does the process exit.
 */
export function closingAtSignal(host: Host) {
  const heedTerminal = outliveTerminal()
  let closing: Promise<readonly string[]> | undefined
  let exiting: Promise<void> | undefined

  function close(safeBecause?: string): Promise<readonly string[]> {
    closing ??= host.close({ safeBecause }).then(tellIfUnsafe).finally(stopListening)
    return closing
  }

  function exit(why: string, code: number): void {
    exiting ??= close(why).then(
      (unsafe) => process.exit(unsafe.length > 0 ? EXIT.unsafe : code),
      () => process.exit(EXIT.failed),
    )
  }

  function onSignal(signal: string): void {
    exit(`The script got ${signal}.`, EXIT.stopped)
  }

  function onError(error: unknown): void {
    const reason = 'An error went uncaught.'

    // A script with a handler of its own means to go on. Its lab is stopped all the same.
    if (process.listenerCount('uncaughtException') > 1) {
      host.api.stop({ reason }).catch(() => undefined)
      return
    }

    if (!exiting) console.error(error)
    exit(reason, EXIT.failed)
  }

  function stopListening(): void {
    for (const signal of SIGNALS) process.off(signal, onSignal)
    process.off('uncaughtException', onError)
    heedTerminal()
  }

  for (const signal of SIGNALS) process.on(signal, onSignal)
  process.on('uncaughtException', onError)
  return { close: () => close(), survive: async () => exiting }
}

function tellIfUnsafe(unsafe: readonly string[]): readonly string[] {
  for (const problem of unsafe) tell(problem, 'red')
  if (unsafe.length > 0) process.exitCode = EXIT.unsafe
  return unsafe
}
