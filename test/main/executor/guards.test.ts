import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { moves, openLab, sweep } from '../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'

test('a step that is too large is refused, by a set or by an image', async () => {
  const lab = await openLab({ keys: { maxStep: { 'rig.x': 5 } } })
  const errors = [
    (await lab.call('rig.set', { x: 5 })).error,
    (await lab.call('rig.set', { x: -1 })).error,
    (await lab.call('rig.acquire_image', { x: 11 })).error,
  ]

  const refusal = 'rig.x: a step of 6 um is more than 5 um at once. Nothing was sent.'
  expect(errors).toEqual([null, refusal, refusal])
  expect(lab.rig.ledger).toEqual(['x=5'])
})

test('the safe state may make a step of any size', async () => {
  const lab = await openLab({ keys: { maxStep: { 'rig.z': 1 }, safeState: { 'rig.z': 40 } } })
  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect(lab.rig.ledger).toEqual(['z=40'])
})

test('a run is held to its acquisitions, across a restart, until the budget is raised', async () => {
  const first = await openLab({ keys: { budget: { acquisitions: 2 } } })
  const run = await first.settled(await first.approved('scan', sweep(4, { imager: 'rig' })))
  expect(run.error).toContain('spent its budget of 2 acquisitions')

  const lab = await first.reopen({ keys: { budget: { acquisitions: 3 } } })
  expect((await lab.resume(run)).error).toContain('budget of 3')
  expect(lab.store.frames.where('true')).toHaveLength(3)
  expect((await lab.call('rig.acquire_image')).status).toBe('completed')
})

test("a model's workflows spend the budget of its run", async () => {
  const scan = { calls: [{ name: 'scan', arguments: sweep(2, { imager: 'rig' }) }] }
  const keys = { budget: { acquisitions: 3 }, approval: { '*': 'allow' } }
  const lab = await openLab({ keys, replies: [scan, scan, { text: 'Spent' }] })

  await lab.settled(await lab.chat())
  expect(lab.store.frames.where('true')).toHaveLength(3)
})

test('an exposure that would overspend is not taken', async () => {
  const instruments = { scope: { driver: 'simulated-microscope', travelMs: 0 } }
  const lab = await openLab({ keys: { instruments, budget: { exposure: '25ms' } } })
  const axes = [{ parameter: 'scope.z', from: 0, to: 1, points: 5 }]
  const field = { width: 2, step: 0.1 }

  const run = await lab.settled(await lab.approved('scan', { axes, imager: 'scope', field }))
  expect(run.error).toContain('has spent 0.02 s of its 0.025 s of exposure')
})

test("where an imager doesn't tell its exposure, the time that it takes is counted", async () => {
  const lab = await openLab({ keys: { budget: { exposure: '50ms' } } })
  lab.rig.on.expose = () => sleep(60)
  await lab.settled(await lab.approved('scan', sweep(3, { imager: 'rig' })))
  expect(lab.store.frames.where('true')).toHaveLength(1)
})

test('a read-only lab reads, and sends nothing for anybody, not even for Stop', async () => {
  const keys = { readOnly: true, safeState: { 'rig.shutter': 'closed' } }
  const lab = await openLab({ keys, replies: [moves({ z: 1 }), { text: 'I see' }] })

  expect((await lab.call('rig.read')).status).toBe('completed')
  expect((await lab.call('rig.set', { z: 1 })).error).toContain('read-only')
  expect(lab.outcomes(await lab.settled(await lab.chat()))).toEqual(['refused'])
  await expect(lab.api.start({ workflow: 'scan', input: sweep(2) })).rejects.toThrow('read-only')
  expect((await lab.api.stop()).problems).toEqual([expect.stringContaining('read-only')])
  expect(lab.rig).toMatchObject({ ledger: [], stops: 0 })
})

test("Stop sets another instrument's parameter for one that can't be halted", async () => {
  const far = makeRig({ canStop: false })
  const stopBy = { parameter: 'rig.shutter', value: 'closed' }
  const connect = async (...args) => ({ ...(await far.driver.connect(...args)), stopBy })
  const lab = await openLab({
    keys: { instruments: { rig: { driver: 'rig' }, far: { driver: 'far' } } },
    drivers: { far: async () => ({ options: z.object({}), connect }) },
  })

  once(far, 'expose', untilAborted)
  const run = await lab.api.call({ tool: 'far.acquire_image' })
  await expect.poll(() => far.ledger).toHaveLength(1)

  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect(lab.rig.ledger).toEqual(['shutter=closed'])
  expect(lab.outcomes(run)).toEqual(['in-doubt'])
})

test("a call's own exposure is not charged at the parameter's shorter one", async () => {
  const rig = makeRig()
  const { connect } = rig.driver
  rig.driver.connect = async (...args) => {
    const { parameters, imager, ...rest } = await connect(...args)
    const exposure = { ...parameters.signal, unit: 'ms' }
    const settings = { exposure: z.number().optional() }
    return { ...rest, parameters: { ...parameters, exposure }, imager: { ...imager, settings } }
  }
  rig.on.expose = () => sleep(50)

  const image = { name: 'rig_acquire_image', arguments: { exposure: 50 } }
  const keys = { budget: { exposure: '20ms' }, approval: { 'rig.*': 'allow' } }
  const lab = await openLab({ rig, keys, replies: [{ calls: [image, image] }, { text: 'Done' }] })
  expect(lab.outcomes(await lab.settled(await lab.chat()))).toEqual(['succeeded', 'refused'])
})
