import { join } from 'node:path'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { seededRandom } from '../../../common/random.ts'
import { flawedCamera } from '../../support/flaws.ts'
import { killAndResume } from '../../support/kill-and-resume.ts'
import { openLab } from '../../support/open-lab.ts'
import { makeRig } from '../../support/rig.ts'
import {
  counted,
  crop,
  frameOf,
  mapped,
  sceneOf,
  spots,
  texture,
  viewOf,
} from '../../support/scenes.ts'
import { scratchFolder } from '../../support/scratch.ts'

const PIXEL = 0.065
const textured = texture(500, 1.5, seededRandom('track'))
const field = { x: 16, y: 16, width: 96 * PIXEL, height: 64 * PIXEL, step: PIXEL }

/** A camera on the rig's stage, with frame 1 taken of `field`. The test then sets `world.drift`. */
async function openCamera(options = {}) {
  const { scene = textured, camera = {}, keys = {}, hasAxes = true, flaws = [], lag = 0 } = options
  const rig = makeRig()
  const random = seededRandom('camera')
  const world = { scene, drift: { x: 0, y: 0 }, lies: {} }
  const through = flawedCamera(flaws, { width: 96, height: 64 }, seededRandom('flaws'))
  const exposures = []

  async function connect(...args) {
    const instrument = await rig.driver.connect(...args)
    async function acquire(at, ...rest) {
      await instrument.imager.acquire(at, ...rest)
      const view = { x: at.x, y: at.y, width: 96, height: 64, drift: world.drift, ...camera }
      const { geometry } = viewOf(world.scene, PIXEL, view)
      const [{ pixels }] = viewOf(world.scene, PIXEL, { ...view, ...world.lies }).channels
      exposures.push(through({ ...view, values: pixels }))
      return frameOf(counted(exposures.at(-1 - lag) ?? exposures[0], 2000, random), geometry)
    }
    const axes = hasAxes ? instrument.imager.axes : undefined
    return { ...instrument, imager: { ...instrument.imager, axes, acquire } }
  }

  const lab = await openLab({
    rig,
    keys,
    drivers: { rig: async () => ({ ...rig.driver, connect }) },
  })
  await lab.call('rig.acquire_image', field)
  Object.assign(rig.values, { x: 1, y: 2 })

  async function track(more = {}) {
    const input = { imager: 'rig', field, reference: 1, ...more }
    const { error, result } = await lab.settled(await lab.approved('track', input))
    expect(error).toBeNull()
    return result
  }
  return { ...lab, world, track }
}

const near = (x, y) => ({ x: expect.closeTo(x, 1.5), y: expect.closeTo(y, 1.5) })

async function saved(scene) {
  const path = join(scratchFolder(), 'reference.png')
  const raw = { width: scene.width, height: scene.height, channels: 1 }
  const bytes = Uint8ClampedArray.from(scene.values, (value) => 255 * value)
  await sharp(bytes, { raw }).toFile(path)
  return path
}

test('takes two frames while the reference is in the field, and then one if nothing has moved', async () => {
  const lab = await openCamera()
  lab.world.drift = { x: 1.7, y: -1.1 }

  const { x, y, ...first } = await lab.track()
  expect(first).toMatchObject({ found: true, drift: near(1.7, -1.1), acquisitions: 2, lag: 0 })
  expect(lab.rig.values).toMatchObject({ x, y })

  const again = await lab.track({ field: { ...field, x, y } })
  expect(again).toMatchObject({ found: true, drift: near(0, 0), acquisitions: 1 })
})

test.each([
  ['a texture', textured],
  [
    'dark beads that look like dust',
    mapped(spots(500, 900, 1.5, seededRandom('beads')), (v) => Math.exp(-v)),
  ],
])('the first time that %s seems not to have moved, it looks aside', async (_name, scene) => {
  const lab = await openCamera({ scene })

  expect(await lab.track()).toMatchObject({ found: true, drift: near(0, 0), acquisitions: 3 })
  expect(lab.rig.values).toMatchObject(near(16, 16))
})

test.each([[['dust']], [['field stop', 'pixel pattern']], [['vignetting', 'Bayer mosaic']]])(
  'under %j it follows a faint sample, and finds nothing on a blank field',
  async (flaws) => {
    const lab = await openCamera({ scene: mapped(textured, (value) => 0.7 + 0.5 * value), flaws })
    for (const [x, y] of [
      [0.13, -0.1],
      [0.9, 0.6],
    ]) {
      lab.world.drift = { x, y }
      expect(await lab.track()).toMatchObject({ found: true, drift: near(x, y) })
    }

    const blank = await openCamera({ scene: mapped(textured, () => 1), flaws })
    expect(await blank.track({ radius: 4 })).toMatchObject({ found: false, outcome: 'not-found' })
  },
)

test('is not held by bright specks on the camera once the sample has gone', async () => {
  const lab = await openCamera({ scene: mapped(textured, () => 0.2) })
  const specks = spots(500, 300, 2, seededRandom('specks'))
  Object.assign(lab.world, { scene: specks, lies: { x: 16, y: 16 } })
  const { result } = await lab.call('rig.acquire_image', field)

  expect(await lab.track({ reference: result.frame, radius: 4 })).toMatchObject({ found: false })
})

test.each([
  [1, { x: 0, y: 0 }],
  [1, { x: 1.7, y: -1.1 }],
  [1, { x: -5.3, y: 0.4 }],
  [2, { x: 0.5, y: 0.4 }],
])('allows for a camera that lags by %d after a drift of %j, and says so', async (lag, drift) => {
  const lab = await openCamera({ lag })
  lab.world.drift = drift

  expect(await lab.track()).toMatchObject({
    found: true,
    drift: near(drift.x, drift.y),
    lag,
    warning: expect.stringContaining('rig lags by'),
  })
})

test.each([
  ['a plain camera', {}],
  ['a rotated camera', { camera: { degrees: 25 } }],
  ['a flipped camera on its side', { camera: { degrees: 90, flip: true } }],
  ['an imager with no axes', { hasAxes: false }],
])('spirals out to a reference that has left the field of %s', async (_name, options) => {
  const lab = await openCamera(options)
  lab.world.drift = { x: -7.3, y: 5.2 }

  expect(await lab.track()).toMatchObject({ found: true, ...near(8.7, 21.2) })
  expect(lab.rig.values).toMatchObject(near(8.7, 21.2))
})

test("takes a file with no pixel size to have the field's, and the field to be where the stage is", async () => {
  const lab = await openCamera()
  const reference = await saved(crop(textured, 200, 300, 81))
  Object.assign(lab.rig.values, { x: 14, y: 21 })

  const result = await lab.track({ reference, field: { ...field, x: undefined, y: undefined } })

  expect(result).toMatchObject({ ...near(15.6, 22.1), drift: near(1.6, 1.1) })
})

test.each([
  ['a grating', sceneOf(500, 500, (x, y) => 0.5 + 0.4 * Math.sin(x / 2 + y / 5))],
  ['a blank field', sceneOf(500, 500, () => 0.5)],
  ['a sample that was swapped', textured, texture(500, 1.5, seededRandom('another'))],
])('finds nothing on %s, and goes back', async (_name, scene, later = scene) => {
  const lab = await openCamera({ scene })
  Object.assign(lab.world, { scene: later, drift: { x: 0.3, y: 0.2 } })

  expect(await lab.track({ radius: 4 })).toMatchObject({
    found: false,
    outcome: 'not-found',
    x: null,
  })
  expect(lab.rig.values).toMatchObject({ x: 1, y: 2 })
})

test('keeps within the limits, and says where it saw a reference that they put out of reach', async () => {
  const lab = await openCamera({ keys: { limits: { 'rig.x': [0, 21] } } })
  lab.world.drift = { x: 3.5, y: 0 }

  const { outcome, reason } = await lab.track()

  expect(outcome).toBe('out-of-reach')
  expect(reason).toMatch(/seen at \(19\.(49|5)/)
  expect(lab.rig.values).toMatchObject({ x: 1, y: 2 })
})

test('gives up when each correction makes things worse', async () => {
  const lab = await openCamera()
  lab.world.lies = { flip: true }
  const { result } = await lab.call('rig.acquire_image', field)
  lab.world.drift = { x: 0, y: 0.15 }

  expect(await lab.track({ reference: result.frame })).toMatchObject({
    found: false,
    reason: expect.stringContaining('calibrate'),
  })
})

test.each([
  [{ field: { ...field, x: 49 } }, /edge at 52.12 um is outside the limits/],
  [{ field: { width: 0.5, height: 0.5, step: 0.01 }, radius: 40 }, /more than 2500 images/],
  [{ reference: 'absent.png' }, /absent\.png/],
])('refuses %j before anything moves', async (more, message) => {
  const lab = await openCamera()
  const input = { imager: 'rig', field, reference: 1, ...more }

  await expect(lab.api.start({ workflow: 'track', input })).rejects.toThrow(message)
  expect(lab.rig.ledger).toHaveLength(1)
})

test('resumes after a kill to the same answer, repeating nothing', async () => {
  const sample = await saved(textured)
  const scope = { driver: 'simulated-microscope', sample, travelMs: false, focusShift: false }
  const reference = await saved(crop(textured, 120, 260, 64))
  const input = { imager: 'scope', reference, field: { x: 0, y: 0, width: 6.4, step: 0.1 } }

  const result = await killAndResume({ keys: { instruments: { scope } }, workflow: 'track', input })

  expect(Math.hypot(result.x + 9.8, result.y - 4.2)).toBeLessThan(0.1)
  expect(result.acquisitions).toBeGreaterThan(4)
})
