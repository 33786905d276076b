import { expect, test } from 'vitest'
import { beamline } from '../../support/beamline.ts'
import { openLab, sweep } from '../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'

const SAFE = { safeState: { 'rig.shutter': 'closed' } }
const never = () => new Promise(() => {})
const safeRuns = (lab) => lab.store.runs.where(`title LIKE 'Safe state%' ORDER BY id`)

/** Makes the shutter's readback, and no other, behave in this way. */
function shutterReads(rig, behaviour) {
  const usual = rig.on.read
  rig.on.read = (name) => (name === 'shutter' ? behaviour() : usual(name))
  return () => Object.assign(rig.on, { read: usual })
}

test.each([
  ['fails', () => Promise.reject(new Error('No reply.'))],
  ['hangs', never],
])('the safe state is sent though its readback %s, and is not confirmed', async (_name, read) => {
  const lab = await openLab({ keys: SAFE })
  const mend = shutterReads(lab.rig, read)

  expect((await lab.api.stop()).problems).toEqual([expect.stringContaining('rig.shutter')])
  expect(lab.rig.values.shutter).toBe('closed')
  expect(lab.engine.guard.warning).toContain('rig.shutter')

  mend()
  await lab.api.stop()
  expect(lab.engine.guard.warning).toBe('')
})

test.each([
  ['fails', () => Promise.reject(new Error('Stuck.'))],
  ['has no effect', async () => {}],
])('a safe value that %s once is sent again, and each try is recorded', async (_name, write) => {
  const lab = await openLab({ keys: SAFE })
  once(lab.rig, 'write', write)

  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect(lab.rig.ledger).toEqual(['shutter=closed', 'shutter=closed'])
  expect(safeRuns(lab)).toMatchObject([{ status: 'completed' }])
  expect(lab.outcomes(safeRuns(lab)[0])).toEqual(['failed', 'succeeded'])
})

test("the operator's own set of a parameter ends the tries, and lets a held run go on", async () => {
  const lab = await openLab({ keys: SAFE })
  const { write } = lab.rig.on
  lab.rig.on.write = async (name, target) => target !== 'closed' && write(name, target)
  await lab.api.stop()

  const run = await lab.approved('scan', sweep(1))
  await lab.aWhile()
  expect(lab.rig.ledger).not.toContain('z=1')

  await lab.call('rig.set', { shutter: 'open' })
  expect((await lab.settled(run)).status).toBe('completed')
  await lab.pass(60_000)
  expect(lab.rig.ledger.slice(-2)).toEqual(['shutter=open', 'z=1'])
  expect(lab.engine.guard.warning).toBe('')
})

test('a value with no readback is sent once', async () => {
  const lab = await openLab({ rig: makeRig({ noReadback: true }), keys: SAFE })
  expect(await lab.api.stop()).toEqual({ problems: [] })
  await lab.aWhile()
  expect(lab.rig.ledger).toEqual(['shutter=closed'])
})

test('neither a hung stop nor a hung value holds up the next, and a move is not sent again', async () => {
  const lab = await openLab({ keys: { safeState: { 'rig.z': 5, 'rig.shutter': 'closed' } } })
  const arrival = Promise.withResolvers()
  once(lab.rig, 'stop', never)
  once(lab.rig, 'write', () => arrival.promise)

  const stopping = lab.api.stop()
  await lab.sent('shutter=closed')
  const again = lab.api.stop()
  await lab.aWhile()
  expect(lab.rig).toMatchObject({ stops: 1, ledger: ['z=5', 'shutter=closed'] })

  lab.rig.values.z = 5
  arrival.resolve()
  await Promise.all([stopping, again])
  expect(lab.rig.ledger.filter((entry) => entry === 'z=5')).toHaveLength(1)
})

test('while one instrument hangs, the operator uses another, and a second Stop reaches it', async () => {
  const safeState = { 'rig.z': 5, 'ring.shutter': 'closed' }
  const lab = await beamline({ keys: { safeState } })
  const arrival = Promise.withResolvers()
  once(lab.rig, 'write', () => arrival.promise)

  void lab.api.stop()
  await lab.shutterIs('closed')
  expect((await lab.call('ring.set', { shutter: 'open' })).status).toBe('completed')
  void lab.api.stop()
  await lab.shutterIs('closed')

  expect(lab.rig.ledger).toEqual(['z=5'])
  arrival.resolve()
})

test('a shutter that opens after Stop, by a call that could not be halted, is closed again', async () => {
  const lab = await openLab({ rig: makeRig({ canStop: false }), keys: SAFE })
  const arrival = Promise.withResolvers()
  once(lab.rig, 'write', async (name, target) => {
    await arrival.promise
    lab.rig.values[name] = target
  })
  await lab.api.call({ tool: 'rig.set', input: { shutter: 'open' } })
  await lab.sent('shutter=open')
  await lab.api.stop()

  arrival.resolve()
  await expect.poll(() => lab.rig.ledger).toHaveLength(3)
  expect(lab.rig.values.shutter).toBe('closed')
})

test('an instrument that is offline is made safe when it is back, and holds no run meanwhile', async () => {
  const ring = makeRig()
  const { connect } = ring.driver
  const context = {}
  ring.driver.connect = (options, given) => {
    Object.assign(context, given)
    return connect(options, given)
  }
  const instruments = { rig: { driver: 'rig' }, ring: { driver: 'ring' } }
  const keys = { instruments, safeState: { 'ring.shutter': 'closed' } }
  const lab = await openLab({ keys, drivers: { ring: async () => ring.driver } })

  context.reportOffline('Unplugged.')
  expect((await lab.api.stop()).problems.join()).toContain('Unplugged.')
  expect((await lab.settled(await lab.approved('scan', sweep(1)))).status).toBe('completed')

  context.reportOnline()
  await expect.poll(() => ring.ledger).toEqual(['shutter=closed'])
})

test('a stage that needs homing is not sent to its safe position', async () => {
  const rig = makeRig()
  rig.quality.z = 'unreferenced'
  const lab = await openLab({ rig, keys: { safeState: { 'rig.z': 5, 'rig.shutter': 'closed' } } })

  expect((await lab.api.stop()).problems.join()).toContain('Home it first')
  expect(rig.ledger).toEqual(['shutter=closed'])
  rig.quality.z = 'good'
})

test('a read-only lab is sent nothing, even by an interlock that is found tripped', async () => {
  const lab = await beamline({ current: 0, keys: { readOnly: true } })
  await lab.aWhile()
  await lab.engine.close({ safeBecause: 'A signal.' })
  expect(lab.ring).toMatchObject({ ledger: [], stops: 0 })
})

test.each([
  ['gives its value late', (ring) => Object.assign(ring.values, { z: 0 })],
  ['starts to fail', (ring) => Object.assign(ring.on, { read: failingFor('z', ring) })],
])('an interlock whose sensor %s during a call on its line trips', async (_name, spoil) => {
  const lab = await beamline()
  once(lab.ring, 'expose', (operation) => {
    lab.ring.quality.z = 'stale'
    spoil(lab.ring)
    return untilAborted(operation)
  })
  await lab.api.call({ tool: 'ring.dose', input: { amount: 1 } })
  await lab.shutterIs('closed')
})

function failingFor(broken, { values }) {
  return async (name) => (name === broken ? Promise.reject(new Error('No sensor.')) : values[name])
}

test.each([
  [{ reason: 'Fiducial got SIGTERM.' }, 'The safe state: Fiducial got SIGTERM.'],
  [{ reason: 7 }, 'The safe state: Stop was pressed.'],
])('a Stop with %o is recorded with its cause', async (input, reason) => {
  const lab = await openLab({ keys: SAFE })
  await lab.api.stop(input)
  await expect.poll(() => lab.store.calls.first('true')?.reason).toBe(reason)
})
