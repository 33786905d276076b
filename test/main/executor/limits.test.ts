import { describe, expect, test } from 'vitest'
import { moves, openLab, resultsIn } from '../../support/open-lab.ts'
import { makeRig } from '../../support/rig.ts'

test('refuses a move outside the limits and sends nothing', async () => {
  const lab = await openLab()
  const run = await lab.call('rig.set', { z: 72 })

  expect(run.error).toBe('rig.z: 72 um is outside the limits -50 to 50 um. Nothing was sent.')
  expect(lab.outcomes(run)).toEqual(['refused'])
  expect(lab.rig.ledger).toEqual([])
})

test('sends no part of a set when a later part is out of limits', async () => {
  const lab = await openLab()
  await lab.call('rig.set', { x: 1, z: 72 })
  expect(lab.rig.ledger).toEqual([])
})

test('allows the limit itself, and shows in full a value that is only just past it', async () => {
  const lab = await openLab()
  expect((await lab.call('rig.set', { z: 50 })).status).toBe('completed')
  expect((await lab.call('rig.set', { z: 50.0000001 })).error).toContain('50.0000001 um')
})

describe.each([
  ['NaN', { z: Number.NaN }, '{"z": NaN}'],
  ['infinite', { z: Number.POSITIVE_INFINITY }, '{"z": 1e999}'],
  ['"1,5"', { z: '1,5' }],
  ['a number as text', { z: '1' }],
  ['null', { z: null }],
  ['missing', {}],
  ['in another unit', { z: '3 mm' }],
  ['given with a unit beside it', { z: 3, unit: 'mm' }],
  ['for a read-only parameter', { signal: 1 }],
  ['not one of the choices', { shutter: 'ajar' }],
])('a target that is %s', (_name, input, asText = input) => {
  test('is refused from the operator', async () => {
    const lab = await openLab()
    await expect(lab.call('rig.set', input)).rejects.toMatchObject({ code: 'BAD_REQUEST' })
    expect(lab.store.runs.where('true')).toEqual([])
    expect(lab.rig.ledger).toEqual([])
  })

  test('is refused from a model', async () => {
    const keys = { approval: { '*': 'allow' } }
    const lab = await openLab({ keys, replies: [moves(asText), { text: 'Sorry' }] })
    await lab.settled(await lab.chat())

    expect(resultsIn(lab.model.requests[1])[0]).toMatch(/^refused: .*Nothing was sent/)
    expect(lab.rig.ledger).toEqual([])
  })
})

test("the lab file narrows a driver's limits and can't widen them", async () => {
  const lab = await openLab({ keys: { limits: { 'rig.z': [-20, 500] } } })
  expect((await lab.call('rig.set', { z: -21 })).error).toContain('limits -20 to 50 um')
  expect((await lab.call('rig.set', { z: 51 })).error).toContain('limits -20 to 50 um')
})

test('a stage that is outside its limits may move back inside, and nowhere else', async () => {
  const lab = await openLab({ keys: { limits: { 'rig.z': [-5, 5] } } })
  lab.rig.values.z = 30

  expect((await lab.call('rig.set', { z: 20 })).status).toBe('failed')
  expect((await lab.call('rig.set', { z: 4 })).result).toEqual({ z: 4 })
  expect(lab.rig.ledger).toEqual(['z=4'])
})

test('a relative move is made absolute, and checked as such', async () => {
  const lab = await openLab()
  lab.rig.values.z = 40

  expect((await lab.call('rig.set', { z: { by: 11 } })).error).toContain('51 um is outside')
  const run = await lab.call('rig.set', { z: { by: -1.5 } })
  expect(lab.calls(run)[0]).toMatchObject({ asked: { z: { by: -1.5 } }, sent: { z: 38.5 } })
})

test('two quick relative moves add up', async () => {
  const lab = await openLab()
  await Promise.all([1, 2].map((by) => lab.call('rig.set', { z: { by } })))
  expect(lab.rig.ledger).toEqual(['z=1', 'z=3'])
})

test('refuses a field whose centre is within the limits but whose edge is not', async () => {
  const lab = await openLab()
  const run = await lab.call('rig.acquire_image', { x: 48, y: 0, width: 10, height: 10, step: 1 })

  expect(run.error).toContain("rig.x: the field's edge at 53 um is outside the limits")
  expect(lab.rig.ledger).toEqual([])
})

test('refuses a field with more pixels than a frame may hold', async () => {
  const lab = await openLab()
  const run = await lab.call('rig.acquire_image', { width: 10, step: 1e-6 })
  expect(run.error).toContain('more than the limit')
  expect(lab.rig.ledger).toEqual([])
})

test('takes a backlash leg downward only, and refuses one that would leave the limits', async () => {
  const lab = await openLab({ rig: makeRig({ overshoot: 2 }) })
  await lab.call('rig.set', { z: 10 })
  await lab.call('rig.set', { z: 5 })
  const run = await lab.call('rig.set', { z: -49 })

  expect(run.error).toContain('the backlash overshoot to -51 um is outside')
  expect(lab.rig.ledger).toEqual(['z=10', 'z=3', 'z=5'])
})

test("holds a tool's argument to its limits", async () => {
  const lab = await openLab({ keys: { limits: { 'rig.dose.amount': [0, 1] } } })
  expect((await lab.call('rig.dose', { amount: 2 })).error).toContain('outside the limits 0 to 1')
  await lab.call('rig.dose', { amount: 1 })
  expect(lab.rig.ledger).toEqual(['dose 1'])
})

test('a stage that needs homing refuses moves and images', async () => {
  const lab = await openLab()
  lab.rig.quality.x = 'unreferenced'

  expect((await lab.call('rig.set', { x: 1 })).error).toContain('Home it first')
  expect((await lab.call('rig.acquire_image', { x: 1 })).error).toContain('Home it first')
  expect((await lab.call('rig.read')).result.quality).toEqual({ x: 'unreferenced' })
  expect(lab.rig.ledger).toEqual([])
})

test.each([
  [{ limits: { 'rig.zz': [0, 1] } }, /line \d+.*Did you mean rig\.z\?/],
  [{ limits: { 'rig.dose.amout': [0, 1] } }, /Did you mean rig\.dose\.amount\?/],
  [{ limits: { 'rig.z': [60, 70] } }, /outside those of rig\.z/],
  [{ limits: { 'rig.z': [5, -5] } }, /line \d+/],
  [{ limits: { 'rig.shutter': [0, 1] } }, /is a choice/],
  [{ safeState: { 'rig.shutter': 'shut' } }, /"shut"/],
  [{ safeState: { 'rig.z': 99 } }, /outside the limits/],
  [{ approval: { 'rig.aquire_image': 'deny' } }, /Did you mean rig\.acquire_image\?/],
  [{ approval: { 'rgi.*': 'deny' } }, /matches no tool/],
])('a lab with %j does not load', async (keys, message) => {
  await expect(openLab({ keys })).rejects.toThrow(message)
})
