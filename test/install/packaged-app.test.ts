import { once } from 'node:events'
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { clientFor, credentials } from '../../main/server/reach.ts'
import { hasDisplay } from '../e2e/shells.ts'
import { checkout, startProgram } from '../support/child-process.ts'
import { scratchFolder } from '../support/scratch.ts'

const EXECUTABLES = {
  linux: 'release/linux*-unpacked/fiducial-desktop',
  win32: 'release/win*-unpacked/Fiducial.exe',
  darwin: 'release/mac*/Fiducial.app/Contents/MacOS/Fiducial',
}

/** Resolves with the address of the app's engine, once its window has loaded. */
async function openApp(executable) {
  const home = scratchFolder()
  const app = startProgram(executable, [`--db=${join(home, 'experiment.db')}`], {
    cwd: home,
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    env: { FIDUCIAL_HOME: home },
  })
  const exited = once(app.child, 'exit')
  onTestFinished(async () => {
    app.child.kill('SIGKILL')
    await exited
  })

  const started = new Promise((resolve) =>
    app.child.on('message', (it) => it === 'started' && resolve()),
  )
  await Promise.race([started, exited])

  const [listing] = globSync('engines/*.json', { cwd: home })
  expect(listing, app.stderr).toBeDefined()
  return JSON.parse(readFileSync(join(home, listing), 'utf8')).address
}

test('the packaged app acquires an image, and serves it and the console', async (context) => {
  const [executable] = globSync(EXECUTABLES[process.platform], { cwd: checkout })
  context.skip(!executable, "needs the app that `npm run package` makes of Electron's binary")
  context.skip(!hasDisplay(), "Electron's binary needs a display")

  const address = await openApp(join(checkout, executable))
  const api = clientFor(address)
  const get = (path) => fetch(new URL(path, address), { headers: credentials(address) })

  await api.call({ tool: 'scope.acquire_image', input: {} })
  await expect.poll(async () => (await api.overview()).frames).toHaveLength(1)

  expect((await get('/frames/1/preview')).headers.get('content-type')).toMatch(/^image\//)
  expect(await (await get('/')).text()).toContain('<div id="root">')
})
