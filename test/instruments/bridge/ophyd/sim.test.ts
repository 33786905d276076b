import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { labWith } from './labs.ts'

const EXAMPLE = new URL('../../../../resources/labs/ophyd/', import.meta.url)
const example = (name) => parse(readFileSync(new URL(name, EXAMPLE), 'utf8'))

test('ophyd.sim opens whole, and every one of its devices works', async (context) => {
  const lab = await labWith(context, { module: 'ophyd.sim' })
  expect(lab.engine.description.simulated).toBe(true)

  const axes = [{ parameter: 'bl.motor', from: -2, to: 2, points: 5 }]
  const run = await lab.run('scan', { axes, measure: 'bl.det' })
  const gaussian = [-2, -1, 0, 1, 2].map((x) => expect.closeTo(Math.exp(-(x ** 2) / 2), 9))
  expect(lab.counted(run, 'det')).toEqual(gaussian)

  const all = await lab.count(undefined, { countTime: 0.01 })
  expect(all).toMatchObject({ status: 'succeeded', result: { det1: 5, det_with_conf_b: 2 } })
  expect(all.result.ab_det).toBe(all.result.ab_det_a)
  expect(all.result.ab_det).not.toBe(all.result.ab_det_b)
  expect(await lab.read('det_with_count_time_count_time')).toEqual({
    det_with_count_time_count_time: 0.01,
  })

  // As an array, as nested lists, and in a file.
  for (const name of ['direct_img', 'direct_img_list', 'img']) {
    expect(all.result[name]).toBe(100)
    expect(lab.store.frames.get(all.result.frameIds[name])).toMatchObject({ width: 10, height: 10 })
  }

  const targets = { motor_no_pos: 1, motor_no_hints1: 2, sig: 0.5, signal: 3, bool_sig: 'on' }
  expect((await lab.set(targets)).result).toEqual(targets)
  await lab.set({ pseudo3x3_pseudo2: 4 })
  expect(await lab.read('pseudo3x3_real2')).toEqual({ pseudo3x3_real2: -4 })
  expect((await lab.set({ pseudo3x3_pseudo2: 11 })).status).toBe('refused')

  // Its readback is up to 1 mm from its setpoint.
  expect((await lab.set({ jittery_motor1: 5 })).reason).toContain('was sent to 5 mm, but reads 5.')
  expect(await lab.api.stop()).toEqual({ problems: [] })
})

test('the example lab scans, takes a spectrum, focuses and surveys', async (context) => {
  const { instruments, ...keys } = example('lab.yaml')
  const module = fileURLToPath(new URL(instruments.bl.module, EXAMPLE))
  const lab = await labWith(context, { ...instruments.bl, module }, keys)
  expect(lab.engine.description.simulated).toBe(true)

  const curve = lab.counted(
    await lab.run('scan', { ...example('scan.yaml'), countTime: 0.01 }),
    'diode',
  )
  expect(-0.2 + 0.02 * curve.indexOf(Math.max(...curve))).toBeCloseTo(0.12, 1)

  const { result } = await lab.count(['mca'], { countTime: 0.1 })
  const { axis, values } = lab.store.spectra.load(result.spectrumIds.mca)
  expect(axis).toMatchObject({ name: 'energy', unit: 'keV' })
  expect(axis.values[values.indexOf(Math.max(...values))]).toBeCloseTo(6.4, 0.8)

  const focus = await lab.run('autofocus', {
    imager: 'bl',
    parameter: 'bl.stage_z',
    range: [-30, 30],
  })
  expect(focus.result.outcome).toBe('focused')
  expect(Math.abs(focus.result.value - 8)).toBeLessThan(2)

  const survey = await lab.run('survey', { imager: 'bl', sites: [{ x: 100, y: -50 }] })
  const frame = lab.store.frames.get(lab.calls(survey).flatMap(({ frames }) => frames)[0])
  expect(frame).toMatchObject({
    width: 320,
    dtype: 'uint16',
    geometry: { unit: 'um', perColumn: { x: 2 } },
  })
  expect(await lab.read('stage_x', 'stage_y')).toEqual({ stage_x: 100, stage_y: -50 })

  await lab.api.stop()
  expect(await lab.read('shutter')).toEqual({ shutter: 'closed' })
})
