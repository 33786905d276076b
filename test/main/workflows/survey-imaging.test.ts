import { expect, test } from 'vitest'
import { stageToPixel } from '../../../common/frames/geometry.ts'
import { registerFrames } from '../../../main/analysis/registration/register.ts'
import { makeColourRig } from '../../support/colour-rig.ts'
import { killAndResume } from '../../support/kill-and-resume.ts'
import { openLab } from '../../support/open-lab.ts'
import { once } from '../../support/rig.ts'
import { makeCamera } from '../../support/stage-camera.ts'

const sites = [
  { x: 0, y: 0 },
  { x: 20, y: -15 },
]
const focus = { parameter: 'rig.z', range: [-12, 12] }
const area = { x: [-25, 25], y: [-20, 20] }

async function survey(lab, input) {
  const run = await lab.settled(await lab.approved('survey', { imager: 'rig', ...input }))
  expect(run).toMatchObject({ status: 'completed', error: null })
  return run.result
}

function visitsOf({ store }) {
  return store.measurements
    .where(`series = 'survey' ORDER BY id`)
    .map(({ values, frame, mark }) => {
      return { frame, mark, ...Object.fromEntries(values.map(({ name, value }) => [name, value])) }
    })
}

/** Before each exposure, tells `change` which round it is in. */
function eachRound(lab, change) {
  lab.rig.on.expose = async () => change(Math.floor(visitsOf(lab).length / sites.length) + 1)
}

test('under one approval, sites are kept centred and in focus as the sample creeps away', async () => {
  const lab = await openLab({ rig: makeCamera() })
  eachRound(lab, (round) => {
    lab.rig.offset = { x: 9 * (round - 1), y: -5 * (round - 1) }
    // The last change is too large for the search around the last focus.
    lab.rig.bestFocus = ({ x }) => [1, 2, 7][round - 1] - (x - lab.rig.offset.x) / 10
  })
  expect(await survey(lab, { sites, times: 3, track: true, focus })).toMatchObject({ marked: 0 })
  expect(lab.store.questions.where('1')).toHaveLength(1)

  const visits = visitsOf(lab)
  for (const [index, expected] of [1, -1, 2, 0, 7, 5].entries()) {
    expect(Math.abs(visits[index].focus - expected)).toBeLessThan(0.6)
  }
  for (const site of [0, 1]) {
    const [first, last] = [visits[site], visits[site + 4]]
    const frames = await Promise.all([first, last].map(({ frame }) => lab.store.frames.load(frame)))
    const { dx, dy, reliable } = await registerFrames(...frames)
    expect(reliable).toBe(true)
    expect(Math.hypot(dx, dy)).toBeLessThan(1)
    expect(last['drift x']).toBeCloseTo(18, 0)
  }

  const lastTrack = lab.store.runs.first(`workflow = 'track' ORDER BY id DESC`)
  expect(lastTrack.input).toMatchObject({
    reference: visits[1].frame,
    field: { x: expect.closeTo(29, 0) },
  })
})

/** A camera that sees nothing unless the shutter of another instrument, `lamp`, is open. */
async function openWithLamp() {
  const [rig, lamp] = [makeCamera(), makeColourRig()]
  const instruments = { rig: { driver: 'rig' }, lamp: { driver: 'lamp' } }
  const lab = await openLab({
    rig,
    keys: { instruments },
    drivers: { lamp: async () => lamp.driver },
  })
  const seen = []
  rig.on.expose = async () => void seen.push({ ...lamp.values, ...rig.values })
  return { ...lab, lamp, seen }
}

test('it focuses by the stated channel, in the light, also after a pause within the autofocus', async () => {
  const lab = await openWithLamp()
  const { lamp, seen } = lab
  const { expose } = lab.rig.on
  lab.rig.bestFocus = () => (lamp.values.filter === 'green' ? 3 : 1)
  once(lab.rig, 'expose', () => lab.api.pause({}).then(expose), 3)

  const channels = [
    { name: 'DAPI', set: { 'lamp.filter': 'blue' } },
    { name: 'FITC', set: { 'lamp.filter': 'green' }, offset: 2 },
  ]
  const input = {
    sites: [sites[1]],
    channels,
    channel: 'FITC',
    focus,
    during: { 'lamp.shutter': 'open' },
  }
  const run = await lab.settled(await lab.approved('survey', { imager: 'rig', ...input }))
  expect([run.status, lamp.values.shutter]).toEqual(['paused', 'closed'])

  expect((await lab.resume(run)).result).toMatchObject({ images: 2, marked: 0 })
  expect(seen.every(({ shutter }) => shutter === 'open')).toBe(true)
  expect(seen.slice(0, -2).every(({ filter }) => filter === 'green')).toBe(true)
  expect(seen.slice(-2)).toMatchObject([
    { filter: 'blue', z: expect.closeTo(1, 0) },
    { filter: 'green', z: expect.closeTo(3, 0) },
  ])
  expect(lamp.values.shutter).toBe('closed')
})

test('it measures a tilted sample at a few tiles, and takes them all in focus', async () => {
  const lab = await openWithLamp()
  lab.rig.bestFocus = ({ x, y }) => 1 + x / 10 - y / 20
  const wide = { x: [-48, 48], y: [-24, 24] }
  const result = await survey(lab, { area: wide, overlap: 0, focusPlane: { ...focus, points: 4 } })

  expect(result).toMatchObject({ images: 6, marked: 0, focusPlane: { points: 4 } })
  expect(result.focusPlane.residual).toBeLessThan(0.5)
  expect(lab.store.runs.where(`workflow = 'autofocus'`)).toHaveLength(4)
  for (const tile of lab.seen.slice(-6)) expect(tile.z).toBeCloseTo(lab.rig.bestFocus(tile), 0)
})

test('a site that is lost for a round is skipped, and then found from its first image', async () => {
  const lab = await openLab({ rig: makeCamera() })
  eachRound(lab, (round) => {
    lab.rig.offset = { x: 2 * (round - 1), y: 0 }
    lab.rig.isDark = () => visitsOf(lab).length === 2
  })
  await survey(lab, { sites, times: 3, track: { radius: 10 } })

  const visits = visitsOf(lab)
  expect(visits[2]).toMatchObject({
    frame: null,
    mark: expect.stringContaining('Nothing within 10 um'),
  })
  expect(visits[4]).toMatchObject({
    mark: null,
    reference: visits[0].frame,
    'drift x': expect.closeTo(4, 0),
  })
})

test('a stage that was moved between rounds, and kept there, does not end the survey', async () => {
  const lab = await openLab({ rig: makeCamera() })
  lab.rig.on.expose = async (count) => {
    if (count === 1) void lab.api.pause({ run: 1 })
  }
  const input = { imager: 'rig', sites: [sites[0]], times: 2, track: { radius: 5, maxDrift: 5 } }
  const run = await lab.settled(await lab.approved('survey', input))
  expect(run.status).toBe('paused')

  Object.assign(lab.rig, { values: { x: 70, y: 70, z: 0 }, isDark: () => true })
  await lab.resume(run)
  await lab.answer('keep')
  expect(await lab.settled(run)).toMatchObject({ status: 'completed', result: { marked: 1 } })
})

test('a branch remembers each site from the rounds before it', async () => {
  const lab = await openLab({ rig: makeCamera() })
  await survey(lab, { sites, times: 2, track: true })
  const { id } = lab.store.checkpoints.first(`label = 'Round 2 of 2: begins'`)
  const branch = await lab.api.resume({ from: id })
  await lab.answer('approve')

  expect((await lab.settled(branch)).status).toBe('completed')
  expect(visitsOf(lab).map(({ reference }) => reference)).toEqual([1, 2, 1, 2, 1, 2])
})

test('a site is not followed beyond maxDrift', async () => {
  const lab = await openLab({ rig: makeCamera() })
  eachRound(lab, (round) => (lab.rig.offset = { x: 5 * (round - 1), y: 0 }))
  await survey(lab, { sites, times: 2, track: { maxDrift: 3 } })
  expect(visitsOf(lab)[2]).toMatchObject({ frame: null, mark: 'It has drifted by more than 3 um.' })
})

test("a child's refusal ends the survey, and resuming the survey resumes the child", async () => {
  const lab = await openLab({ rig: makeCamera() })
  lab.rig.on.expose = async (count) => (lab.rig.quality = count === 2 ? 'unreferenced' : 'good')
  const run = await lab.settled(
    await lab.approved('survey', { imager: 'rig', sites: [sites[0]], focus }),
  )
  expect(run.status).toBe('failed')

  lab.rig.quality = 'good'
  expect((await lab.resume(run)).result).toMatchObject({ images: 1, marked: 0 })
  expect(lab.store.runs.where(`workflow = 'autofocus'`)).toHaveLength(1)
})

test('blank tiles are marked, but still taken, and call nobody out of bed', async () => {
  const lab = await openLab({ rig: makeCamera() })
  lab.rig.isDark = () => true
  const result = await survey(lab, { area, focus: { ...focus, budget: 4 }, askAfter: 1 })

  expect(result).toMatchObject({ sites: 4, images: 4, marked: 4 })
})

test("a calibrated, turned camera's tiles leave no gap in the area, and each round is stitched", async () => {
  const lab = await openLab({
    rig: makeCamera({ mounting: { rotation: 20, scale: 0.9 }, hasScale: false }),
  })
  await lab.settled(await lab.approved('calibrate', { imager: 'rig' }))
  const { stitched } = await survey(lab, { area, stitch: true, times: 2 })

  const mosaics = lab.store.frames.where(`source = 'stitch'`)
  expect(mosaics.map(({ labels }) => labels)).toEqual([{ round: 1 }, { round: 2 }])
  expect(mosaics[1]).toMatchObject({
    id: stitched,
    dtype: 'uint16',
    channels: ['signal', 'transmission'],
  })

  // Some light comes through everywhere, so only a gap is 0.
  const { width, geometry, channels } = await lab.store.frames.load(stitched, ['transmission'])
  const gaps = []
  for (let x = -24.5; x < 25; x += 0.5) {
    for (let y = -19.5; y < 20; y += 0.5) {
      const pixel = stageToPixel(geometry, { x, y })
      if (!channels[0].pixels[Math.round(pixel.y) * width + Math.round(pixel.x)])
        gaps.push({ x, y })
    }
  }
  expect(gaps).toEqual([])
})

test('a camera that covers less than was asked for ends the survey at its first tile', async () => {
  const lab = await openLab({ rig: makeCamera() })
  const input = { imager: 'rig', area: { x: [-60, 60], y: [-60, 60] }, field: { width: 64 } }
  const { error } = await lab.settled(await lab.approved('survey', input))

  expect(error).toContain('covers only 32 × 24 um')
  expect(lab.rig.exposures).toBe(1)
})

test('killed midway, it resumes to the same acts, in its children too', async () => {
  const keys = { instruments: { scope: { driver: 'simulated-microscope', travelMs: false } } }
  const input = {
    imager: 'scope',
    field: { width: 19.2, step: 0.2 },
    area: { x: [-15, 15], y: [-5, 5] },
    focus: { parameter: 'scope.z', range: [-10, 10] },
    track: true,
    times: 2,
    stitch: true,
  }
  expect(await killAndResume({ keys, workflow: 'survey', input })).toMatchObject({
    images: 4,
    marked: 0,
  })
})
