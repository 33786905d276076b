import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { here, labWith } from './labs.ts'

test("ophyd-async's simulators scan, count, take pictures and stop", async (context) => {
  const tuning = ['stage.x.velocity', 'stage.x.acceleration_time', 'pdet.channel[2].mode']
  const devices = [
    'stage',
    'pdet',
    'bdet',
    'mocked',
    'focus',
    'sample',
    'lamp',
    'repeats',
    ...tuning,
  ]
  const lab = await labWith(context, {
    module: here('async_devices.py'),
    devices,
    detectors: { bdet: { fields: ['sum'] } },
    imager: { detector: 'bdet', pixelSize: '2 um' },
  })
  expect(lab.instrument().simulated).toBe(true)
  expect(lab.parameter('focus').unit).toBe('um')
  expect(lab.parameter('pdet_channel_2_mode').choices).toEqual(['Low Energy', 'High Energy'])

  const targets = {
    mocked: 3,
    focus: 2,
    sample: 'Fe₂O₃',
    lamp: 'on',
    pdet_channel_2_mode: 'High Energy',
  }
  expect((await lab.set(targets)).result).toEqual(targets)
  expect((await lab.set({ repeats: 2.6 })).result).toEqual({ repeats: 3 })
  await lab.set({ stage_x_velocity: 100, stage_x_acceleration_time: 0.01 })

  // The detectors follow the stage only while that is staged too.
  const axes = [{ parameter: 'bl.stage_x', from: 1, to: 3, points: 3 }]
  const measure = ['bl.pdet', 'bl.pdet_channel_2_value', 'bl.bdet', 'bl.bdet_sum']
  const run = await lab.run('scan', { axes, measure, countTime: 0.05 })
  const pattern = (channel, offset) =>
    [1, 2, 3].map((x) => Math.floor(125 * (Math.sin(x) ** channel + Math.cos(offset) + 2)))

  expect(run.error).toBeNull()
  expect(lab.counted(run, 'pdet')).toEqual(pattern(1, 10))
  expect(lab.counted(run, 'pdet_channel_2_value')).toEqual(pattern(2, 100))
  expect(new Set(lab.counted(run, 'bdet')).size).toBe(3)
  expect(lab.counted(run, 'bdet')).toEqual(lab.counted(run, 'bdet_sum'))
  expect(readdirSync(lab.folder).filter((name) => name.endsWith('.h5'))).toHaveLength(1)

  const { frames } = await lab.attempt('bl.acquire_image')
  expect(lab.store.frames.get(frames[0])).toMatchObject({
    width: 320,
    height: 240,
    geometry: { perColumn: { x: 2 } },
  })

  const move = await lab.begin('bl.set', { stage_y: 100 })
  await expect.poll(() => lab.notes(/y at/).length).toBeGreaterThan(2)
  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect((await lab.ending(move)).status).toBe('stopped')
  expect(lab.notes(/mocked/)).toEqual(['mocked stop'])
  const { stage_y: halted } = await lab.read('stage_y')

  const count = await lab.begin('bl.count', { detectors: ['bdet'], countTime: 100 })
  await expect
    .poll(() => readdirSync(lab.folder).filter((name) => name.endsWith('.h5')))
    .toHaveLength(3)
  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect((await lab.ending(count)).status).toBe('stopped')
  expect((await lab.count(['bdet'], { countTime: 0.01 })).status).toBe('succeeded')
  expect(await lab.read('stage_y')).toEqual({ stage_y: halted })
})
