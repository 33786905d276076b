import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { delimiter, isAbsolute } from 'node:path'
import { OWN_FAMILY, signalFamily } from '../../../../common/process-family.ts'

export type Program = {
  readonly command: readonly [file: string, ...args: string[]]
  readonly input?: string
  /** The arguments are already quoted, as cmd.exe needs them. */
  readonly isVerbatim?: boolean
}

export type Bounds = {
  readonly folder: string
  readonly timeoutMs: number
  readonly signal: AbortSignal
}

const MOST_OUTPUT_MIB = 16

/** A process that has left the family may hold the pipes open for ever. */
const DRAIN_MS = 1000

/**
 * Runs its arguments beside a watcher, which kills the whole group when descriptor 3 closes. The
 * engine holds the other end, so that happens however the engine dies.
 */
const TETHER = '(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&- 2>&1'

/** When memory runs out, Linux then kills the code, and not the engine that watches the lab. */
const EXPENDABLE = '{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null'

/** What programs need in order to start, on POSIX and then on Windows. No key is among them. */
const PASSED_ON = [
  ...['HOME', 'USER', 'LANG', 'LC_ALL', 'LC_CTYPE', 'TZ', 'TMPDIR'],
  ...['SystemRoot', 'SystemDrive', 'ComSpec', 'PATHEXT', 'TEMP', 'TMP'],
  ...['USERPROFILE', 'APPDATA', 'LOCALAPPDATA'],
]

const KEPT_AT_EACH_END = 8000

/** The start and the end of what a program prints. A traceback is at the end. */
class Output {
  length = 0
  #head = ''
  #tail = ''

  add(text: string): void {
    const room = KEPT_AT_EACH_END - this.#head.length
    this.length += text.length
    this.#head += text.slice(0, room)
    this.#tail = (this.#tail + text.slice(room)).slice(-KEPT_AT_EACH_END)
  }

  get text(): string {
    const missing = this.length - this.#head.length - this.#tail.length
    const gap = missing > 0 ? `\n[${missing} characters left out]\n` : ''
    return (this.#head + gap + this.#tail).toWellFormed()
  }
}

/** Resolves with what the program printed, once it and its children have ended. A failure has it too. */
export async function runProgram(program: Program, bounds: Bounds): Promise<string> {
  const { folder, timeoutMs, signal } = bounds
  signal.throwIfAborted()

  const child = start(program, folder)
  const output = new Output()
  let cutShort: string | undefined

  const kill = () => signalFamily(child, 'SIGKILL')
  function cut(reason: string): void {
    if (!cutShort) kill()
    cutShort ??= reason
  }

  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => {
      output.add(text)
      if (output.length > MOST_OUTPUT_MIB * 2 ** 20) {
        cut(`It was ended for printing more than ${MOST_OUTPUT_MIB} MiB.`)
      }
    })
  }

  // A program may end without having read its input.
  child.stdin?.on('error', () => undefined).end(program.input)

  const closed = new Promise((resolve) => child.on('close', resolve))
  const timer = setTimeout(cut, timeoutMs, `It was ended at the limit of ${timeoutMs / 1000} s.`)
  signal.addEventListener('abort', kill)

  try {
    await once(child, 'exit')
  } finally {
    clearTimeout(timer)
    signal.removeEventListener('abort', kill)
    kill()
  }

  const drain = setTimeout(() => child.stdio.map((stream) => stream?.destroy()), DRAIN_MS)
  await closed
  clearTimeout(drain)

  signal.throwIfAborted()
  if (child.exitCode === 0 && !cutShort) return output.text

  const ending = child.signalCode ?? `exit code ${child.exitCode}`
  throw new Error(`${cutShort ?? `It ended with ${ending}.`}\n${output.text}`.trimEnd())
}

function start({ command, isVerbatim = false }: Program, cwd: string) {
  const options = { ...OWN_FAMILY, cwd, env: cleanEnvironment() }
  if (process.platform === 'win32') {
    return spawn(command[0], command.slice(1), { ...options, windowsVerbatimArguments: isVerbatim })
  }

  return spawn('/bin/sh', ['-c', `${EXPENDABLE}; ${TETHER}`, 'sh', ...command], {
    ...options,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  })
}

/** All the variables that code is given. */
function cleanEnvironment(): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]])),
    MPLBACKEND: 'Agg',

    // A file in the workspace must not stand in for a program that the approved code names.
    PATH: process.env.PATH?.split(delimiter).filter(isAbsolute).join(delimiter),
    NoDefaultCurrentDirectoryInExePath: '1',
  }
}
