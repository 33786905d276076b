/** A child process, with all that it starts in turn. */
import { type ChildProcess, execFile } from 'node:child_process'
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

/** By its full path, since Windows looks for a program in the current folder first. */
function killTree(pid: number): void {
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe')
  execFile(taskkill, ['/pid', `${pid}`, '/t', '/f'], { windowsHide: true }, () => undefined)
}
