import { expect, test } from 'vitest'
import { z } from 'zod'
import { inColumns, spanOf, unpacked } from '../../../common/spectrum.ts'
import { drivers } from '../../../instruments/drivers.ts'
import { openLab, resultsIn, sweep } from '../../support/open-lab.ts'
import { makeRig } from '../../support/rig.ts'
import { readBack } from '../export/read-back.ts'

const keV = (...values) => ({ name: 'energy', unit: 'keV', values: Float64Array.from(values) })
const usual = (z) => ({ values: Float64Array.of(0.1, z, 1 / 3), axis: keV(5, 6, 7) })

/** The rig, and `det.mca`, whose count is what `give` makes of rig.z. */
async function labWith(give = (z) => ({ spectrum: usual(z) }), options = {}) {
  const rig = makeRig()
  const mca = {
    description: 'An analyser',
    unit: 'counts',
    trigger: async () => void rig.ledger.push('count'),
    read: async () => ({ value: 1, at: Date.now(), quality: 'good', ...give(rig.values.z) }),
  }
  const instrument = { description: 'A detector', parameters: {}, detectors: { mca } }
  const det = async () => ({ options: z.strictObject({}), connect: async () => instrument })
  const instruments = { rig: { driver: 'rig' }, det: { driver: 'det' } }
  return openLab({ rig, drivers: { det }, keys: { instruments }, ...options })
}

async function finished(lab, workflow, input) {
  const { id } = await lab.approved(workflow, input)
  while (['running', 'waiting'].includes(lab.store.runs.get(id).status)) await lab.pass(1000)
  expect(lab.store.runs.get(id).error).toBe(null)
  return { id, points: lab.store.measurements.where('run = ? ORDER BY id', id) }
}

const fetched = async (lab, id) => unpacked(await lab.api.spectrum({ id }))

test("a count gives a spectrum's sum and id, and its values come back bit for bit", async () => {
  const values = Float32Array.of(0.1, -0, 3)
  const lab = await labWith(() => ({ spectrum: { values, axis: keV(7, 6, 5) } }))

  const { result } = await lab.call('det.count', {})
  expect(result).toEqual({ mca: values[0] + 3, spectrumIds: { mca: 1 } })

  const axis = keV(7, 6, 5)
  expect(await fetched(lab, 1)).toMatchObject({ source: 'det.mca', unit: 'counts', values, axis })
  await expect(fetched(lab, 2)).rejects.toThrow('There is no spectrum 2.')
})

test.for([
  ['scan', sweep(3, {})],
  ['monitor', { interval: '1s', count: 3 }],
  ['adaptive-scan', { parameter: 'rig.z', range: [1, 3], budget: 12 }],
  ['optimize', { parameters: { 'rig.z': [1, 3] }, goal: 'max', budget: 5 }],
])('each point of %s has its own spectrum', async ([workflow, input]) => {
  const lab = await labWith()
  const { points } = await finished(lab, workflow, { ...input, measure: 'det.mca' })

  expect(points.length).toBeGreaterThan(2)
  for (const [index, { position, values }] of points.entries()) {
    const z = workflow === 'monitor' ? 0 : position[0].value
    expect(values[0]).toMatchObject({ value: 0.1 + z + 1 / 3, spectrum: index + 1 })
    expect(await fetched(lab, index + 1)).toMatchObject(usual(z))
  }
  expect(lab.store.sql('SELECT count(*) FROM spectrumAxes').pluck().get()).toBe(1)
})

test('a spectrum that was counted before a restart is not counted again', async () => {
  const lab = await labWith()
  const measure = ['det.mca', { tool: 'rig.read', path: 'signal' }]
  const stuck = Promise.withResolvers()
  const run = await lab.api.start({ workflow: 'scan', input: sweep(2, { measure }) })

  lab.rig.on.read = async (name) => {
    if (lab.rig.ledger.length === 4) await stuck.promise
    return lab.rig.values[name]
  }
  await lab.answer('approve')
  await expect.poll(() => lab.calls(run).filter(({ result }) => result?.mca).length).toBe(2)
  const stopping = lab.api.stop()
  stuck.resolve()
  await stopping
  expect(lab.store.measurements.where('true')).toHaveLength(1)

  const again = await lab.reopen()
  expect((await again.resume(run)).status).toBe('completed')
  expect(lab.rig.ledger).toEqual(['z=1', 'count', 'z=2', 'count'])

  const [, { values }] = again.store.measurements.where('true ORDER BY id')
  expect(await fetched(again, values[0].spectrum)).toMatchObject(usual(2))
  expect((await again.call('det.count', {})).result.spectrumIds).toEqual({ mca: 3 })
})

test("a scan's card says what its spectra will take of the disk", async () => {
  const lab = await labWith(() => ({ spectrum: { values: new Uint32Array(5000) } }))
  await lab.call('det.count', {})

  const axes = [{ parameter: 'rig.z', from: 0, to: 1, points: 100 }]
  await lab.api.start({ workflow: 'scan', input: { axes, measure: 'det.mca' } })
  expect((await lab.question()).body.lines.join()).toMatch(/Disk: about 2 MB.* by the last count/)
})

test('a driver that fills one array again and again, or gives a list, loses nothing', async () => {
  const list = [0, 0]
  const lab = await labWith((z) => ({ spectrum: { values: list.fill(z + 0.5) } }))
  await finished(lab, 'scan', sweep(2, { measure: 'det.mca' }))

  expect((await fetched(lab, 1)).values).toEqual(Float64Array.of(1.5, 1.5))
})

test.for([
  [{ values: new Uint8Array(3), axis: keV(1, 2) }, 'has 3 values, and its axis 2'],
  [{ values: new Uint8Array(2), axis: keV(1, Number.NaN) }, 'axis has a value that is not'],
  [{ values: new Uint8Array(2 ** 20 + 1) }, 'The limit is 1048576'],
])('a spectrum that makes no sense fails its count: %#', async ([spectrum, reason]) => {
  const lab = await labWith(() => ({ spectrum }))
  expect((await lab.call('det.count', {})).error).toContain(reason)
})

test('a model is told the sum, and can ask for as much of the spectrum as it needs', async () => {
  const values = Uint32Array.from({ length: 4096 }, (_, channel) => channel)
  const part = { spectrum: 1, from: 10, to: 14, bins: 3 }
  const replies = [
    { calls: [{ name: 'det_count', arguments: {} }] },
    { calls: [{ name: 'spectrum_inspect', arguments: part }] },
    { text: 'Done' },
  ]
  const lab = await labWith(() => ({ spectrum: { values } }), { replies })
  const chat = await lab.chat()
  await lab.answer('approve')
  await expect.poll(() => lab.store.runs.get(chat.id).status).toBe('completed')

  const [counted, inspected] = resultsIn(lab.model.requests.at(-1))
  expect(counted.length).toBeLessThan(200)
  expect(inspected).toContain('"values":[21,25,14]')
  expect(lab.calls(chat)[1].result).toMatchObject({
    sum: 60,
    peak: { at: 14, value: 14 },
    axis: { name: 'channel', values: [10.5, 12.5, 14] },
  })

  const beyond = await lab.call('spectrum.inspect', { spectrum: 1, from: 5000 })
  expect(beyond.error).toContain('Its axis runs from 0 to 4095.')
})

test("a detector's image is a frame of its point", async () => {
  const shape = { width: 2, height: 1, geometry: null, dtype: 'uint16' }
  const lab = await labWith((z) => ({
    value: 2 * z,
    frame: { ...shape, channels: [{ name: 'image', pixels: Uint16Array.of(z, z) }] },
  }))
  const { points } = await finished(lab, 'scan', sweep(2, { measure: 'det.mca' }))

  const { frame, values } = points[1]
  expect(values[0].value).toBe(4)
  expect([...(await lab.store.frames.load(frame)).channels[0].pixels]).toEqual([2, 2])
  expect(lab.store.frames.get(frame)).toMatchObject({
    source: 'det.mca',
    parameters: { 'rig.z': 2 },
    role: 'data',
    index: { point: 1 },
  })
})

test('odd spectra are marked and kept, and each axis is exported by itself', async (context) => {
  const odd = {
    2: { values: new Float64Array(0) },
    3: { ...usual(3), values: Float64Array.of(1, Number.NaN, 2) },
    4: { values: Uint16Array.of(8, 9), axis: keV(5, 5.5) },
    5: { ...usual(5), values: Uint8Array.of(1, 2, 3) },
  }
  const lab = await labWith((z) => ({ spectrum: odd[z] ?? usual(z) }))
  const run = await finished(lab, 'scan', sweep(5, { measure: 'det.mca' }))
  const notFinite = 'det.mca was not a finite number.'
  const marks = [null, 'det.mca gave an empty spectrum.', notFinite, null, null]
  expect(run.points.map(({ mark }) => mark)).toEqual(marks)

  const { csv, nexus, report, record } = await readBack(context, lab, run)
  expect(csv['measurements/run_1_scan.csv'].map((row) => row[2])).toEqual([
    ...['det.mca spectrum', '1', '', '2', '3', '4'],
  ])
  expect(csv['spectra/run_1_scan_det_mca.csv']).toEqual([
    ['energy (keV)', 'spectrum 1 (counts)', 'spectrum 2 (counts)', 'spectrum 4 (counts)'],
    ['5', '0.1', '1', '1'],
    ['6', '1', 'NaN', '2'],
    ['7', '0.3333333333333333', '2', '3'],
  ])
  expect(csv['spectra/run_1_scan_det_mca_2.csv']).toHaveLength(3)

  expect(nexus.entry.run_1_scan_det_mca).toMatchObject({
    '@NX_class': 'NXdata',
    '@signal': 'det_mca',
    '@axes': ['rig_z', 'energy'],
    '@energy_indices': 1,
    det_mca: { '@units': 'counts', value: [[...usual(1).values], [1, 'NaN', 2], [1, 2, 3]] },
    energy: { '@units': 'keV', value: [5, 6, 7] },
    rig_z: { '@units': 'um', value: [1, 3, 5] },
    point: { value: [0, 2, 4] },
    mark: { value: ['', notFinite, ''] },
  })
  expect(nexus.entry.run_1_scan_det_mca_2.det_mca).toMatchObject({
    dtype: 'uint16',
    value: [[8, 9]],
  })
  expect(report.text).toContain('the mean of 2 spectra · 1 marked as bad and left out')
  expect(report.tags).toContain('image')
  expect(record.filter(({ type }) => type === 'spectrum')).toHaveLength(4)
})

test('a count by hand is exported too', async (context) => {
  const lab = await labWith(() => ({ spectrum: { values: Int32Array.of(-1, 2) } }))
  const { csv, nexus } = await readBack(context, lab, await lab.call('det.count', {}))

  expect(csv['spectra/spectra_det_mca.csv'].join(' ')).toBe('channel,spectrum 1 (counts) 0,-1 1,2')
  expect(nexus.entry[nexus.entry['@default']].det_mca.value).toEqual([[-1, 2]])
})

test('a map keeps a narrow line, and places each spectrum by its own axis', () => {
  const line = { values: new Uint8Array(1000).fill(9, 333, 334) }
  expect([...inColumns(line, [-0.5, 999.5], 4)]).toEqual([0, 9, 0, 0])

  const falling = { values: Uint8Array.of(1, 2), axis: keV(3, 1) }
  expect(spanOf(falling.axis)).toEqual([0, 4])
  expect([...inColumns(falling, [0, 6], 6)]).toEqual([2, 2, 1, 1, Number.NaN, Number.NaN])
})

test("the simulated analyser shows iron's Kα line only above the edge", async () => {
  const instruments = { xas: { driver: 'simulated-spectrometer' } }
  const lab = await openLab({ drivers, keys: { instruments } })
  const axes = [{ parameter: 'xas.energy', from: 7000, to: 7300, points: 2 }]
  await finished(lab, 'scan', { axes, measure: 'xas.mca', countTime: 1 })

  const inspect = async (input) => (await lab.call('spectrum.inspect', input)).result
  const [below, above] = [await inspect({ spectrum: 1 }), await inspect({ spectrum: 2 })]
  expect(Math.abs(below.peak.at - 7000)).toBeLessThan(60)
  expect(Math.abs(above.peak.at - 6400)).toBeLessThan(20)
  expect(above.sum).toBeGreaterThan(10 * below.sum)
})
