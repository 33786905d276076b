/** Finds and runs another program, without a shell. */
import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { access, constants, stat } from 'node:fs/promises'
import { delimiter, isAbsolute, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { endWithUs, OWN_FAMILY, signalFamily } from '../../../common/process-family.ts'

export interface Program {
  readonly path: string
  readonly args: readonly string[]
  readonly cwd: string
  readonly env: NodeJS.ProcessEnv
}

export interface Ending {
  /** How it went wrong, if it did: "ended with code 1". */
  readonly failure: string | undefined
  /** The end of its standard error. */
  readonly stderr: string
}

const IS_WINDOWS = process.platform === 'win32'
const STDERR_KEPT = 8000

/** How long a program has to release its device before it is killed. */
const GRACE_MS = 500

/** What a program needs to find its libraries, its settings and the screen. Never a key. */
const INHERITED = new RegExp(
  '^(PATH|HOME|USER|LOGNAME|LANG|LC_ALL|TMPDIR|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|' +
    'XDG_RUNTIME_DIR|LD_LIBRARY_PATH|PATHEXT|SYSTEMROOT|SYSTEMDRIVE|WINDIR|TEMP|TMP|USERNAME|' +
    'USERPROFILE|APPDATA|LOCALAPPDATA|PROGRAMDATA|PROGRAMFILES)$',
  'i',
)

/** To Windows, Path and PATH are one variable, so there each name is put in capitals. */
export function environmentWith(
  given: Readonly<Record<string, string>>,
  platform = process.platform,
): NodeJS.ProcessEnv {
  const spelt = (name: string) => (platform === 'win32' ? name.toUpperCase() : name)
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name))
  const variables = [...inherited, ...Object.entries(given)]

  return Object.fromEntries(variables.map(([name, value]) => [spelt(name), value]))
}

/** `command` is an absolute path, or a name to look for in the folders of `searchPath`. */
export async function findProgram(command: string, searchPath: string): Promise<string> {
  const folders = searchPath.split(delimiter).filter(isAbsolute)
  const places = isAbsolute(command) ? [command] : folders.map((each) => join(each, command))

  for (const path of places.flatMap((each) => (IS_WINDOWS ? [`${each}.exe`, each] : each))) {
    if (await isRunnable(path).catch(() => false)) return path
  }
  throw new Error(`There is no program "${command}" that can be run.`)
}

/** Resolves once the program and all that it started have ended. `signal` ends them early. */
export async function runProgram(program: Program, signal: AbortSignal): Promise<Ending> {
  signal.throwIfAborted()

  const child = spawn(program.path, program.args, {
    cwd: program.cwd,
    env: program.env,
    stdio: ['ignore', 'ignore', 'pipe'],
    ...OWN_FAMILY,
  })
  const stopWatching = endWithUs(child)
  const closed = new Promise((resolve) => child.once('close', resolve))

  let stderr = ''
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_KEPT)
  })

  await once(child, 'spawn')
  await once(child, 'exit', { signal }).catch(() => undefined)
  const failure = failureOf(child)

  for (const how of ['SIGTERM', 'SIGKILL'] as const) {
    signalFamily(child, how)
    await Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })])
  }
  stopWatching()
  child.stderr.destroy()
  return { failure, stderr }
}

async function isRunnable(path: string): Promise<boolean> {
  await access(path, constants.X_OK)
  return (await stat(path)).isFile()
}

function failureOf({ exitCode, signalCode }: ChildProcess): string | undefined {
  if (exitCode === 0) return undefined
  if (exitCode !== null) return `ended with code ${exitCode}`
  return signalCode ? `was ended by ${signalCode}` : 'was cut short'
}
