import { expect, test } from 'vitest'
import { here, labWith } from './labs.ts'

const module = here('soft_devices.py')

test("offers a module's devices and their parts, and sends only what they accept", async (context) => {
  const interlocks = [{ parameter: 'bl.current', within: [100, 500] }]
  const lab = await labWith(
    context,
    { module },
    { interlocks, limits: { 'bl.slits_left': [-0.2, 5] } },
  )

  expect(lab.instrument().simulated).toBe(false)
  expect(lab.names('parameters').sort()).toEqual([
    ...[
      'broken',
      'coasting',
      'current',
      'deaf',
      'height',
      'hung',
      'jammed',
      'quick_count_time',
      'scaler_preset_time',
    ],
    ...['shutter', 'slits_centre', 'slits_gap', 'slits_left', 'slits_right', 'slow_count_time'],
    ...['stage_label', 'stage_x'],
  ])
  expect(lab.parameter('stage_x')).toMatchObject({ unit: 'mm', limits: [-50, 50] })
  expect(lab.parameter('height').limits).toBeNull()
  expect(lab.parameter('shutter').choices).toEqual(['closed', 'open'])
  expect(lab.parameter('current').writable).toBe(false)
  expect(lab.notes(/move|stage$|trigger|stop/)).toEqual([])

  expect((await lab.set({ stage_x: 51 })).status).toBe('refused')
  expect((await lab.set({ stage_x: 6.5 })).reason).toMatch(
    /cryostat is in the way. Nothing was sent/,
  )
  expect((await lab.set({ slits_gap: 1 })).reason).toMatch(/bl.slits_left.*-0.5/)
  expect(lab.notes(/move/)).toEqual([])

  const targets = { height: -1, shutter: 'closed', stage_label: '007' }
  expect((await lab.set(targets)).result).toEqual(targets)
  expect(await lab.set({ jammed: 1 })).toMatchObject({
    status: 'failed',
    reason: 'jammed failed: following error',
  })
  expect(lab.notes(/stop/)).toEqual(['jammed stop'])
})

test('Stop halts a move, and a pseudo axis never takes that move up again', async (context) => {
  const devices = ['slits', 'stage.x', 'stage_y', 'coasting.velocity']
  const lab = await labWith(context, { module, devices })
  expect(lab.names('parameters')).toEqual(expect.arrayContaining(['stage_x', 'coasting_velocity']))
  expect(lab.names('parameters')).not.toContain('coasting')

  const run = await lab.begin('bl.set', { slits_gap: 400 })
  await expect.poll(() => lab.notes(/right move/)).toHaveLength(1)
  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect((await lab.ending(run)).status).toBe('stopped')
  expect(lab.notes(/stage_x stop/)).toEqual(['sample_stage_x stop success=False'])

  const { slits_gap: gap } = await lab.read('slits_gap')
  expect(gap).toBeLessThan(400)
  expect((await lab.set({ slits_centre: -0.5 })).status).toBe('succeeded')
  expect((await lab.read('slits_gap')).slits_gap).toBeCloseTo(gap)
})

test('Stop reaches each device whatever the others do, and claims no more than it knows', async (context) => {
  const devices = ['hung', 'broken', 'height', 'shutter', 'deaf']
  const parameters = { deaf: { readOnly: true } }
  const lab = await labWith(
    context,
    { module, devices, parameters },
    { safeState: { 'bl.shutter': 'closed' } },
  )

  const { problems } = await lab.api.stop()
  expect(problems.join()).toMatch(/hung did not answer\. broken: OSError: the controller is off/)
  expect(lab.notes(/stop/)).toEqual(['sample_stage_y stop success=False'])
  expect(await lab.read('shutter')).toEqual({ shutter: 'closed' })
})

test.for([
  ['coasting', "coasting can't be halted, and is still moving"],
  ['deaf', 'deaf was told to stop, but is still moving'],
])('%s is not reported as stopped while it moves', async ([name, words], context) => {
  const lab = await labWith(context, { module, devices: [name] })

  const run = await lab.begin('bl.set', { [name]: 1000 })
  await expect.poll(() => lab.notes(/move/)).toHaveLength(1)
  expect((await lab.api.stop()).problems.join()).toContain(words)
  expect(await lab.ending(run)).toMatchObject({
    status: 'in-doubt',
    reason: expect.stringContaining(words),
  })
})
