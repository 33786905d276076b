import { expect, test } from 'vitest'
import { z } from 'zod'
import { THROUGH_CHILDREN } from '../../../main/tasks/declaration.ts'
import { defineWorkflow, done } from '../../../main/tasks/workflow.ts'
import { beamline } from '../../support/beamline.ts'
import { sweep } from '../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'

/** Makes the next exposure lose the beam, and last until the returned function is called. */
function dumpDuringExposure(lab) {
  const { promise, resolve } = Promise.withResolvers()
  once(lab.rig, 'expose', () => lab.dump().then(() => promise))
  return resolve
}

test('a trip while Stop is closing the shutter does not have it reopened', async () => {
  const lab = await beamline()
  await lab.call('rig.set', { z: 1 })
  once(lab.ring, 'write', async (name, target) => {
    await lab.dump().then(lab.aWhile)
    lab.ring.values[name] = target
  })
  await lab.api.stop()

  const run = await lab.approved('scan', sweep(1))
  await lab.aWhile()
  lab.refill()
  await lab.settled(run)
  expect(lab.ring.ledger).toEqual(['shutter=closed'])
})

test('after Pause the shutter stays closed, though the last exposure has yet to end', async () => {
  const lab = await beamline({ rig: makeRig({ canStop: false }) })
  const endExposure = dumpDuringExposure(lab)
  const run = await lab.approved('scan', sweep(1, { imager: 'rig' }))
  await lab.shutterIs('closed')

  await lab.api.pause({})
  lab.refill()
  await lab.aWhile()
  endExposure()
  expect((await lab.settled(run)).status).toBe('paused')
  expect(lab.ring.ledger).toEqual(['shutter=closed'])
})

test('the shutter is not reopened for a run that began later and wants no instrument', async () => {
  const thinking = defineWorkflow({
    name: 'think',
    policy: THROUGH_CHILDREN,
    description: 'Takes its time',
    version: 1,
    input: z.object({}),
    state: z.null(),
    title: () => 'Think',
    start: () => null,
    step: (_state, run) => run.sleepUntil(Date.now() + 60_000).then(() => done(null)),
  })
  const lab = await beamline({ workflows: [thinking] })
  await lab.call('rig.set', { z: 1 })
  await lab.dump()
  await lab.shutterIs('closed')

  await lab.api.start({ workflow: 'think', input: {} })
  lab.refill()
  await lab.aWhile()
  expect(lab.ring.ledger).toEqual(['shutter=closed'])
})

test('a shutter that sticks after a brief trip is asked about, and nothing is taken dark', async () => {
  const lab = await beamline({ rig: makeRig({ canStop: false }) })
  const endExposure = dumpDuringExposure(lab)
  once(lab.ring, 'write', () => Promise.reject(new Error('Stuck.')), 2)
  const run = await lab.approved('scan', sweep(2, { imager: 'rig' }))
  await lab.shutterIs('closed')

  lab.refill()
  await expect.poll(() => lab.ring.ledger).toContain('shutter=open')
  endExposure()

  expect((await lab.settled(run)).status).toBe('waiting')
  expect((await lab.question()).body.differences).toMatchObject([{ parameter: 'ring.shutter' }])
  expect(lab.rig.ledger).toEqual(['z=1', 'image@0,0'])
})

test('a trip that comes and goes while a call is being checked holds that call too', async () => {
  const lab = await beamline()
  once(lab.ring, 'write', () => Promise.reject(new Error('Stuck.')), 2)
  once(lab.rig, 'expose', async () => {
    const { read } = lab.rig.on
    lab.rig.on.read = async (name) => {
      if (lab.store.measurements.where('true').length === 0) return read(name)

      lab.rig.on.read = read
      await lab.dump().then(() => lab.shutterIs('closed'))
      lab.refill()
      await lab.aWhile()
      return read(name)
    }
  })
  const run = await lab.approved('scan', sweep(2, { imager: 'rig' }))

  expect((await lab.settled(run)).status).toBe('waiting')
  expect(lab.rig.ledger).toEqual(['z=1', 'image@0,0'])
})

test('a second trip while the shutter is reopening closes it, and the run still goes on', async () => {
  const lab = await beamline()
  once(lab.rig, 'expose', lab.dump)
  once(lab.ring, 'write', (...args) => lab.dump().then(() => untilAborted(...args)), 2)
  const run = await lab.approved('scan', sweep(1, { imager: 'rig' }))
  await lab.shutterIs('closed')

  lab.refill()
  await expect.poll(() => lab.ring.ledger).toHaveLength(3)
  lab.refill()
  expect((await lab.settled(run)).status).toBe('completed')
  expect(lab.ring.values.shutter).toBe('open')
})

test('the watched parameter is not put back to the value that tripped it', async () => {
  const lab = await beamline({ keys: { safeState: { 'ring.z': 20 } } })
  once(lab.rig, 'expose', lab.dump)
  const run = await lab.approved('scan', sweep(1, { imager: 'rig' }))

  await lab.settled(run)
  expect(lab.ring.ledger).toEqual(['z=20'])
})

test('a call that trips the interlock every time is asked about after five tries', async () => {
  const lab = await beamline({ keys: { safeState: { 'ring.z': 20 } } })
  lab.rig.on.expose = lab.dump
  const run = await lab.approved('scan', sweep(1, { imager: 'rig' }))

  expect((await lab.question()).text).toContain('Spoiled')
  expect(lab.calls(run).filter(({ spoiled }) => spoiled)).toHaveLength(5)
})

test('an exposure that a trip has spoiled is marked, even if Stop follows', async () => {
  const lab = await beamline({ rig: makeRig({ canStop: false }) })
  const endExposure = dumpDuringExposure(lab)
  await lab.approved('scan', sweep(1, { imager: 'rig' }))
  await lab.shutterIs('closed')

  const stopping = lab.api.stop()
  await lab.aWhile()
  endExposure()
  await stopping
  expect(lab.store.frames.get(1).labels.spoiled).toContain('ring.z')
})

test("a frame that an instrument's own tool took during a trip is marked", async () => {
  const rig = makeRig({ canStop: false })
  const { connect } = rig.driver
  rig.driver.connect = async (...args) => {
    const instrument = await connect(...args)
    const field = { x: 0, y: 0, width: 2, height: 2, step: 1 }
    const run = async (_input, { keep }) => keep(await instrument.imager.acquire(field))
    return { ...instrument, tools: [{ name: 'snap', description: '', input: z.object({}), run }] }
  }
  const lab = await beamline({ rig })
  once(rig, 'expose', lab.dump)

  await lab.call('rig.snap', {})
  expect(lab.store.frames.get(1).labels.spoiled).toContain('ring.z')
})

test('a slow reading from before a trip does not clear it', async () => {
  const lab = await beamline()
  await lab.call('rig.set', { z: 1 })
  const asked = Promise.withResolvers()
  const answer = Promise.withResolvers()
  once(lab.ring, 'read', () => {
    asked.resolve()
    return answer.promise
  })
  await asked.promise

  await lab.dump()
  await lab.approved('scan', sweep(1))
  await lab.shutterIs('closed')
  await lab.aWhile()
  answer.resolve(20)
  await lab.aWhile()
  expect(lab.ring.ledger).toEqual(['shutter=closed'])
})

test("a model's scan is held as a child, and goes on with the shutter open", async () => {
  const scan = { calls: [{ name: 'scan', arguments: sweep(2, { imager: 'rig' }) }] }
  const keys = { approval: { '*': 'allow' } }
  const lab = await beamline({ keys, replies: [scan, { text: 'Done' }] })
  once(lab.rig, 'expose', lab.dump)
  const run = await lab.chat()
  await lab.shutterIs('closed')
  lab.refill()

  expect((await lab.settled(run)).status).toBe('completed')
  expect(lab.ring.ledger).toEqual(['shutter=closed', 'shutter=open'])
  expect(lab.store.measurements.where('true').map(({ frame }) => frame)).toEqual([2, 3])
})
