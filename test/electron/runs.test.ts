import { beforeAll, expect, test } from 'vitest'
import { ensureBuilt } from '../../scripts/checkout.js'
import { openShell } from './shell.ts'

const LONG_SCAN = {
  workflow: 'scan',
  input: { axes: [{ parameter: 'scope.z', from: -10, to: 10, points: 5000 }], measure: 'scope.z' },
}

beforeAll(ensureBuilt)

const statusOf = async ({ api }, run) =>
  (await api.overview()).runs.find(({ id }) => id === run.id).status

async function askToScan(shell) {
  const run = await shell.api.start(LONG_SCAN)
  await expect.poll(async () => (await shell.api.overview()).questions).toHaveLength(1)
  return { run, question: (await shell.api.overview()).questions[0] }
}

async function startScan(shell) {
  const { run, question } = await askToScan(shell)
  await shell.api.answer({ question: question.id, answer: { kind: 'approve' } })
  await expect.poll(() => statusOf(shell, run)).toBe('running')
  return run
}

const statusOnReopening = async ({ home }, run) => statusOf(await openShell({ home }), run)

test('notifies of a question until it is answered, and a click brings the window', async () => {
  const shell = await openShell()
  const { question } = await askToScan(shell)
  const notifications = [{ title: 'A run needs you', body: question.text }]
  await expect.poll(() => shell.seen('notification')).toEqual(notifications)

  await shell.act('clickNotification')
  expect(shell.seen('show')).toHaveLength(1)

  await shell.act('failNotification', 'Not signed')
  expect(shell.seen('beep')).toHaveLength(1)
  await expect.poll(() => shell.stderr).toMatch(/A run needs you.*Not signed/)

  await shell.api.answer({ question: question.id, answer: { kind: 'approve' } })
  await expect.poll(() => shell.seen('notification closed')).toEqual(notifications)
})

test('notifies of a failed run, in plain text', async () => {
  const shell = await openShell()
  await shell.api.call({ tool: 'scope.set', input: { z: 1e6 } })

  await expect
    .poll(() => shell.seen('notification'))
    .toEqual([{ title: 'A run has failed', body: expect.stringContaining('outside the limits') }])

  await shell.api.call({ tool: 'calculate', input: { expression: '<b>' } })
  const shown = process.platform === 'linux' ? '&lt;b&gt;' : '<b>'
  await expect.poll(() => shell.seen('notification')[1]?.body).toContain(shown)
})

test("notifies of a monitor's anomaly", async () => {
  const shell = await openShell()
  const input = { measure: 'scope.z', interval: '1s', min: 1, count: 1 }
  await shell.api.start({ workflow: 'monitor', input })

  await expect
    .poll(() => shell.seen('notification'))
    .toEqual([{ title: 'Run 1', body: 'scope.z read 0 um, below 1 um.' }])
})

test.for([
  ['Stop', 'stopped'],
  ['Pause', 'paused'],
])("keeps the computer awake until the menu's %s", async ([item, status]) => {
  const shell = await openShell()
  await shell.act('focus')
  expect(shell.seen('sleep')).toEqual([])

  const run = await startScan(shell)
  await expect.poll(() => shell.seen('sleep')).toEqual(['prevent-app-suspension'])

  await shell.act('clickMenu', item)
  await expect.poll(() => statusOf(shell, run)).toBe(status)
  await expect.poll(() => shell.seen('sleep')).toEqual(['prevent-app-suspension', 'allowed'])
  expect(shell.seen('notification'), 'the window had the focus').toEqual([])
})

test.for([
  [{ key: '.', control: true }, 'stopped'],
  [{ key: 'ю', code: 'Period', control: true }, 'stopped'],
  [{ key: 'F8' }, 'paused'],
])('takes the key %j before the page can', async ([input, status]) => {
  const shell = await openShell()
  const run = await startScan(shell)

  expect(await shell.act('pressKey', { key: '.', code: 'Period' }), 'typing').toBe(false)
  expect(await shell.act('pressKey', { key: 'v', code: 'Period', control: true })).toBe(false)
  expect(await shell.act('pressKey', input)).toBe(true)
  await expect.poll(() => statusOf(shell, run)).toBe(status)
})

test('quits without a question when nothing runs', async () => {
  const shell = await openShell()
  shell.child.send({ action: 'closeWindow', args: [] })

  expect(await shell.ended).toBe(0)
  expect(shell.seen('message box')).toEqual([])
})

test('asks before closing or quitting mid-run, and Stops on a yes', async () => {
  const shell = await openShell()
  const run = await startScan(shell)

  expect(await shell.act('closeWindow'), 'the window stays').toBe(true)
  await expect.poll(() => shell.seen('message box')).toHaveLength(1)
  const [{ buttons, defaultId, cancelId, detail }] = shell.seen('message box')
  expect([buttons[defaultId], buttons[cancelId]]).toEqual(['Keep Running', 'Keep Running'])
  expect(detail).toContain(run.title)

  await shell.act('press', 'Keep Running')
  expect(await statusOf(shell, run)).toBe('running')

  await shell.act('quit')
  await expect.poll(() => shell.seen('message box')).toHaveLength(2)
  await shell.act('press', 'Stop and Quit')

  expect(await shell.ended).toBe(0)
  expect(await statusOnReopening(shell, run)).toBe('stopped')
})

test('Stop and Quit also stops a run that waits for approval', async () => {
  const shell = await openShell()
  const { run } = await askToScan(shell)

  await shell.act('quit')
  await expect.poll(() => shell.seen('message box')).toHaveLength(1)
  await shell.act('press', 'Stop and Quit')

  expect(await shell.ended).toBe(0)
  expect(await statusOnReopening(shell, run)).toBe('stopped')
})

test("the launcher's Ctrl-C Stops and quits without a question", async () => {
  const shell = await openShell()
  const run = await startScan(shell)
  shell.child.send('stop')

  expect(await shell.ended).toBe(0)
  expect(shell.seen('message box')).toEqual([])
  expect(await statusOnReopening(shell, run)).toBe('stopped')
})

test('dies with its launcher, and the run is interrupted', async () => {
  const shell = await openShell()
  const run = await startScan(shell)
  shell.child.disconnect()

  await shell.exited
  expect(await statusOnReopening(shell, run)).toBe('interrupted')
})

test('shows an engine that already runs the lab, and leaves it running', async () => {
  const owner = await openShell()
  const run = await startScan(owner)
  const guest = await openShell({ home: owner.home })

  expect(guest.address).toBe(owner.address)
  await expect.poll(() => guest.seen('sleep')).toEqual(['prevent-app-suspension'])

  guest.child.send({ action: 'quit', args: [] })
  expect(await guest.ended).toBe(0)
  expect(await statusOf(owner, run)).toBe('running')
})

test('says so when the engine that it shows has ended', async () => {
  const owner = await openShell()
  const guest = await openShell({ home: owner.home })
  owner.child.kill('SIGKILL')

  expect(await guest.ended).toBe(1)
  expect(guest.seen('error box')).toMatchObject([{ content: expect.stringContaining('has ended') }])
})
