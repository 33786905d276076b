import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { parseLab } from '../../../main/lab/file/read-lab.ts'
import { openLab, resultsIn, sweep } from '../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'

/** The rig, after somebody has changed how its parameters are described. */
function altered(change) {
  const rig = makeRig()
  async function connect(...args) {
    const instrument = await rig.driver.connect(...args)
    change(instrument.parameters)
    return instrument
  }
  return { drivers: { rig: async () => ({ ...rig.driver, connect }) } }
}

test('a saved position outlasts the experiment, and saving moves nothing', async () => {
  const lab = await openLab()
  Object.assign(lab.rig.values, { x: 3, y: -4, z: 5 })
  await lab.call('position.save', { name: ' Grain 1 ' })
  await lab.call('position.save', { name: 'Dark', values: { 'rig.shutter': 'closed' } })

  const next = await lab.reopen({ database: join(dirname(lab.database), 'tuesday.db') })
  expect((await next.call('position.list', {})).result.positions).toMatchObject([
    { name: 'Grain 1', values: { 'rig.x': 3, 'rig.y': -4, 'rig.z': 5 }, problem: null },
    { name: 'Dark', values: { 'rig.shutter': 'closed' }, problem: null },
  ])
  expect(lab.rig.ledger).toEqual([])
})

test('a name is never overwritten unasked, in any letter case', async () => {
  const lab = await openLab()
  const save = (name, x, more) =>
    lab.call('position.save', { name, values: { 'rig.x': x }, ...more })
  await save('Edge', 1)
  await save('Pit', 2)

  expect((await save('edge', 9)).error).toContain('already a position "Edge"')
  expect((await lab.call('position.rename', { name: 'Pit', to: 'EDGE' })).status).toBe('failed')

  await save('edge', 7, { replace: true })
  await lab.call('position.rename', { name: 'edge', to: 'EDGE' })
  expect((await lab.call('position.delete', { name: 'pit' })).result.was[0].value).toBe(2)
  expect(await lab.api.positions()).toMatchObject([{ name: 'EDGE', values: { 'rig.x': 7 } }])
  expect((await lab.call('position.delete', { name: 'Pit' })).error).toContain('Pit')
})

test('what could never be gone to is not saved', async () => {
  const lab = await openLab()
  const refusal = async (input) => (await lab.call('position.save', { name: 'A', ...input })).error

  expect(await refusal({ values: { 'rig.x': 72 } })).toContain('outside the limits')
  expect(await refusal({ values: { 'rig.x': '3' } })).toContain('takes a number')
  expect(await refusal({ parameters: ['rig.signal'] })).toContain('read-only')
  lab.rig.quality.y = 'unreferenced'
  expect(await refusal({})).toContain('rig.y: its reading is unreferenced')
  expect(await lab.api.positions()).toEqual([])
})

test.each([
  ['a new length unit', (all) => (all.z.unit = 'mm'), 0.02, null],
  ['another kind of unit', (all) => (all.z.unit = 'V'), undefined, /saved in um, and is now in V/],
  ['a lost parameter', (all) => delete all.z, undefined, /no longer has rig.z/],
  ['narrower limits', (all) => (all.z.limits = [0, 10]), 20, /outside the limits/],
])('a position meets %s', async (_what, change, z, problem) => {
  const lab = await openLab()
  await lab.call('position.save', { name: 'A', values: { 'rig.x': 1, 'rig.z': 20 } })

  const [listed] = await (await lab.reopen(altered(change))).api.positions()
  expect(listed.values).toEqual({ 'rig.x': 1, 'rig.z': z })
  expect(listed.problem).toEqual(problem && expect.stringMatching(problem))
})

test('the operator can mark a place while a scan has the stage', async () => {
  const lab = await openLab()
  once(lab.rig, 'write', untilAborted, 2)
  await lab.approved('scan', sweep(3))
  await lab.sent('z=2')

  expect((await lab.call('position.save', { name: 'Here' })).result.values['rig.z']).toBe(1)
})

test('a model saves the place that was approved, though the stage has moved since', async () => {
  const calls = [
    { name: 'position_save', arguments: { name: 'Pit' } },
    { name: 'position_list', arguments: {} },
  ]
  const lab = await openLab({ replies: [{ calls }, { text: 'Saved.' }] })
  const run = await lab.chat()

  expect((await lab.question()).text).toBe('Save "Pit" as rig.x 0 um, rig.y 0 um, rig.z 0 um')
  lab.rig.values.x = 9
  await lab.answer('approve')
  await expect.poll(() => lab.store.runs.get(run.id).status).toBe('completed')
  expect(resultsIn(lab.model.requests.at(-1)).at(-1)).toMatch(/"rig.x": ?0/)
})

test('no instrument may be called position', async () => {
  const text = 'instruments: { position: { driver: simulated-microscope } }'
  await expect(parseLab(text, {})).rejects.toThrow('taken by position.save')
})
