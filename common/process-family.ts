/** A child process, with all that it starts in turn. */
import { type ChildProcess, execFile, spawn } from 'node:child_process'
import { join } from 'node:path'

const IS_WINDOWS = process.platform === 'win32'

/**
 * Spawn options. The child leads a process group, or on Windows has a hidden console, so that the
 * terminal's Ctrl-C reaches only Fiducial, which still needs the child for Stop.
 */
export const OWN_FAMILY = { detached: !IS_WINDOWS, windowsHide: true } as const

/** For a child that was spawned with `OWN_FAMILY`. */
export function signalFamily(
  { pid, exitCode, signalCode }: ChildProcess,
  how: NodeJS.Signals,
): void {
  if (pid === undefined) return

  if (IS_WINDOWS) {
    // Once a process has ended, Windows may give its id to another.
    if (exitCode === null && signalCode === null) killTree(pid)
    return
  }

  try {
    process.kill(-pid, how)
  } catch {
    // The whole group has already ended.
  }
}

/** Waits for its input to close, as it does however this process dies. */
const WATCHER = 'read -r _; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"'

/** Has such a child's family ended if this process is killed. Returns the function that calls that off. */
export function endWithUs({ pid }: ChildProcess): () => void {
  if (IS_WINDOWS || pid === undefined) return () => {}

  const watcher = spawn('/bin/sh', ['-c', WATCHER, 'sh', `${pid}`], {
    ...OWN_FAMILY,
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  watcher.on('error', () => undefined)
  return () => void watcher.kill('SIGKILL')
}

/** By its full path, since Windows looks for a program in the current folder first. */
function killTree(pid: number): void {
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe')
  execFile(taskkill, ['/pid', `${pid}`, '/t', '/f'], { windowsHide: true }, () => undefined)
}
