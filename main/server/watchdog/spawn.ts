import { spawn } from 'node:child_process'
import type { Socket } from 'node:net'
import { extname } from 'node:path'
import { fileURLToPath } from 'node:url'

/** Starts the watchdog's process. Its pipe closes when this process ends, however that happens. */
export function spawnWatchdog() {
  // The extension is .ts when the source is run as it is, and .js in a build.
  const script = fileURLToPath(new URL(`main${extname(import.meta.url)}`, import.meta.url))

  const child = spawn(process.execPath, [script], {
    // In a process group of its own, and on Windows outside the job that ends with this process.
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    // In the desktop app, `execPath` is Electron.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
  })

  const pipe = child.stdin as Socket
  pipe.on('error', () => {})
  pipe.unref()
  child.unref()
  return child
}
