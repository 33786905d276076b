/** The `fiducial` command. */
import { CommanderError } from 'commander'
import { messageOf } from '../../common/errors.ts'
import { EXIT, exitCodeOfError, verdictOn } from './exit-codes.ts'
import { flush, printJson, tell } from './output.ts'
import { createProgram } from './program.ts'
import { outliveTerminal } from './signals.ts'

// A reader that goes away, such as `head` or a closed terminal, must not end a run mid-move.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})
outliveTerminal()

try {
  await createProgram().parseAsync()
} catch (error) {
  process.exitCode = report(error)
}

const { code, lines } = verdictOn(Number(process.exitCode ?? EXIT.completed))
for (const line of lines) tell(line, 'red')

// A driver's stray handle must not keep the process alive, nor an exit cut off what is in a pipe.
await flush()
process.exit(code)

function report(error: unknown): number {
  const isUsage = error instanceof CommanderError
  if (isUsage && error.exitCode === 0) return EXIT.completed

  const message = messageOf(error).replace(/^error: /, '')
  if (!isUsage) tell(message, 'red')
  if (process.argv.includes('--json')) {
    printJson({ run: null, status: null, result: null, error: message })
  }

  return isUsage ? EXIT.badInput : exitCodeOfError(error)
}
