import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import { fileURLToPath } from 'node:url'
import { findNode } from './find-node.js'
import { watchNpm } from './watch-npm.js'

/** One Ctrl-C can arrive twice: from the terminal, and from npm. No hand is this quick. */
const ECHO_MS = 100

const isWindows = process.platform === 'win32'

/**
 * Runs a script under a suitable Node as if it were this process: it gets this one's streams and
 * signals, and its exit code becomes this one's. Its IPC channel closes when this process dies.
 *
 * @param {URL} script
 * @param {string[]} args
 * @param {{ startedByNpm: boolean, cwd?: string }} options
 */
export async function runScript(script, args, { startedByNpm, cwd }) {
  // In a process group of its own, the child hears the terminal only through this process.
  // Windows has no such groups, and its console gives Ctrl-C to the child directly.
  const child = spawn(await findNode(), [fileURLToPath(script), ...args], {
    cwd,
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    detached: !isWindows,
  })

  let lastSignalAt = Number.NEGATIVE_INFINITY
  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => {
    if (performance.now() - lastSignalAt < ECHO_MS) return
    lastSignalAt = performance.now()
    if (!isWindows) child.kill(signal)
  }
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGBREAK']) process.on(signal, forward)

  // A terminal that closes takes npm with it, and must not take a night's run.
  let hasHungUp = false
  process.on('SIGHUP', () => {
    hasHungUp = true
  })

  if (startedByNpm) {
    watchNpm((signal) => {
      const isStopping = Number.isFinite(lastSignalAt)
      if (!hasHungUp && (signal === 'SIGKILL' || !isStopping)) child.kill(signal)
    })
  }

  const [code, signal] = await once(child, 'exit')
  process.exitCode = exitCodeOf(code, signal)
}

/**
 * As a shell would report it.
 *
 * @param {number | null} code
 * @param {NodeJS.Signals | null} signal
 */
export function exitCodeOf(code, signal) {
  return signal ? 128 + constants.signals[signal] : (code ?? 1)
}
