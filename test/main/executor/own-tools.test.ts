import { expect, test } from 'vitest'
import { z } from 'zod'
import { openLab } from '../../support/open-lab.ts'
import { makeRig } from '../../support/rig.ts'

const KEYS = { limits: { 'rig.z': [-5, 5] }, approval: { '*': 'allow' } }
const calling = (name, input = {}) => ({ calls: [{ name: `rig_${name}`, arguments: input }] })

/** A rig whose own tools move z, or take a picture, and announce neither. */
function rigWithTools() {
  const rig = makeRig()
  const { connect } = rig.driver

  rig.driver.connect = async (...args) => {
    const instrument = await connect(...args)
    const input = z.object({ to: z.number().optional() })
    const move = async ({ to }) => Object.assign(rig.values, { z: to }).z
    const field = { x: 0, y: 0, width: 2, height: 2, step: 1 }
    const look = async (_input, { keep }) => keep(await instrument.imager.acquire(field))

    const runs = { jog: move, home: move, fly_scan: move, look }
    const tools = Object.entries(runs).map(([name, run]) => ({ name, description: '', input, run }))
    return { ...instrument, tools }
  }
  return rig
}

test('an own tool that leaves an axis past its limits fails, and stops the run', async () => {
  const replies = [calling('jog', { to: 9 }), calling('jog', { to: 20 })]
  const keys = { ...KEYS, safeState: { 'rig.shutter': 'closed' } }
  const lab = await openLab({ rig: rigWithTools(), keys, replies })
  const run = await lab.settled(await lab.chat())

  expect(run.status).toBe('stopped')
  expect(lab.calls(run)).toMatchObject([
    { status: 'failed', reason: 'It left rig.z at 9 um, outside the limits -5 to 5 um.' },
  ])
  await lab.sent('shutter=closed')
})

test('an axis that is outside its limits may come nearer, and homing may leave them', async () => {
  const lab = await openLab({ rig: rigWithTools(), keys: KEYS })
  const statusOf = async (tool, to) => (await lab.call(tool, { to })).status

  expect(await statusOf('rig.home', -20)).toBe('completed')
  expect(await statusOf('rig.jog', -10)).toBe('completed')
  expect(await statusOf('rig.jog', -11)).toBe('failed')
})

test.each(['fly_scan', 'look'])('the own tool %s spends the budget', async (name) => {
  const replies = [calling(name, { to: 1 }), calling('jog', { to: 2 }), { text: 'Spent' }]
  const keys = { ...KEYS, budget: { acquisitions: 1 } }
  const lab = await openLab({ rig: rigWithTools(), keys, replies })

  expect(lab.outcomes(await lab.settled(await lab.chat()))).toEqual(['succeeded', 'refused'])
})
