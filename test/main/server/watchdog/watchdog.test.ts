import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { beforeEach, expect, test } from 'vitest'
import { needsPosix } from '../../../support/child-process.ts'
import { hasEnded, hutch, kill, RUN_SCAN, watchdogsOf } from './hutch.ts'

beforeEach(needsPosix)

async function safeStateCall({ fiducial }) {
  const { json: runs } = await fiducial('runs', '--json')
  const safe = runs.filter(({ title }) => title === 'Safe state: rig.shutter closed')
  expect(safe).toHaveLength(1)
  return (await fiducial('show', `${safe[0].run}`, '--json')).json.calls.at(-1)
}

test('it works in a lab with parts out of use, and sends no safe value that is a mistake', async () => {
  const lab = hutch({
    limits: { 'other.z': [0, 5] },
    safeState: { 'other.z': 900, 'rig.shutter': 'closed' },
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is a lab file's variable
    webhook: '${FIDUCIAL_UNSET}',
  })
  const scan = await lab.midScan()
  const [watchdog] = watchdogsOf(scan)
  await kill(scan)

  await expect.poll(() => hasEnded(watchdog)).toBe(true)
  expect(lab.shutter()).toBe('closed')
  expect(lab.ledger()).not.toContain('z=900')

  const { code, stderr } = await lab.fiducial('check')
  expect(code).toBe(2)
  expect(stderr).toMatch(/line 20: webhook: .*not set.*\n.*line 11: other.z: 900 um is outside/)
})

test('after a kill it closes the shutter by the lab file as it was, and that is recorded', async () => {
  const lab = hutch()
  const scan = await lab.midScan()
  const [watchdog] = watchdogsOf(scan)
  const before = lab.ledger()
  const text = execFileSync('cat', [lab.lab])
  lab.put('lab.yaml', 'limits: [')
  await kill(scan)

  await expect.poll(() => hasEnded(watchdog)).toBe(true)
  expect(lab.ledger().slice(before.length)).toBe('connect rig\nshutter=closed\nclose rig\n')

  lab.put('lab.yaml', text)
  expect(await safeStateCall(lab)).toMatchObject({
    status: 'succeeded',
    reason: expect.stringContaining('watchdog'),
    moves: [{ from: 'open', to: 'closed' }],
  })
})

test('an engine that starts at once waits for it, and the run asks about the shutter', async () => {
  const lab = hutch()
  const scan = await lab.midScan()
  lab.put('slow')
  await kill(scan)
  lab.remove('hold')

  const { code, json } = await lab.fiducial('resume', '--in-doubt', 'retry', '--json')
  expect(lab.ledger()).toMatch(/z=1\nconnect rig\nshutter=closed\nclose rig\nconnect /)
  expect(code).toBe(3)
  expect(json.questions[0].text).toContain('rig.shutter was open and is now closed')
})

test('if it is killed too, the next start does its work, and check and export do not', async () => {
  const lab = hutch()
  const scan = await lab.midScan()
  process.kill(watchdogsOf(scan)[0], 'SIGKILL')
  await kill(scan)

  expect((await lab.fiducial('check')).code).toBe(0)
  expect((await lab.fiducial('export', '1', '--out', join(lab.folder, 'out'))).code).toBe(0)
  expect(lab.shutter()).toBe('open')

  await lab.fiducial('runs')
  expect(lab.shutter()).toBe('closed')
  expect((await safeStateCall(lab)).reason).toContain('had gone down')
})

test('one that dies by itself is replaced', async () => {
  const lab = hutch()
  const scan = await lab.midScan()
  const [first] = watchdogsOf(scan)
  process.kill(first, 'SIGKILL')

  await expect.poll(() => watchdogsOf(scan).filter((pid) => pid !== first)).toHaveLength(1)
  await kill(scan)
  await lab.untilClosed()
})

test('a lab with no safe state has none', async () => {
  expect(watchdogsOf(await hutch({ safeState: {} }).midScan())).toEqual([])
})

test('it goes with an engine that ends well, or is killed while idle, and sends nothing', async () => {
  const lab = hutch()
  const scan = await lab.midScan()
  const [first] = watchdogsOf(scan)
  lab.remove('hold')
  expect(await scan.ended).toBe(0)

  const { program } = await lab.serve()
  await lab.fiducial(...RUN_SCAN)
  const [second] = watchdogsOf(program)
  await kill(program)

  await expect.poll(() => [first, second].map(hasEnded)).toEqual([true, true])
  expect(lab.shutter()).toBe('open')
})

test('a shutter that was opened by hand is given its time', async () => {
  const lab = hutch({ safeAfter: '3s' })
  const { program, api } = await lab.serve()
  await api.call({ tool: 'rig.set', input: { shutter: 'open' } })
  await expect.poll(async () => (await api.overview()).runs[0].status).toBe('completed')
  await kill(program)

  await sleep(1000)
  expect(lab.shutter()).toBe('open')
  await lab.untilClosed()
})
