import { join } from 'node:path'
import { expect, test } from 'vitest'
import { checkout, needsPosix, startProgram, writeFiles } from '../../../support/child-process.ts'
import { bridgePython } from '../../../support/peers.ts'
import { here, labWith, witnessed } from './labs.ts'

const module = here('soft_devices.py')
const axes = [{ parameter: 'bl.height', from: 0, to: 0.2, points: 3 }]

test('a scan stages each detector once, triggers them together, and reads them staged', async (context) => {
  const lab = await labWith(context, { module, devices: ['height', 'quick', 'slow'] })
  const opening = lab.notes().length

  const measure = ['bl.quick', 'bl.quick_monitor', 'bl.slow']
  const run = await lab.run('scan', { axes, measure, countTime: 0.05 })
  await expect.poll(() => lab.notes(/unstage/)).toHaveLength(2)

  // The hinted field, at the scan's count time and not at that of staging.
  expect(lab.counted(run, 'quick')).toEqual([50, 50, 50])
  expect(lab.counted(run, 'quick_monitor')).toEqual([1, 2, 3])

  const notes = lab.notes().slice(opening)
  const point = ['trigger', 'read while staged: yes']
  expect(notes.filter((each) => each.startsWith('quick'))).toEqual(
    ['stage', ...point, 'describe', ...point, ...point, 'unstage'].map((each) => `quick ${each}`),
  )
  expect(notes.indexOf('slow stage')).toBeLessThan(notes.indexOf('quick trigger'))
  expect(await lab.read('quick_count_time')).toEqual({ quick_count_time: 0.01 })

  const long = await lab.approved('scan', { axes: [{ ...axes[0], points: 1000 }], measure })
  await expect.poll(() => lab.notes(/ stage$/)).toHaveLength(4)
  await lab.api.pause({ run: long.id })
  await expect.poll(() => lab.notes(/unstage/)).toHaveLength(4)
})

test('a detector is unstaged after a failure, after Stop, and on closing', async (context) => {
  const lab = await labWith(context, { module, devices: ['quick', 'quick.fault', 'scaler'] })
  const staging = () => lab.notes(/stage$/).length
  const triggers = () => lab.notes(/trigger|count 1/).length

  await lab.set({ quick_fault: 'on' })
  expect((await lab.count(['quick'])).reason).toBe('quick failed: the high voltage has tripped')
  expect(lab.notes(/stage$/)).toEqual(['quick stage', 'quick unstage'])
  await lab.set({ quick_fault: 'off' })

  const run = await lab.begin('bl.count', { detectors: ['quick', 'scaler'], countTime: 100 })
  await expect.poll(triggers).toBe(3)
  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect((await lab.ending(run)).status).toBe('stopped')
  expect(lab.notes(/scaler/)).toEqual(['scaler count 1', 'scaler count 0'])
  await expect.poll(staging).toBe(4)

  await lab.begin('bl.count', { detectors: ['quick', 'scaler'], countTime: 100 })
  await expect.poll(triggers).toBe(5)
  await lab.engine.close()
  expect(lab.notes(/stage$/).slice(4)).toEqual(['quick stage', 'quick unstage'])
})

test('a detector is unstaged when the engine is killed', async (context) => {
  needsPosix(context)
  const { folder, notes } = witnessed()
  const bl = { driver: 'ophyd', module, devices: ['quick'] }
  writeFiles(folder, {
    'lab.yaml': JSON.stringify({ python: bridgePython(context), instruments: { bl } }),
  })

  const args = [
    'call',
    'bl.count',
    '--lab',
    'lab.yaml',
    '--db',
    'lab.db',
    '--input',
    '{ countTime: 100 }',
  ]
  const engine = startProgram(process.execPath, [join(checkout, 'bin', 'cli.js'), ...args], {
    cwd: folder,
  })
  await expect.poll(() => notes(/trigger/)).toHaveLength(1)
  engine.child.kill('SIGKILL')
  await expect.poll(() => notes(/stage$/)).toEqual(['quick stage', 'quick unstage'])
})

test('arrays are spectra and images, also from the files that a detector writes', async (context) => {
  const detectors = { spectrometer_wavelength: { axis: { offset: 1, slope: 2 } } }
  const scope = {
    driver: 'camera-on-stage',
    camera: 'bl',
    x: 'bl.stage_x',
    y: 'bl.height',
    pixelSize: '1 um',
  }
  const lab = await labWith(
    context,
    { module, detectors, imager: { detector: 'tiff' } },
    { instruments: { scope } },
  )

  const { result } = await lab.count(['spectrometer', 'spectrometer_wavelength'])
  const spectrum = (name) => lab.store.spectra.load(result.spectrumIds[name])
  expect(result.spectrometer).toBe(8)
  expect(spectrum('spectrometer')).toMatchObject({
    values: Int32Array.of(1, 5, 2),
    axis: { name: 'wavelength', values: Float64Array.of(400, 500, 600) },
  })
  expect(spectrum('spectrometer_wavelength').axis.values).toEqual(Float64Array.of(1, 3, 5))

  // The HDF5 file is locked until its writer is unstaged.
  const run = await lab.run('scan', { axes, measure: ['bl.tiff', 'bl.hdf'] })
  for (const name of ['tiff', 'hdf']) expect(lab.counted(run, name)).toEqual([24, 48, 72])

  expect((await lab.count(['elsewhere'])).reason).toMatch(
    /unmounted.*no such file on this computer/,
  )
  expect((await lab.count(['foreign'])).reason).toContain('the format XSP3 is not known')

  const { frames } = await lab.attempt('scope.acquire_image', { x: 0.5, y: 0 })
  expect(lab.store.frames.get(frames[0])).toMatchObject({
    width: 6,
    height: 4,
    geometry: { unit: 'mm' },
  })
  expect(await lab.read('stage_x')).toEqual({ stage_x: 0.5 })
})
