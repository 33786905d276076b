import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../common/errors.ts'
import { environmentWithoutKeys } from '../../common/secrets.ts'
import { harmless } from '../../common/text/harmless.ts'
import type { Choice } from '../lab/locations.ts'
import { tell } from './output.ts'
import { SIGNALS } from './signals.ts'

const DOWNLOAD_TIMEOUT_MS = 180_000

/** How long the app has to act on a Stop that came by the channel, before a signal says the same. */
const CHANNEL_PATIENCE_MS = 2000

/** Chromium's words, or the file that it dies in, where it can have no user namespace. */
const NO_NAMESPACES =
  /SUID sandbox helper|No usable sandbox|move to new namespace|FATAL.*(zygote_host|credentials\.cc)/

const require = createRequire(import.meta.url)

/** Runs the desktop app until it quits. Where it can't run, says why and calls `serveInstead`. */
export async function openDesktop(
  choice: Choice,
  serveInstead: () => Promise<void>,
): Promise<void> {
  try {
    if (!hasDisplay()) throw new Error('there is no display')
    process.exitCode = await runApp(await obtainElectron(), choice)
  } catch (error) {
    tell(`No window, because ${messageOf(error)}. Serving the console for a browser.`)
    await serveInstead()
  }
}

function hasDisplay(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env
  return process.platform !== 'linux' || Boolean(DISPLAY || WAYLAND_DISPLAY)
}

/** Importing `electron` would do the same, but with no time limit and a page of errors. */
async function obtainElectron(): Promise<string> {
  const folder = dirname(require.resolve('electron/package.json'))
  if (!installedBinary(folder)) await download(folder)

  const binary = installedBinary(folder)
  if (!binary) throw new Error("Electron's binary could not be downloaded")
  return binary
}

function installedBinary(folder: string): string | undefined {
  const pathFile = join(folder, 'path.txt')
  const name = existsSync(pathFile) ? readFileSync(pathFile, 'utf8') : 'electron'
  const binary = join(process.env.ELECTRON_OVERRIDE_DIST_PATH || join(folder, 'dist'), name)

  return existsSync(binary) ? binary : undefined
}

async function download(folder: string): Promise<void> {
  const notice = setTimeout(() => tell('Downloading Electron...'), 3000)
  const installer = spawn(process.execPath, [join(folder, 'install.js')], {
    stdio: 'ignore',
    env: environmentWithoutKeys(),
    timeout: DOWNLOAD_TIMEOUT_MS,
  })

  await once(installer, 'exit').finally(() => clearTimeout(notice))
}

/** Resolves with the app's exit code. Rejects if Electron ended before the app had started. */
async function runApp(binary: string, choice: Choice): Promise<number> {
  const app = spawnApp(binary, choice)

  // Chromium's complaints are held back, since one line of them is enough if it can't start.
  let started = false
  let complaints = ''
  app.stderr?.setEncoding('utf8').on('data', (text: string) => {
    if (started) process.stderr.write(harmless(text))
    else complaints += text
  })
  app.once('message', () => {
    started = true
    process.stderr.write(harmless(complaints))
  })

  let stopped = false
  const stop = () => {
    stopped = true
    if (app.connected) app.send('stop')
    // Windows has no such signal, and would kill it.
    if (process.platform !== 'win32') setTimeout(() => app.kill(), CHANNEL_PATIENCE_MS).unref()
  }
  for (const signal of SIGNALS) process.on(signal, stop)

  try {
    const code = await exitCodeOf(app)
    if (stopped) return 130
    if (started || code === 0) return code

    throw new Error(whyNotStarted(binary, complaints, app.signalCode ?? `exit code ${code}`))
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop)
  }
}

function whyNotStarted(binary: string, complaints: string, ending: string): string {
  if (complaints.includes('Running as root'))
    return 'Electron has no sandbox when it is run as root'

  if (NO_NAMESPACES.test(complaints)) {
    const helper = join(dirname(binary), 'chrome-sandbox').replaceAll("'", `'\\''`)
    return (
      "this system denies Electron's sandbox its user namespaces, as AppArmor does from Ubuntu " +
      `24.04 on. To have a window, run this once: \`sudo chown root '${helper}' && sudo chmod 4755 '${helper}'\``
    )
  }

  // What ended it is often followed by the complaints of its helpers.
  const lines = harmless(complaints).trim().split('\n')
  const lastWords = lines.find((line) => line.includes('FATAL')) ?? lines.at(-1)
  return `Electron did not start (${lastWords?.trim() || ending})`
}

function spawnApp(binary: string, { lab, db }: Choice): ChildProcess {
  const args = [dirname(require.resolve('fiducial/package.json'))]
  if (lab !== undefined) args.push(`--lab=${lab}`)
  if (db !== undefined) args.push(`--db=${db}`)

  return spawn(binary, args, {
    // The app dies when the channel closes. Chromium has its own uses for descriptors 3 and 4: on
    // Linux, a channel at 3 has kept pages from loading.
    stdio: ['ignore', 'inherit', 'pipe', 'ignore', 'ignore', 'ipc'],
    // Out of the terminal's reach, where Ctrl-C would make it ask instead of stopping.
    detached: process.platform !== 'win32',
    env: {
      ...process.env,
      // The same for Windows, where Ctrl-C would end it with nothing stopped.
      ELECTRON_NO_ATTACH_CONSOLE: '1',
      // Editors built on Electron leave this set in their terminals.
      ELECTRON_RUN_AS_NODE: undefined,
    },
  })
}

/** Waits a moment for the app's last output, but not for a helper that keeps its pipes open. */
async function exitCodeOf(app: ChildProcess): Promise<number> {
  const closed = new Promise((resolve) => app.once('close', resolve))
  await once(app, 'exit')
  await Promise.race([closed, sleep(500, undefined, { ref: false })])
  app.stderr?.destroy()
  if (app.connected) app.disconnect()

  return app.exitCode ?? 1
}
