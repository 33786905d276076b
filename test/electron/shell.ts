import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { clientFor } from '../../main/server/reach.ts'
import { checkout, startProgram } from '../support/child-process.ts'
import { scratchFolder } from '../support/scratch.ts'

/** Starts the built Electron entry under Node. The test is its launcher. */
export function startShell({ home = scratchFolder(), args = [], env = {} } = {}) {
  const entry = join(checkout, 'test/electron/run-built-entry.ts')
  const program = startProgram(process.execPath, [entry, '--a-chromium-switch', ...args], {
    cwd: home,
    stdio: ['ignore', 'pipe', 'pipe', 'ignore', 'ignore', 'ipc'],
    env: { FIDUCIAL_HOME: home, STAND_IN_PROFILE: home, ...env },
  })
  const exited = new Promise((resolve) => program.child.on('exit', resolve))
  onTestFinished(async () => {
    program.child.kill('SIGKILL')
    await exited
  })

  const reports = []
  program.child.on('message', (message) => reports.push(message.name ? message : { name: message }))
  const seen = (name) => reports.filter((it) => it.name === name).map((it) => it.detail)

  async function act(action, ...args) {
    const count = seen('done').length
    program.child.send({ action, args })
    await expect.poll(() => seen('done').length).toBe(count + 1)
    return seen('done').at(-1)
  }

  return Object.assign(program, { home, exited, seen, act })
}

/** The same, once its window has loaded, with a client of the engine that it shows. */
export async function openShell(options) {
  const shell = startShell(options)
  await expect.poll(() => shell.seen('started')).toHaveLength(1)
  expect(shell.seen('error box')).toEqual([])

  const [address] = shell.seen('load')
  return Object.assign(shell, { address, api: clientFor(address) })
}
