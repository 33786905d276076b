import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { clientFor } from '../../main/server/reach.ts'
import { ensureBuilt } from '../../scripts/checkout.js'
import { oldExperiment } from '../formats/old-experiment.ts'
import { writeFiles } from '../support/child-process.ts'
import { scratchFolder } from '../support/scratch.ts'
import { openShell, startShell } from './shell.ts'

beforeAll(ensureBuilt)

test('opens one sandboxed window on a loopback address with a token', async () => {
  const shell = await openShell()

  expect(shell.address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=.{16,}$/)
  expect(shell.seen('enableSandbox')).toHaveLength(1)
  expect(shell.seen('window').map((options) => options.webPreferences)).toEqual([
    {
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
      webviewTag: false,
      spellcheck: false,
    },
  ])
  expect(shell.seen('menu')[0]).toContainEqual({ role: 'editMenu' })
})

test('stays on the console, and gives only web links to the browser', async () => {
  const shell = await openShell()
  const { origin } = new URL(shell.address)
  const blocks = (url, isMainFrame = true) =>
    shell.act('isPrevented', 'will-frame-navigate', { url, isMainFrame })

  expect(await blocks(`${origin}/`)).toBe(false)
  expect(await blocks(`${origin}/frames/1/preview`)).toBe(true)
  expect(await blocks('https://example.org/link')).toBe(true)
  expect(await blocks('https://example.org/frame', false)).toBe(true)
  expect(await blocks('file:///dropped.tif')).toBe(true)
  expect(await shell.act('isPrevented', 'will-redirect', { url: `${origin}/` })).toBe(false)
  expect(await shell.act('isPrevented', 'will-redirect', { url: 'https://example.org' })).toBe(true)

  for (const url of ['http://example.org/popup', 'smb://example.org/share', 'not a link', origin]) {
    expect(await shell.act('openPopup', url)).toEqual({ action: 'deny' })
  }
  expect(shell.seen('external')).toEqual(['https://example.org/link', 'http://example.org/popup'])
})

test('allows no web view and no permission', async () => {
  const shell = await openShell()

  expect(await shell.act('isPrevented', 'will-attach-webview')).toBe(true)
  expect(await shell.act('requestPermission', 'media')).toBe(false)
  expect(await shell.act('checkPermission', 'serial')).toBe(false)
})

test('reloads a page that has crashed', async () => {
  const shell = await openShell()
  await shell.act('crashPage')

  expect(shell.seen('reload')).toHaveLength(1)
})

test('a second instance opens nothing, and the first comes forward', async () => {
  const first = await openShell()
  const second = startShell({ home: first.home, env: { STAND_IN_IS_SECOND: '1' } })

  expect(await second.ended).toBe(0)
  expect(second.seen('lock')).toEqual(first.seen('lock'))
  expect(second.seen('window')).toEqual([])

  await first.act('secondInstance')
  expect(first.seen('show')).toHaveLength(1)
})

test('another lab is another instance, with the database that was asked for', async () => {
  const first = await openShell()
  writeFiles(first.home, { 'rig.yaml': 'instruments: { rig: { driver: simulated-microscope } }' })
  const other = await openShell({ home: first.home, args: ['--lab', 'rig.yaml', '--db=rig.db'] })

  expect(other.seen('lock')).not.toEqual(first.seen('lock'))
  expect(await other.api.lab()).toMatchObject({
    instruments: [{ name: 'rig' }],
    database: expect.stringMatching(/rig\.db$/),
  })
})

test('a bad lab file gets a dialog that names the cause, and no window', async () => {
  const home = scratchFolder()
  writeFiles(home, { 'bad.yaml': 'instrumnets: {}' })
  const shell = startShell({ home, args: ['--lab=bad.yaml'] })

  expect(await shell.ended).toBe(2)
  expect(shell.seen('error box')).toEqual([
    { title: "Fiducial can't open this lab", content: expect.stringContaining('instrumnets') },
  ])
  expect(shell.seen('started')).toHaveLength(1)
  expect(shell.seen('window')).toEqual([])
})

test('an AppImage that is denied its sandbox opens no page, and serves a browser', async () => {
  const shell = startShell({ args: ['--no-sandbox'], env: { APPIMAGE: '/opt/Fiducial.AppImage' } })
  await expect.poll(() => shell.seen('message box')).toHaveLength(1)
  expect(shell.seen('message box')[0].detail).toMatch(/user namespaces.*install the .deb/)

  await shell.act('press', 'Copy the Address')
  await expect.poll(() => shell.seen('message box')).toHaveLength(2)
  expect(await clientFor(shell.seen('clipboard')[0]).lab()).toHaveProperty('instruments')

  await shell.act('press', 'Stop and Quit')
  expect(await shell.ended).toBe(0)
  expect(shell.seen('window')).toEqual([])
})

test("an upgrade has a window of its own, which gives way to the console's", async () => {
  const database = oldExperiment(join(scratchFolder(), 'old.db'))
  const shell = startShell({ args: [`--db=${database}`] })
  await expect.poll(() => shell.seen('destroyed')).toHaveLength(1)

  expect(shell.seen('load')).toEqual([
    expect.stringMatching(/^data:/),
    expect.stringMatching(/^http:/),
  ])
  expect(shell.seen('script').at(-1)).toContain('Upgraded old.db')
  expect(shell.seen('progress').at(-1)).toBe(1)
})
