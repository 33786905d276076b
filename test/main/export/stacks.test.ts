import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { describe, expect, test, vi } from 'vitest'
import { pixelArrays } from '../../../common/frames/frame.ts'
import { countLevels, PIECE_SIDE, paste, piecesAt, sizeAt } from '../../../common/frames/pyramid.ts'
import { exportRun } from '../../../main/export/export-run.ts'
import { stemsFor } from '../../../main/export/file-names.ts'
import { openLab } from '../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { digest, stackReader } from './read-stacks.ts'

vi.setConfig({ testTimeout: 120_000 })

const readStacks = stackReader()

const ALLOW = { approval: { '*': 'allow' } }
const SITES = [
  { name: 'a', x: 0, y: 0 },
  { name: 'well B/2', x: 20, y: -10 },
]

async function exported(context, { database }, { id }, format) {
  const made = await exportRun(database, id, join(scratchFolder(), 'out'), { format })
  const report = readFileSync(made.report, 'utf8')
  return { made, report, ...(await readStacks(context, made.folder)) }
}

async function finished(lab, workflow, input) {
  const { id } = await lab.api.start({ workflow, input })
  const isOver = () => lab.store.runs.get(id).status !== 'running'
  await vi.waitUntil(async () => isOver() || void (await lab.pass(10_000)), {
    timeout: 60_000,
    interval: 2,
  })
  expect(lab.store.runs.get(id)).toMatchObject({ status: 'completed' })
  return lab.store.runs.get(id)
}

/** A lab in which a test stores a finished run's frames itself. */
async function labWithRun() {
  const lab = await openLab()
  const run = await lab.call('rig.set', { z: 3 })
  let count = 0

  async function keep(tags = {}, shape = {}, own = {}) {
    const { width = 6, height = 4, dtype = 'uint16', names = ['grey'], geometry = null } = shape
    const channels = names.map((name) => {
      return { name, pixels: new pixelArrays[dtype](width * height).fill(++count) }
    })
    const origin = { run: run.id, step: 0, source: 'rig', settings: {}, parameters: {}, ...tags }
    const frame = { width, height, dtype, geometry, channels, ...own }
    lab.store.frames.insert(await lab.store.frames.stage(frame, origin))
  }
  return { ...lab, run, keep }
}

/** No two of its frames are alike. */
function noisyRig() {
  const rig = makeRig({
    more: {
      exposure: {
        ...{ kind: 'number', description: 'exposure', unit: 'ms', limits: [1, 100] },
        read: async () => ({ value: rig.values.exposure ?? 1, at: Date.now(), quality: 'good' }),
        write: (value) => rig.on.write('exposure', value),
      },
    },
  })

  async function connect(...args) {
    const { imager, ...instrument } = await rig.driver.connect(...args)
    async function acquire(...args) {
      const frame = await imager.acquire(...args)
      const [{ name, pixels }] = frame.channels
      return { ...frame, channels: [{ name, pixels: pixels.map((_, i) => i * rig.ledger.length) }] }
    }
    return { ...instrument, imager: { ...imager, acquire } }
  }
  return { ...rig.driver, connect }
}

/** A pattern that no other piece has, with blanks beyond its mosaic. */
function pixelsOf({ level, column, row }, size, seed) {
  const { width, height } = sizeAt(size, level)
  return new Uint16Array(PIECE_SIDE ** 2).map((_, i) => {
    const [x, y] = [
      column * PIECE_SIDE + (i % PIECE_SIDE),
      row * PIECE_SIDE + Math.floor(i / PIECE_SIDE),
    ]
    return x < width && y < height ? 1 + seed + level + 3 * x + 17 * y : 0
  })
}

const missingIn = (planes, site) => {
  const ofSite = planes.filter(({ file }) => file.startsWith(`stacks/${site}.`))
  return ofSite.map(({ missing }) => missing)
}

describe.for(['ome-tiff', 'ome-zarr'])('%s', (format) => {
  const isTiff = format === 'ome-tiff'

  test('a time lapse reads back exactly, with its scales, times and skipped planes', async (context) => {
    const lab = await openLab({ drivers: { rig: async () => noisyRig() }, keys: ALLOW })
    const run = await finished(lab, 'survey', {
      ...{ imager: 'rig', sites: SITES, times: 3, every: 2 },
      field: { width: 12, height: 8, step: 0.5 },
      stack: { parameter: 'rig.z', range: [-1.5, 1.5], points: 3 },
      channels: [
        { name: 'DAPI', set: { 'rig.exposure': 20 } },
        { name: 'FITC', set: { 'rig.exposure': 50 }, stack: false, everyNth: 2 },
      ],
    })

    const { made, stacks, planes, report } = await exported(context, lab, run, format)

    expect(Object.keys(stacks).sort()).toEqual(['a', 'well B_2'])
    expect(made).toMatchObject({ frames: 22, missing: 0 })
    expect(readdirSync(made.folder)).not.toContain('frames')

    const stack = stacks['well B_2']
    const frames = lab.store.frames.where(`"index" ->> 'site' = 1 ORDER BY id`)
    const pages = frames.map(({ index }) => index.round * 6 + index.channel * 3 + index.plane)
    const expected = Array(18).fill(digest(new Uint16Array(24 * 16)))
    for (const [n, frame] of frames.entries()) {
      expected[pages[n]] = digest(await lab.store.frames.pixels(frame))
    }
    expect(stack).toMatchObject({ shape: [3, 2, 3, 16, 24], digests: expected })
    expect(stack).toMatchObject({ channels: ['DAPI', 'FITC'], zyx: [1.5, 0.5, 0.5] })
    expect(missingIn(planes, 'well B_2')).toEqual(
      expected.map((_, page) => (pages.includes(page) ? '' : 'skipped')),
    )

    const last = frames.at(-1)
    const seconds = (last.at - lab.store.frames.get(1).at) / 1000
    expect(seconds).toBeGreaterThan(240)
    if (isTiff) {
      expect(stack).toMatchObject({ name: 'well B/2', pages, isBig: false })
      expect(stack.pixels).toMatchObject({ TimeIncrement: '120', PhysicalSizeZUnit: 'µm' })
      expect(stack['fiducial/missing']).toMatchObject({ 't=1 c=1 z=1': 'skipped' })
      expect(stack.planes).toHaveLength(pages.length)
      expect(stack.planes.at(-1)).toMatchObject({
        ...{ TheT: '2', TheC: '1', TheZ: '1', DeltaT: `${seconds}`, DeltaTUnit: 's' },
        ...{ ExposureTime: '50', ExposureTimeUnit: 'ms', PositionX: '20', PositionY: '-10' },
        PositionZ: `${last.parameters['rig.z']}`,
      })
    } else {
      const [{ scale }, { translation }] =
        stack.ome.multiscales[0].datasets[0].coordinateTransformations
      const { x, y } = last.geometry.origin
      expect(scale).toEqual([120, 1, 1.5, 0.5, 0.5])
      expect(translation).toEqual([0, 0, frames[0].parameters['rig.z'], y, x])
      expect(stack.chunks).toBe(pages.length)
      expect(stack.ome.omero.channels.map(({ color }) => color)).toEqual(['0000FF', '00FF00'])
      expect(stack.fiducial.planes.slice(-2)).toMatchObject([
        { t: 2, c: 1, z: 1, seconds, exposureSeconds: 0.05, position: { x: { value: 20 } } },
        { t: 2, c: 1, z: 2, missing: 'skipped' },
      ])
    }

    const [, section] = /aria-label="Over time">(.*?)<\/section>/s.exec(report)
    expect(section).toMatch(/time \(min\).*<b>a<\/b>.*DAPI.*FITC.*<b>well B\/2<\/b>/s)
    const lines = [...section.matchAll(/points="(.*?)"/g)].map(([, each]) => each.split(' ').length)
    expect(lines).toEqual([3, 2, 3, 2])
  })

  test('planes that failed, are damaged or were not reached say so', async (context) => {
    const rig = makeRig()
    const lab = await openLab({ rig, keys: ALLOW })
    once(rig, 'expose', untilAborted, 7)
    once(rig, 'expose', () => Promise.reject(new Error('No light')), 2)
    const stack = { parameter: 'rig.z', range: [1, 2], points: 2 }
    const input = { imager: 'rig', sites: SITES, stack, times: 50 }
    const run = await lab.api.start({ workflow: 'survey', input })
    await vi.waitUntil(() => rig.ledger.filter((it) => it.startsWith('image')).length === 8, 30_000)

    const [{ file, offset }] = lab.store.frames.planesOf(2)
    const path = join(`${lab.database}.frames`, file)
    writeFileSync(path, readFileSync(path).fill(7, offset, offset + 1))
    const { made, stacks, planes } = await exported(context, lab, run, format)

    expect(missingIn(planes, 'a')).toEqual(['', 'failed', '', ''])
    expect(missingIn(planes, 'well B_2')).toEqual(['damaged', '', '', 'not reached'])
    expect(stacks['well B_2'].corners).toEqual([0, 102, 101, 0])
    expect(stacks['well B_2']).toMatchObject(isTiff ? { pages: [0, 1, 2] } : { chunks: 2 })
    expect(made).toMatchObject({
      status: 'running',
      frames: 5,
      missing: 3,
      damaged: [{ frame: 2 }],
    })
  })

  test.for([true, false])(
    'mosaics share a stack, with any pyramid (%s) in tiles',
    async (isTiled, context) => {
      const lab = await labWithRun()
      const step = { perColumn: { x: 2, y: 0 }, perRow: { x: 0, y: 2 } }
      const geometry = { unit: 'um', origin: { x: 10, y: 20 }, ...step }
      const expected = [0, 1].map(() => new Uint16Array(1030 * 600))
      const halved = [0, 1].map(() => new Uint16Array(515 * 300))

      for (const [round, size] of [
        { width: 1030, height: 590 },
        { width: 1020, height: 600 },
      ].entries()) {
        const pieces = Array.from({ length: countLevels(size) }, (_, level) =>
          piecesAt(size, level),
        )
          .flat()
          .map((piece) => ({ ...piece, channel: 0, pixels: pixelsOf(piece, size, round) }))
        const whole = new Uint16Array(size.width * size.height)

        for (const piece of pieces.filter(({ level }) => level < 2)) {
          const [into, room] = piece.level ? [halved, [515, 300]] : [expected, [1030, 600]]
          const region = { x: 0, y: 0, width: room[0], height: room[1] }
          paste(piece, piece.pixels, region, into[round])
          if (!piece.level) paste(piece, piece.pixels, { ...region, ...size }, whole)
        }
        const frame = isTiled
          ? { channels: ['grey'], pieces: Readable.from(pieces) }
          : { channels: [{ name: 'grey', pixels: whole }] }
        await lab.keep({ source: 'stitch', index: { round } }, { ...size, geometry }, frame)
      }

      const { mosaic } = (await exported(context, lab, lab.run, format)).stacks

      expect(mosaic).toMatchObject({ shape: [2, 1, 1, 600, 1030], digests: expected.map(digest) })
      expect(mosaic.reduced).toMatchObject(isTiled ? [{ digests: halved.map(digest) }] : [])
      if (isTiff || !isTiled) return
      expect(mosaic.ome.multiscales[0].datasets[1].coordinateTransformations).toMatchObject([
        { scale: expect.arrayContaining([4]) },
        { translation: [0, 0, 0, 21, 11] },
      ])
    },
  )

  test('frames that differ get stacks of their own, and aids and spoiled ones none', async (context) => {
    const lab = await labWithRun()
    const at = (site, round, channel, labels = {}) => ({
      index: { site, round, channel },
      labels: {
        site: ['CON', 'con', '../µ 🔬.'][site],
        channel: ['<a> & "b"', 'colour'][channel],
        ...labels,
      },
    })
    const turned = {
      origin: { x: 5, y: 5 },
      perColumn: { x: 0, y: 250 },
      perRow: { x: -500, y: 0 },
    }

    await lab.keep(at(0, 0, 0, { spoiled: 'The beam was lost.' }))
    await lab.keep(at(0, 0, 0))
    await lab.keep({ ...at(0, 0, 0), role: 'aid' })
    await lab.keep(at(0, 0, 1), { names: ['R', 'G', 'B'] })
    await lab.keep(at(1, 1, 0), { dtype: 'float32', geometry: { unit: 'nm', ...turned } })
    await lab.keep(at(1, 1, 1), { dtype: 'int8', width: 3 })
    await lab.keep(at(2, 0, 0), { height: 1, geometry: { unit: 'V', ...turned } })

    const { made, stacks } = await exported(context, lab, lab.run, format)

    expect(made.frames).toBe(5)
    expect(Object.keys(stacks).sort()).toEqual(['CON_', '_._µ 🔬_', 'con-colour', 'con__2'])
    expect(stacks.CON_).toMatchObject({
      channels: ['<a> & "b"', 'colour R', 'colour G', 'colour B'],
      corners: [2, 4, 5, 6, 0, 0, 0, 0],
    })
    expect(stacks.con__2).toMatchObject({ dtype: 'float32', corners: ['NaN', 7] })
    expect(stacks.con__2.zyx.slice(1)).toEqual([0.5, 0.25])
    expect(stacks['con-colour']).toMatchObject({ dtype: 'int8', shape: [2, 1, 1, 4, 3] })
  })
})

test("a scan's focus is z, upward, and whatever else it steps is t", async (context) => {
  const lab = await openLab({ keys: ALLOW })
  const z = { parameter: 'rig.z', from: 6, to: 2, points: 3 }
  const x = { parameter: 'rig.x', from: 0, to: 10, points: 2 }

  async function stackOf(axes, repeats = 1) {
    const run = await finished(lab, 'scan', { axes, repeats, imager: 'rig' })
    const { shape, corners, zyx, planes } = (await exported(context, lab, run, 'ome-tiff')).stacks
      .rig
    return { tz: [shape[0], shape[2]], corners, step: zyx[0], x: planes.map((it) => +it.PositionX) }
  }

  const both = { tz: [2, 3], corners: [102, 104, 106, 102, 104, 106], x: [0, 0, 0, 10, 10, 10] }
  expect(await stackOf([z])).toMatchObject({ tz: [1, 3], corners: [102, 104, 106], step: 2 })
  expect(await stackOf([z, x])).toMatchObject(both)
  expect(await stackOf([x, z])).toMatchObject(both)
  expect(await stackOf([z], 2)).toMatchObject({ tz: [2, 3], corners: both.corners })
  expect(await stackOf([{ parameter: 'rig.z', values: [9, 1, 2] }])).toMatchObject({
    corners: [101, 102, 109],
    step: null,
  })
  expect(await stackOf([x])).toMatchObject({ tz: [2, 1], x: [0, 10], step: null })
})

test("a workflow's own planes get their step from the focus, and rise", async (context) => {
  const lab = await labWithRun()
  for (const plane of [0, 1, 2]) {
    const parameters = { 'rig.z': 900 - 300 * plane }
    await lab.keep({ index: { plane }, parameters, units: { 'rig.z': 'nm' } })
  }

  const { stacks } = await exported(context, lab, lab.run, 'ome-tiff')

  expect(stacks.rig).toMatchObject({ corners: [3, 2, 1], zyx: [0.3, null, null] })
})

test('each series is a stack at its own pace, and other images follow one another', async (context) => {
  const lab = await labWithRun()
  for (const frame of [0, 1]) await lab.keep({ index: { frame }, at: frame * 50 })
  await lab.keep({ at: 100 })
  for (const frame of [0, 1, 2, 3])
    await lab.keep({ index: { frame }, at: Math.round(frame * 3.33) })
  await lab.keep({ at: 900 })

  const { stacks } = await exported(context, lab, lab.run, 'ome-tiff')

  expect(stacks).toMatchObject({
    'rig-series': { corners: [1, 2], pixels: { SizeT: '2', TimeIncrement: '0.05' } },
    'rig-series_2': { corners: [4, 5, 6, 7], pixels: { TimeIncrement: /^0.00333/ } },
    rig: { corners: [3, 8], channels: ['grey'] },
  })
})

test('a site that the operator dropped is told from one that failed to the end', async (context) => {
  const rig = makeRig()
  const lab = await openLab({ rig, keys: ALLOW })
  once(rig, 'expose', () => Promise.reject(new Error('No light')), 2)
  once(rig, 'expose', () => lab.api.pause({}), 2)
  const input = { imager: 'rig', sites: SITES, times: 2 }
  const run = await lab.settled(await lab.api.start({ workflow: 'survey', input }))
  await lab.api.amend({ run: run.id, change: { site: 'a', drop: true } })
  await lab.resume(run)

  const { made, planes } = await exported(context, lab, run, 'ome-tiff')

  expect(missingIn(planes, 'a')).toEqual(['', 'dropped'])
  expect(missingIn(planes, 'well B_2')).toEqual(['', 'failed'])
  expect(made).toMatchObject({ status: 'completed', missing: 1 })
})

test('a branch has the rounds that it inherited, and not those that it replaced', async (context) => {
  const lab = await openLab({ keys: ALLOW })
  const run = await finished(lab, 'survey', { imager: 'rig', sites: [{ x: 1, y: 1 }], times: 2 })
  const { step } = lab.store.frames.get(2)
  const checkpoint = lab.store.checkpoints.first('run = ? AND step = ?', run.id, step)
  const branch = await lab.settled(await lab.api.resume({ from: checkpoint.id }))

  const { planes } = await exported(context, lab, branch, 'ome-zarr')

  expect(planes).toMatchObject([1, 3].map((id) => ({ file: 'stacks/1.ome.zarr', frame: `${id}` })))
})

test('a survey that the release stored has a stack for each site', async (context) => {
  const home = scratchFolder()
  cpSync(join(import.meta.dirname, '../../formats/1'), home, { recursive: true })
  const { runs } = JSON.parse(readFileSync(join(home, 'expected.json'), 'utf8')).contents
  const survey = runs.find(({ workflow }) => workflow === 'survey')

  const lab = { database: join(home, 'experiment.db') }
  const { stacks, planes } = await exported(context, lab, survey, 'ome-tiff')

  expect(Object.keys(stacks).sort()).toEqual(['1', '2', '3'])
  expect(stacks[1].channels).toEqual(['signal', 'transmission'])
  expect(missingIn(planes, '1')).toEqual(['', '', '', ''])
  expect(missingIn(planes, '2')).toEqual(['', '', 'not reached', 'not reached'])
})

test("a site's name stays as it is wherever a file may have it", () => {
  const names = [
    'a/b',
    'a_b',
    'A_B',
    'é',
    'e\u0301',
    'nul.1',
    '..',
    '',
    'Zelle 1.5',
    'ü'.repeat(300),
  ]

  expect(stemsFor(names)).toEqual([
    ...['a_b_2', 'a_b', 'A_B_3', 'é', 'e\u0301_2', 'nul_.1', '__', 'unnamed', 'Zelle 1.5'],
    'ü'.repeat(50),
  ])
})
