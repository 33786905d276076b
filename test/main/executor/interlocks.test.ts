import { expect, test } from 'vitest'
import { beamline } from '../../support/beamline.ts'
import { moves, sweep } from '../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'

test('a beam dump spoils the image, closes the shutter, holds the run and retakes the point', async () => {
  const lab = await beamline()
  once(lab.rig, 'expose', lab.dump, 2)
  const run = await lab.approved('scan', sweep(3, { imager: 'rig' }))

  await lab.shutterIs('closed')
  await lab.aWhile()
  expect(lab.rig.ledger).toEqual(['z=1', 'image@0,0', 'z=2', 'image@0,0'])

  once(lab.rig, 'expose', async () => expect(lab.ring.values.shutter).toBe('open'))
  lab.refill()
  expect((await lab.settled(run)).status).toBe('completed')

  expect(lab.rig.ledger.slice(4)).toEqual(['image@0,0', 'z=3', 'image@0,0'])
  expect(lab.ring.ledger).toEqual(['shutter=closed', 'shutter=open'])
  expect(lab.store.frames.get(2).labels.spoiled).toContain('ring.z read 0 um')
  expect(lab.store.measurements.where('true').map(({ frame }) => frame)).toEqual([1, 3, 4])
})

test('a long exposure is interrupted by a trip, and taken again', async () => {
  const lab = await beamline()
  once(lab.rig, 'expose', (operation) => lab.dump().then(() => untilAborted(operation)))
  const run = await lab.approved('scan', sweep(1, { imager: 'rig' }))
  await lab.shutterIs('closed')
  lab.refill()

  expect((await lab.settled(run)).status).toBe('completed')
  expect(lab.outcomes(run)).toEqual(['succeeded', 'stopped', 'succeeded'])
})

test("an exposure that can't be stopped is left to end, and is not put in doubt", async () => {
  const lab = await beamline({ rig: makeRig({ canStop: false }) })
  once(lab.rig, 'expose', () => lab.dump().then(() => lab.shutterIs('closed')))
  const run = await lab.approved('scan', sweep(1, { imager: 'rig' }))
  await expect.poll(() => lab.outcomes(run)).toEqual(['succeeded', 'failed'])

  lab.refill()
  expect((await lab.settled(run)).status).toBe('completed')
})

test('a reading that a trip spoils is taken again', async () => {
  const lab = await beamline()
  once(lab.rig, 'write', async (name, target) => {
    lab.rig.values[name] = target
    once(lab.rig, 'read', () => lab.dump().then(() => -1), 2)
  })
  const run = await lab.approved('scan', sweep(1))
  await lab.shutterIs('closed')
  lab.refill()

  await lab.settled(run)
  expect(lab.calls(run).map(({ spoiled }) => spoiled)).toEqual([false, true, false])
  expect(lab.store.measurements.get(1).values[0].value).toBe(2)
})

test('it resumes only once the reading is well inside, and has stayed there', async () => {
  const lab = await beamline({
    current: 0,
    interlock: { resumeWithin: [15, 50], resumeAfter: '5min' },
  })
  const run = await lab.approved('scan', sweep(1))

  lab.refill(12)
  await lab.pass(600_000)
  expect(lab.rig.ledger).toEqual([])

  lab.refill(16)
  await lab.pass(280_000)
  expect(lab.rig.ledger).toEqual([])

  await lab.pass(30_000)
  expect((await lab.settled(run)).status).toBe('completed')
  expect(lab.rig.ledger).toEqual(['z=1'])
})

test('opening a lab whose interlock is tripped sends the safe state, and nothing else', async () => {
  const lab = await beamline({ current: 0 })
  expect((await lab.call('rig.set', { z: 1 })).error).toBe(
    'Interlock: ring.z read 0 um, and must be within 10 to 50 um. Nothing was sent.',
  )
  expect([...lab.ring.ledger, ...lab.rig.ledger]).toEqual(['shutter=closed'])
})

test('a run that begins under a tripped interlock has its shutter back when that clears', async () => {
  const lab = await beamline({ current: 0 })
  await lab.shutterIs('closed')
  const run = await lab.approved('scan', sweep(1, { imager: 'rig' }))
  await lab.aWhile()

  lab.refill()
  expect((await lab.settled(run)).status).toBe('completed')
  expect(lab.ring.ledger).toEqual(['shutter=closed', 'shutter=open'])
})

test('the operator may mend the cause and make safe, and may not open the shutter', async () => {
  const lab = await beamline({ current: 0 })
  await lab.call('ring.set', { shutter: 'closed' })
  await lab.call('ring.set', { shutter: 'open' })
  await lab.call('ring.acquire_image')
  await lab.call('ring.set', { z: 30 })
  expect(lab.ring.ledger).toEqual(['shutter=closed', 'shutter=closed', 'z=30'])
})

test('an interlock that trips while a call waits for approval holds that call', async () => {
  const lab = await beamline({
    keys: { safeState: {} },
    replies: [moves({ z: 1 }), { text: 'Done' }],
  })
  const run = await lab.settled(await lab.chat())
  await lab.dump()
  await lab.answer('approve')

  await lab.aWhile()
  expect(lab.rig.ledger).toEqual([])
  lab.refill()
  await lab.settled(run)
  expect(lab.rig.ledger).toEqual(['z=1'])
})

test.each([
  ['stale', (ring) => Object.assign(ring.quality, { z: 'stale' })],
  ['missing', (ring) => Object.assign(ring.on, { read: () => Promise.reject(new Error('No.')) })],
  ['NaN', (ring) => Object.assign(ring.values, { z: Number.NaN })],
])('a reading that is %s trips it', async (_name, fail) => {
  const lab = await beamline()
  await lab.call('rig.set', { z: 1 })
  fail(lab.ring)
  await lab.shutterIs('closed')
})

test('a reading that the running call crowds off its line does not trip it', async () => {
  const lab = await beamline()
  once(lab.ring, 'expose', async () => {
    lab.ring.quality.z = 'stale'
    await lab.aWhile()
    lab.ring.quality.z = 'good'
  })
  expect((await lab.call('ring.acquire_image')).status).toBe('completed')
  expect(lab.ring.ledger).toEqual(['image@0,0'])
})

test('after Stop, a beam that comes back opens nothing, and resuming asks about the shutter', async () => {
  const lab = await beamline()
  once(lab.rig, 'expose', lab.dump)
  const run = await lab.approved('scan', sweep(1, { imager: 'rig' }))
  await lab.shutterIs('closed')
  await lab.api.stop()

  lab.refill()
  await lab.resume(run)
  await lab.aWhile()
  expect(lab.ring.values.shutter).toBe('closed')
  expect((await lab.question()).body.differences).toMatchObject([{ parameter: 'ring.shutter' }])
})

test('with no run under way, the shutter stays closed when the beam comes back', async () => {
  const lab = await beamline()
  await lab.call('rig.set', { z: 1 })
  await lab.dump()
  await lab.shutterIs('closed')
  lab.refill()

  await expect.poll(async () => (await lab.call('rig.set', { z: 2 })).status).toBe('completed')
  expect(lab.ring.ledger).toEqual(['shutter=closed'])
})

test('an interlock can watch a choice', async () => {
  const keys = { interlocks: [{ parameter: 'ring.shutter', within: ['closed'] }], safeState: {} }
  const lab = await beamline({ keys })
  expect((await lab.call('rig.set', { z: 1 })).error).toContain('read open, and must be closed')
})

test.each([
  [{ parameter: 'ring.zz' }, /line \d+.*Did you mean ring\.z\?/],
  [{ parameter: 'ring.shutter' }, /Choose from closed, open/],
  [{ within: ['on'] }, /write \[low, high\]/],
])('a lab with the interlock %j does not load', async (interlock, message) => {
  await expect(beamline({ interlock })).rejects.toThrow(message)
})

test('a call that finds the beam back on its way waits for the shutter to be opened', async () => {
  const lab = await beamline({
    replies: [{ calls: [{ name: 'rig_acquire_image', arguments: {} }] }, { text: 'Done' }],
  })
  const run = await lab.settled(await lab.chat())
  await lab.dump()
  await lab.shutterIs('closed')
  await lab.aWhile()

  // The beam is back just as the call itself looks at the interlock, and the shutter is slow.
  const { interlocks } = lab.engine.guard
  const check = interlocks.check.bind(interlocks)
  interlocks.check = () => lab.refill() && check()
  const { write } = lab.ring.on
  lab.ring.on.write = (...sent) => lab.clock.sleep(100).then(() => write(...sent))

  const seen = []
  lab.rig.on.expose = async () => void seen.push(lab.ring.values.shutter)
  await lab.answer('approve')
  await expect.poll(() => lab.store.runs.get(run.id).status).toMatch(/completed|waiting/)
  expect(seen).not.toContain('closed')
})
