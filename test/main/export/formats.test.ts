import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { globSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { pixelArrays } from '../../../common/frames/frame.ts'
import { readImage } from '../../../common/frames/read-image.ts'
import { nameExperiment } from '../../../main/store/experiment.ts'
import { openLab, sweep } from '../../support/open-lab.ts'
import { peer } from '../../support/peers.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { readBack } from './read-back.ts'

const AWKWARD = `=cmd|'/c calc'!A1 </td><script>alert(1)</script>"&amp; ]]>\r\n\tµ 🔬\u2028\0\x1b`
const SHOWN = AWKWARD.replace('\0\x1b', '␀␛')

const TURNED = {
  unit: 'nm',
  origin: { x: -1000, y: 2000 },
  perColumn: { x: 30, y: 40 },
  perRow: { x: -80, y: 60 },
}

const digest = (pixels) => createHash('sha256').update(pixels).digest('hex')

/** Any bits at all, so that floats include NaNs with payloads. */
function frameOf(dtype, { width = 7, height = 5, names = ['Fe', 'Cu'], geometry = TURNED } = {}) {
  const outputLength = width * height * pixelArrays[dtype].BYTES_PER_ELEMENT
  const channels = names.map((name) => {
    const bits = createHash('shake128', { outputLength }).update(name).digest()
    return { name, pixels: new pixelArrays[dtype](new Uint8Array(bits).buffer) }
  })
  return { width, height, geometry, dtype, channels }
}

/** A finished run, to which a test adds rows of its own. */
async function labWithRun() {
  const lab = await openLab()
  const run = await lab.call('rig.set', { z: 3 })
  const place = { run: run.id, step: 0 }

  async function keep(frame, more = {}) {
    const origin = { source: 'rig', settings: {}, parameters: { 'rig.z': 3 }, labels: {}, ...more }
    lab.store.frames.insert(await lab.store.frames.stage(frame, { ...place, ...origin }))
  }
  return { ...lab, run, place, keep }
}

test('frames of every type come back bit for bit, with their scale and place', async (context) => {
  const lab = await labWithRun()
  const frames = [
    ...Object.keys(pixelArrays).map((dtype) => frameOf(dtype)),
    frameOf('float64', { width: 401, height: 703, names: ['large'] }),
    frameOf('uint8', { names: ['R', 'G', 'B'], geometry: null }),
    frameOf('int16', { height: 1, names: ['line'], geometry: { ...TURNED, unit: 'V' } }),
  ]
  for (const frame of frames) await lab.keep(frame, { settings: { dwell: { ms: 2 } } })

  const { tiff, nexus, csv, made } = await readBack(context, lab, lab.run)

  for (const [index, { dtype, width, height, channels }] of frames.entries()) {
    const names = channels.map(({ name }) => name)
    const planes = channels.map(({ pixels }) => digest(pixels))
    const shape = [names.length, height, width]
    expect(tiff[index]).toMatchObject({ dtype, shape, planes, channels: names })

    const stack = nexus.entry[index === 0 ? 'frames_rig' : `frames_rig_${index + 1}`]
    const signals = [stack['@signal'], ...(stack['@auxiliary_signals'] ?? [])]
    expect(signals.map((name) => stack[name])).toMatchObject(
      planes.map((plane) => ({ dtype, shape: [1, height, width], value: [plane] })),
    )
  }

  expect(tiff[0]).toMatchObject({
    pixels: { PhysicalSizeX: '0.05', PhysicalSizeY: '0.1', PhysicalSizeXUnit: 'µm' },
    plane: { PositionX: '-1.07', PositionY: '2.24', PositionZ: '3', PositionZUnit: 'µm' },
    'fiducial/transform': { unit: 'nm', x_origin: '-1000', y_per_column: '40', x_per_row: '-80' },
    'fiducial/parameters': { 'rig.z (um)': '3' },
    'fiducial/settings': { dwell: '{"ms":2}' },
  })
  expect(tiff.at(-1).pixels).not.toHaveProperty('PhysicalSizeX')
  expect(nexus.entry.frames_rig.x_per_row).toMatchObject({ value: [-80], '@units': 'nm' })
  expect(csv['frames.csv'][1].slice(9, 14)).toEqual(['-1070', '2240', '50', '100', 'nm'])

  const ours = await readImage(join(made.folder, csv['frames.csv'][3][1]))
  expect(ours.frame.channels[0].pixels).toEqual(frames[2].channels[0].pixels)
})

test('a scan is a table with units, and the plot that NeXus shows by default', async (context) => {
  const lab = await openLab()
  const axes = [{ parameter: 'rig.z', from: -1 / 3, to: 1, points: 3 }]
  const run = await lab.settled(await lab.approved('scan', { ...sweep(3), axes, imager: 'rig' }))
  const points = (await lab.api.record({ run: run.id })).measurements
  const z = points.map(({ position }) => position[0].value)

  const { csv, nexus, report } = await readBack(context, lab, run)

  const [header, ...rows] = csv['measurements/run_1_scan.csv']
  expect(header.join()).toBe('rig.z (um),rig.signal (V),sharpness,mean,frame,mark,time,run')
  expect(rows.map((row) => row.slice(0, 2).map(Number))).toEqual(z.map((at) => [at, 2 * at]))
  expect(z[0]).toBeCloseTo(-1 / 3, 10)

  const entry = nexus[nexus['@default']]
  expect(entry['@NX_class']).toBe('NXentry')
  expect(entry[entry['@default']]).toMatchObject({
    '@NX_class': 'NXdata',
    '@signal': 'rig_signal',
    '@axes': ['rig_z'],
    '@rig_z_indices': 0,
    rig_z: { dtype: 'float64', value: z, '@units': 'um' },
    rig_signal: { value: z.map((at) => 2 * at), '@units': 'V' },
    frame: { value: [1, 2, 3] },
  })
  expect(entry.frames_rig).toMatchObject({
    '@axes': ['frame', 'y', 'x'],
    counts: { shape: [3, 8, 8] },
    x: { value: [-3.5, -2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 3.5], '@units': 'um' },
  })

  expect(report.tags.filter((tag) => tag === 'svg' || tag === 'img')).toHaveLength(6)
  expect(report.text).not.toMatch(/Unfinished|Simulated/)
})

test('a long series keeps its order, its marks and a quantity that comes late', async (context) => {
  const lab = await labWithRun()
  lab.store.commit(() => {
    for (let index = 0; index < 2500; index++) {
      const position = [{ name: 'z', unit: 'um', value: -index }]
      const values = index < 2499 ? position : [...position, { name: 'I', unit: 'A', value: 1e-9 }]
      const mark = index === 2000 ? 'Beam lost' : null
      lab.store.measurements.append(lab.place, { series: 's', position, values, frame: null, mark })
    }
  })

  const { csv, nexus, report } = await readBack(context, lab, lab.run)

  const table = csv['measurements/run_1_s.csv'].map((row) => row.slice(0, 5).join())
  expect([0, 2001, 2500].map((line) => table[line])).toEqual([
    'z (um),z (um) 2,I (A),frame,mark',
    '-2000,-2000,,,Beam lost',
    '-2499,-2499,1e-9,,',
  ])

  const { z_2, I, mark } = nexus.entry.run_1_s
  expect(z_2.value).toEqual(Array.from({ length: 2500 }, (_, index) => 0 - index))
  expect(I.value.slice(-2)).toEqual(['NaN', 1e-9])
  expect(mark.value.indexOf('Beam lost')).toBe(2000)
  expect(report.text).toContain('1 marked as bad')
})

test("anybody's text stays text in every file, and names no file", async (context) => {
  const lab = await labWithRun()
  const { store, place } = lab
  const quantity = (value) => ({ name: AWKWARD, unit: AWKWARD, value })

  nameExperiment(store, { name: AWKWARD, sample: AWKWARD })
  store.runs.update(lab.run.id, { title: AWKWARD, result: { [AWKWARD]: AWKWARD } })
  store.remarks.append(place, { text: AWKWARD })
  store.messages.append(place, { body: { role: 'assistant', text: AWKWARD, model: AWKWARD } })
  await lab.keep(frameOf('uint8', { names: [AWKWARD] }), { labels: { [AWKWARD]: AWKWARD } })
  for (const series of ['../../a', 'A', AWKWARD]) {
    const point = { position: [quantity(-1)], values: [quantity(2), quantity('-2+3')] }
    store.measurements.append(place, { series, ...point, frame: null, mark: null })
    store.measurements.append(place, { series, ...point, frame: null, mark: AWKWARD })
  }

  const { tiff, csv, nexus, record, report } = await readBack(context, lab, lab.run)

  expect(Object.keys(csv).sort()).toEqual([
    'frames.csv',
    'measurements/run_1_A_2.csv',
    'measurements/run_1_a.csv',
    'measurements/run_1_cmd_c_calc_A1_td_script_alert_1_s.csv',
  ])
  const [header, , marked] = csv['measurements/run_1_a.csv']
  expect(header[0]).toMatch(/^'=cmd/)
  expect(marked.slice(0, 5)).toEqual(['-1', '2', "'-2+3", '', `'${AWKWARD.replace('\0', '␀')}`])

  expect(tiff[0]).toMatchObject({ channels: [SHOWN], 'fiducial/labels': { [SHOWN]: SHOWN } })
  expect(nexus.entry.sample.name.value).toBe(SHOWN)
  expect(nexus.entry.run_1_a.mark.value).toEqual(['', SHOWN])
  expect(record.find(({ type }) => type === 'note').text).toBe(AWKWARD)

  expect(report.text).toContain(SHOWN)
  expect(report.tags).not.toContain('script')
  expect(report.attributes.filter((each) => /^(on|href|src=(?!data:))/.test(each))).toEqual([])
})

test('the metadata are valid by the OME schema', async (context) => {
  const xmllint = peer(context, 'xmllint')
  const pattern = 'lib/python3*/site-packages/ome_types/ome-2016-06.xsd'
  const [schema] = globSync(join(process.env.FIDUCIAL_TEST_PEERS ?? '', pattern))
  context.skip(!schema, 'ome-types, which has the schema, is not in FIDUCIAL_TEST_PEERS')

  const lab = await labWithRun()
  for (const dtype of Object.keys(pixelArrays)) await lab.keep(frameOf(dtype))
  await lab.keep(frameOf('uint8', { names: ['R', 'G', 'B'], geometry: null }))
  await lab.keep(frameOf('uint8', { names: [AWKWARD], geometry: { ...TURNED, unit: 'V' } }))

  const { folder } = await lab.api.export({ run: lab.run.id, folder: join(scratchFolder(), 'out') })
  const files = globSync(join(folder, 'frames/*')).map((file) => {
    writeFileSync(`${file}.xml`, /<\?xml.*<\/OME>/s.exec(readFileSync(file, 'utf8'))[0])
    return `${file}.xml`
  })

  const args = ['--nonet', '--noout', '--schema', schema, ...files]
  const { status, stderr } = spawnSync(xmllint, args, { encoding: 'utf8' })
  expect(status, stderr).toBe(0)
  expect(stderr.match(/validates/g)).toHaveLength(10)
})
