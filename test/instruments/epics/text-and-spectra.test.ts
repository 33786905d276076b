import { expect, test } from 'vitest'
import { beamline, connect, labOn, softIoc } from './iocs.ts'

const text = (pv, more = {}) => ({ pv, text: true, ...more })

const TEXTS = ['a long name, "quoted"', '007', '1e3', 'true', ' Fe₂O₃ é ', '']

async function expectKept(lab, name, texts) {
  for (const value of texts) {
    expect(await lab.set({ [name]: value })).toMatchObject({
      reason: null,
      result: { [name]: value },
    })
    expect((await lab.read())[name]).toBe(value)
  }
}

async function counted(lab, input = {}) {
  const { result, reason } = await lab.attempt('bl.count', input)
  expect(reason).toBe(null)
  const [id] = Object.values(result.spectrumIds ?? {})
  return { result, ...(id && lab.store.spectra.load(id)) }
}

test('a string, a waveform of chars and a long string each keep a text exactly', async (context) => {
  const parameters = { name: text('NAME'), path: text('PATH'), long: text('LONG.VAL$') }
  const lab = await labOn(await softIoc(context), { parameters })
  expect(await lab.read()).toEqual({ name: '', path: '', long: '' })

  await expectKept(lab, 'name', ['x'.repeat(39), ...TEXTS])
  await expectKept(lab, 'path', ['x'.repeat(255), ...TEXTS])
  await expectKept(lab, 'long', ['x'.repeat(99), ...TEXTS])
})

test('a text that would be cut is refused, and one that is read is not cut', async (context) => {
  const parameters = {
    name: text('TEXT'),
    unit: text('VOLTS.EGU'),
    path: text('PATH'),
    long: text('LONG.VAL$'),
    short: text('LONG'),
  }
  const lab = await labOn(await softIoc(context), { parameters })

  for (const [name, value, most] of [
    ['name', 'é'.repeat(20), 39],
    ['unit', 'x'.repeat(16), 15],
    ['path', 'x'.repeat(256), 255],
    ['short', 'x'.repeat(40), 39],
  ]) {
    await expect(lab.set({ [name]: value })).rejects.toThrow(`at most ${most} bytes`)
  }
  expect((await lab.set({ name: 'a\0b' })).reason).toContain('NUL')

  const long = 'y'.repeat(80)
  await lab.set({ long })
  expect(await lab.read()).toEqual({ name: 'words', unit: 'V', path: '', long, short: long })
})

test('text: true on a number says so', async (context) => {
  const { reports } = await connect(await softIoc(context), { parameters: { p: text('VOLTS') } })
  expect(reports.offline).toBe('VOLTS holds numbers, so remove text: true.')
})

test('a waveform is a spectrum of as many values as it holds, along the axis that is given', async (context) => {
  const ioc = await softIoc(context)
  const keys = { trigger: 'WF:START', read: 'WF' }
  const detectors = {
    plain: keys,
    sloped: { ...keys, axis: { unit: 'keV', offset: 1, slope: 2 } },
    listed: { ...keys, axis: { name: 'wavelength', pv: 'WF:AXIS' } },
  }
  const lab = await labOn(ioc, { detectors })
  const count = (name) => counted(lab, { detectors: [name] })

  expect(await count('plain')).toMatchObject({
    result: { plain: 0.1 + 2 - 3 },
    unit: 'V',
    values: Float64Array.of(0.1, 2, -3),
    axis: undefined,
  })
  const axis = (name, unit, ...values) => ({ name, unit, values: Float64Array.from(values) })
  expect((await count('sloped')).axis).toEqual(axis('energy', 'keV', 1, 3, 5))
  expect((await count('listed')).axis).toEqual(axis('wavelength', 'nm', 400, 500, 700))

  const unplaced = { detectors: { wf: { ...keys, axis: { unit: 'keV' } } } }
  await expect(connect(ioc, unplaced)).rejects.toThrow('its axis needs a slope or a pv')
})

test("an mca record's spectrum has its calibration of the moment", async (context) => {
  const ioc = await beamline(context)
  const mca = { trigger: 'BL:mca1.ERST', countTime: 'BL:mca1.PRTM', read: 'BL:mca1' }
  const lab = await labOn(ioc, { detectors: { mca } })

  expect(await counted(lab, { countTime: 0.1 })).toMatchObject({
    result: { mca: 60 },
    unit: 'counts',
    values: Int32Array.of(0, 10, 20, 30),
    axis: { name: 'energy', unit: 'keV', values: Float64Array.of(1, 1.75, 3, 4.75) },
  })
  expect(await ioc.get('BL:mca1.PRTM')).toBe(0.1)

  for (const [field, value] of Object.entries({ CALO: 0, CALS: 1, CALQ: 0, NUSE: 2 })) {
    await ioc.put(`BL:mca1.${field}`, value)
  }
  expect(await counted(lab)).toMatchObject({ length: 2, axis: undefined })

  await ioc.put('BL:mca1.NUSE', 0)
  expect((await counted(lab)).result).toEqual({ mca: null, quality: { mca: 'empty' } })

  const counting = lab.attempt('bl.count', { countTime: 2 })
  await expect.poll(() => ioc.get('BL:mca1.ACQG')).toBe(1)
  await lab.api.stop()
  expect((await counting).status).toBe('stopped')
  expect(await ioc.get('BL:mca1.STOP')).toBe(1)
})

test('a table with a motor, a file name and a scaler is scanned', async (context) => {
  const parameters = {
    angle: { motor: 'BL:T:rot', wraps: 360 },
    file: text('BL:T:name'),
    path: text('BL:T:path'),
  }
  const scaler = 'BL:T:scaler'
  const counts = { trigger: `${scaler}.CNT`, countTime: `${scaler}.TP`, read: `${scaler}.S2` }
  const lab = await labOn(await beamline(context), { parameters, detectors: { counts } })
  await expectKept(lab, 'file', TEXTS)

  // caproto rejects an empty text for an array of chars.
  await expectKept(lab, 'path', ['x'.repeat(200), ...TEXTS.filter(Boolean)])

  const axes = [{ parameter: 'bl.angle', from: 0, to: 2, points: 2 }]
  const run = await lab.approved('scan', { axes, measure: 'bl.counts', countTime: 0.05 })
  expect((await lab.settled(run)).status).toBe('completed')
  expect(lab.store.measurements.where('true').map(({ values }) => values[0].value)).toEqual([
    50, 50,
  ])
})
