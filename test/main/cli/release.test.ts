import { beforeEach, expect, test } from 'vitest'
import { needsPosix } from '../../support/child-process.ts'
import { hutch, kill } from '../server/watchdog/hutch.ts'

beforeEach(needsPosix)

test('a release outlasts its engine: no command and no watchdog connects until it is taken back', async () => {
  const lab = hutch({ safeState: { 'rig.z': 0, 'other.shutter': 'closed' } })
  const unasked = await lab.fiducial('release', 'other')
  expect(unasked).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/watchdog can set.*--yes/s),
  })

  const released = await lab.fiducial('release', 'other', '--yes')
  expect(released.stdout).toContain('Set other.shutter to closed.\nReleased other')
  lab.put('shutter', 'open')
  lab.put('ledger')

  const scan = await lab.midScan()
  await kill(scan)
  lab.remove('hold')
  await expect.poll(lab.ledger).toContain('z=0\nclose rig')
  expect((await lab.fiducial('check')).stdout).toContain('fiducial take-back other')
  expect(lab.ledger()).not.toContain('other')

  expect((await lab.fiducial('take-back', 'other', '--json')).json).toEqual({
    instruments: ['other'],
  })
  expect((await lab.fiducial('call', 'other.read', '--json')).json.result.shutter).toBeDefined()
  expect(lab.shutter()).toBe('open')
})

/** It connects once the file `ready` is there. */
const SLOW_DRIVER = `
  import { existsSync } from 'node:fs'
  import { setTimeout as sleep } from 'node:timers/promises'
  import { z } from 'fiducial'

  export default {
    options: z.object({}),
    async connect(_options, { reportOffline, reportOnline, signal }) {
      reportOffline('Installing its packages.')
      while (!existsSync(new URL('ready', import.meta.url))) await sleep(20, 0, { signal })
      reportOnline()
      const read = async () => ({ value: 4, at: Date.now(), quality: 'good' })
      return { description: 'Slow', parameters: { v: { kind: 'number', description: 'v', unit: 'V', read } } }
    },
  }`

test('a command waits, with its progress, for a slow instrument that it needs, and for no other', async () => {
  const instruments = { scope: { driver: 'simulated-microscope' }, slow: { driver: './slow.mjs' } }
  const lab = hutch({ instruments, safeState: {} })
  lab.put('slow.mjs', SLOW_DRIVER)
  expect(await lab.fiducial('call', 'scope.read')).toMatchObject({ code: 0 })

  const stopped = lab.start(['call', 'slow.read'])
  await expect.poll(() => stopped.stderr).toContain('Installing')
  await lab.fiducial('stop')
  expect(await lab.finish(stopped)).toMatchObject({ code: 130 })

  for (const command of [['call', 'slow.read'], ['check']]) {
    const program = lab.start(command)
    await expect.poll(() => program.stderr).toContain('slow: Installing its packages.')
    lab.put('ready')
    expect(await lab.finish(program)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('4'),
    })
    lab.remove('ready')
  }
})
