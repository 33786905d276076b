import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { centrePixelOf, pixelToStage } from '../../../common/frames/geometry.ts'
import { killAndResume } from '../../support/kill-and-resume.ts'
import { openLab } from '../../support/open-lab.ts'
import { makeCamera } from '../../support/stage-camera.ts'

const ASKEW = { rotation: 30, flip: true, scale: 1.2 }
const field = { width: 25.6, height: 19.2, step: 0.2 }

function simulator(options = {}, more = {}) {
  const scope = { driver: 'simulated-microscope', travelMs: false, bestFocus: 0, ...options }
  return { instruments: { scope }, ...more }
}

async function calibrate(lab, input) {
  const { status, error, result } = await lab.settled(await lab.approved('calibrate', input))
  expect({ status, error }).toEqual({ status: 'completed', error: null })
  return result
}

async function frameAt(lab, imager, input) {
  const { result } = await lab.call(`${imager}.acquire_image`, input)
  return lab.store.frames.get(result.frame)
}

function expectMounting(result, { rotation = 0, flip = false, scale = 1 }) {
  expect(result).toMatchObject({ outcome: 'calibrated', flipped: flip, unit: 'um' })
  expect(Math.abs(result.rotation - rotation)).toBeLessThan(0.3)
  expect(result.pixelSize.x / (0.2 * scale)).toBeCloseTo(1, 2)
  expect(result.pixelSize.y / (0.2 * scale)).toBeCloseTo(1, 2)
}

test('measures a turned, flipped and mis-scaled imager and its backlash, and goes back', async () => {
  const lab = await openLab({ keys: simulator({ mounting: ASKEW, backlash: 1.5 }) })
  await lab.call('scope.set', { x: -3, y: 2 })
  const result = await calibrate(lab, { imager: 'scope', field })

  expectMounting(result, ASKEW)
  expect(result.backlash.x).toBeCloseTo(1.5, 1)
  expect(result.backlash.y).toBeCloseTo(1.5, 1)
  expect(result.acquisitions).toBeLessThanOrEqual(10)
  expect((await lab.call('scope.read', {})).result).toMatchObject({ x: -3, y: 2 })
})

test.for([1, 2, 3])(
  'measures as well through a camera that lags by %d, and says so',
  async (lag) => {
    const lab = await openLab({ keys: simulator({ mounting: ASKEW, backlash: 0.5, lag }) })
    await lab.call('scope.set', { x: -3, y: 2 })
    const result = await calibrate(lab, { imager: 'scope', field })

    expectMounting(result, ASKEW)
    expect(result.backlash.x).toBeCloseTo(0.5, 1)
    expect(result).toMatchObject({ lag, warning: expect.stringContaining('scope lags') })
    expect(lab.store.frames.where('true')).toHaveLength(result.acquisitions)
  },
)

test("is not misled by all of a camera's flaws at once", async () => {
  const names = ['dust', 'fieldStop', 'vignetting', 'pixelPattern', 'linePattern', 'bayer', 'lag']
  const flaws = Object.fromEntries(names.map((name) => [name, true]))
  const lab = await openLab({ keys: simulator({ mounting: ASKEW, ...flaws }) })
  expectMounting(await calibrate(lab, { imager: 'scope', field: { ...field, width: 32 } }), ASKEW)
})

test.for([0.1, 5])('copes with pixels %d times the size that the driver gives', async (scale) => {
  const lab = await openLab({ rig: makeCamera({ mounting: { scale, rotation: -100 } }) })
  expectMounting(await calibrate(lab, { imager: 'rig' }), { scale, rotation: -100 })
})

test('gives a scale to a camera that has none, on a stage that it does not name', async () => {
  const lab = await openLab({
    rig: makeCamera({ mounting: ASKEW, hasScale: false, hasAxes: false }),
  })
  await expect(lab.api.start({ workflow: 'calibrate', input: { imager: 'rig' } })).rejects.toThrow(
    /give x/,
  )

  const result = await calibrate(lab, { imager: 'rig', field: { x: 0, y: 0 } })
  expectMounting(result, ASKEW)

  const frame = await frameAt(lab, 'rig', { x: 5, y: 7 })
  expect(frame.geometry).toMatchObject(result.matrix)
  expect(pixelToStage(frame.geometry, centrePixelOf(frame))).toEqual({
    x: expect.closeTo(5, 9),
    y: expect.closeTo(7, 9),
  })
})

test('later frames at any step have the measured geometry and say so, until it is dropped', async () => {
  const first = await openLab({ keys: simulator({ mounting: ASKEW }) })
  const { matrix } = await calibrate(first, { imager: 'scope', field })
  const lab = await first.reopen({ database: join(dirname(first.database), 'next.db') })

  const coarse = { ...field, step: 0.4 }
  const frame = await frameAt(lab, 'scope', coarse)
  expect(frame.geometry.perRow.x).toBeCloseTo(2 * matrix.perRow.x, 9)
  expect(frame.settings.calibration).toMatchObject({
    id: 1,
    reported: { perRow: { x: 0, y: 0.4 } },
  })

  const show = async () => (await lab.call('calibration.show', { imager: 'scope' })).result
  expect(await show()).toMatchObject({ calibrated: true, id: 1, matrix })

  await lab.call('calibration.drop', { imager: 'scope' })
  expect(await show()).toEqual({ calibrated: false })
  const plain = await frameAt(lab, 'scope', coarse)
  expect(plain.geometry.perRow).toEqual({ x: 0, y: 0.4 })
  expect(plain.settings).not.toHaveProperty('calibration')
})

test('track misses with a camera that is askew, and lands once it is calibrated', async () => {
  const lab = await openLab({ keys: simulator({ mounting: ASKEW, drift: false, backlash: false }) })
  const reference = await frameAt(lab, 'scope', { ...field, x: 0, y: 0 })
  async function track() {
    const input = {
      imager: 'scope',
      field: { ...field, x: 4, y: -3 },
      reference: reference.id,
      radius: 12,
    }
    return (await lab.settled(await lab.approved('track', input))).result
  }
  expect(await track()).toMatchObject({ found: false })

  await calibrate(lab, { imager: 'scope', field })
  const { found, x, y } = await track()
  expect(found).toBe(true)
  expect(Math.hypot(x, y)).toBeLessThan(field.step)
})

test('calibrating again does not compound the first calibration', async () => {
  const lab = await openLab({ rig: makeCamera({ mounting: ASKEW }) })
  await calibrate(lab, { imager: 'rig' })
  const again = await calibrate(lab, { imager: 'rig' })

  expectMounting(again, ASKEW)
  const { geometry } = await frameAt(lab, 'rig', {})
  expect(geometry.perColumn.x).toBeCloseTo(again.matrix.perColumn.x, 9)
  expect(geometry.perColumn.y).toBeCloseTo(again.matrix.perColumn.y, 9)
})

test('beside a limit it works away from it, and a travel past the limits is refused', async () => {
  const limits = { 'scope.x': [-80, 13], 'scope.y': [-10, 80] }
  const lab = await openLab({ keys: simulator({ backlash: 0.6 }, { limits }) })
  const input = { imager: 'scope', field }
  await expect(
    lab.api.start({ workflow: 'calibrate', input: { ...input, travel: 90 } }),
  ).rejects.toThrow(/outside the limits/)

  const result = await calibrate(lab, input)
  expectMounting(result, {})
  expect(result.backlash).toEqual({ x: expect.closeTo(0.6, 1), y: expect.closeTo(0.6, 1) })
})

const TROUBLES = {
  'a blank field': ['no-detail', (camera) => Object.assign(camera, { isDark: () => true })],
  'a stage that does not carry the sample': [
    'no-motion',
    (camera) => (camera.on.expose = async (_count, { x, y }) => (camera.offset = { x, y })),
  ],
  'one dead axis': [
    'no-motion',
    (camera) => (camera.on.expose = async (_count, { y }) => (camera.offset = { x: 0, y })),
  ],
  'a sample that slips': [
    'poor-fit',
    (camera) =>
      (camera.on.expose = async (count) => (camera.offset = { x: count > 4 ? 1 : 0, y: 0 })),
  ],
}

test.for(Object.keys(TROUBLES))('keeps nothing, and goes back, with %s', async (trouble) => {
  const [outcome, cause] = TROUBLES[trouble]
  const camera = makeCamera()
  cause(camera)
  const lab = await openLab({ rig: camera })

  const result = await calibrate(lab, { imager: 'rig' })
  expect(result.outcome).toBe(outcome)
  expect(result).not.toHaveProperty('lag')
  expect(camera.values).toMatchObject({ x: 0, y: 0 })
  expect(existsSync(join(dirname(lab.database), 'fiducial-notebook.sqlite'))).toBe(false)
})

test('killed midway, it resumes to the same calibration', async () => {
  const keys = simulator({ mounting: ASKEW })
  const input = { imager: 'scope', field }
  expectMounting(await killAndResume({ keys, workflow: 'calibrate', input }), ASKEW)
})
