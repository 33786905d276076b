import { describe, expect, test } from 'vitest'
import { seededRandom } from '../../../../common/random.ts'
import {
  registerFrames,
  registerOnThisThread,
} from '../../../../main/analysis/registration/register.ts'
import { CONDITIONS, pairOf } from '../../../bench/registration/pairs.ts'
import {
  blurred,
  counted,
  crop,
  frameOf,
  mapped,
  SAMPLES,
  sampleScene,
  sceneOf,
  spots,
  texture,
  viewOf,
} from '../../../support/scenes.ts'
import { testData } from '../../../support/test-data.ts'

const scene = texture(300, 2, seededRandom('scene'))
const reference = crop(scene, 80, 80, 128, 96)
const moved = (dx, dy, of = scene) => crop(of, 80 - dx, 80 - dy, 128, 96)
const register = (a, b) => registerOnThisThread(frameOf(a), frameOf(b))

function expectShift({ dx, dy, reliable }, x, y, within = 0.05) {
  expect(Math.hypot(dx - x, dy - y)).toBeLessThan(within)
  expect(reliable).toBe(true)
}

test.each([
  [0, 0],
  [3.3, -7.6],
  [-51.5, 38.25],
])('finds a shift of (%d, %d) pixels', async (dx, dy) => {
  expectShift(await register(reference, moved(dx, dy)), dx, dy)
})

test('is not misled by blur in one image, or by a smooth scene', async () => {
  expectShift(await register(reference, moved(9.4, 5.2, blurred(scene, 3))), 9.4, 5.2, 0.1)

  const smooth = blurred(scene, 5)
  expectShift(await register(moved(0, 0, smooth), moved(20.4, -11, smooth)), 20.4, -11, 0.1)
})

test('follows a single bead on an empty ground', async () => {
  const bead = (at) => sceneOf(96, 96, (x, y) => Math.exp(-((x - at) ** 2 + (y - 40) ** 2) / 20))
  expectShift(await register(bead(30), bead(52.5)), 22.5, 0)
})

test.for(SAMPLES)('registers crops of %s in every condition', async (name, context) => {
  const sample = await sampleScene(testData(context), name)

  for (const condition of CONDITIONS) {
    const pair = pairOf(sample, condition, seededRandom(name, condition.name))
    const { dx, dy } = await register(pair.reference, pair.image)
    expect(Math.hypot(dx - pair.shift.x, dy - pair.shift.y), condition.name).toBeLessThan(1)
  }
})

describe('gives the same answer', () => {
  test.each([
    ['for values around 1e-12', (value) => value * 1e-12],
    ['on an offset of 1e9', (value) => value + 1e9],
    ['with fixed hot pixels', (value, i) => (i % 397 < 2 ? 65_535 : value)],
    [
      'with a fixed cluster of them',
      (value, i) => (i % 128 > 40 && i % 128 < 44 && i >> 8 === 20 ? 4095 : value),
    ],
    ['with scattered NaN and infinities', (value, i) => [Number.NaN, Infinity][i % 53] ?? value],
    ['with a band of NaN', (value, i) => (Math.abs((i % 128) - 60) < 8 ? Number.NaN : value)],
    ['with the largest float for missing data', (value, i) => (i % 11 ? value : -3.4e38)],
    ['with fixed stripes', (value, i) => value + 0.1 * Math.sin((i % 128) ** 2)],
    ['under uneven light', (value, i) => value * (1 + (i % 128) / 64)],
  ])('%s', async (_name, spoil) => {
    const result = await register(mapped(reference, spoil), mapped(moved(6.5, -4.2), spoil))
    expectShift(result, 6.5, -4.2, 0.15)
  })
})

describe('is not reliable', () => {
  const both = (valueAt) =>
    [0, 5.3].map((by) => sceneOf(128, 128, (x, y) => valueAt(x + by, y + by)))
  const noisy = (pair, random) => pair.map((each) => counted(each, 300, random))
  const twice = (make) => [make(), make()]

  test.each([
    ['a constant', () => both(() => 7)],
    ['nothing but NaN', () => both(() => Number.NaN)],
    ['a slope', () => both((x, y) => x + 2 * y)],
    [
      'noise',
      (random) =>
        noisy(
          both(() => 1),
          random,
        ),
    ],
    [
      'noise with fixed hot pixels',
      (random) =>
        noisy(
          both(() => 1),
          random,
        ).map((each) => mapped(each, (v, i) => (i % 501 ? v : 4095))),
    ],
    ['a grating', () => both((x) => Math.sin(x / 2))],
    [
      'a slanted grating',
      (random) =>
        noisy(
          both((x, y) => 1 + Math.sin(x / 2 + y / 3)),
          random,
        ),
    ],
    [
      'a lattice',
      (random) =>
        noisy(
          both((x, y) => 1 + Math.sin(x / 2) * Math.sin(y / 2)),
          random,
        ),
    ],
    [
      'a straight edge',
      (random) =>
        noisy(
          both((x, y) => 2 + Math.tanh(x - y / 2 - 30)),
          random,
        ),
    ],
    ['unrelated textures', (random) => twice(() => texture(128, 1.5, random))],
    ['unrelated smooth images', (random) => twice(() => texture(128, 6, random))],
    [
      'unrelated sparse images',
      (random) =>
        noisy(
          twice(() => spots(128, 8, 2, random)),
          random,
        ),
    ],
  ])('on %s', async (name, make) => {
    const { dx, dy, confidence, reliable } = await register(...make(seededRandom(name)))

    expect(reliable).toBe(false)
    expect([dx, dy, confidence].every(Number.isFinite)).toBe(true)
  })
})

describe('in stage units', () => {
  // One pixel of the scene is 0.065 um.
  const before = viewOf(scene, 0.065, { x: 9.5, y: 9.5, width: 120, height: 80 })
  const drift = { x: 0.4, y: -0.7 }

  test.each([
    ['at another place', { x: 10.5, y: 9 }],
    ['of another size', { width: 70, height: 150 }],
    ['with larger pixels', { zoom: 0.6, width: 80 }],
    ['with smaller pixels', { zoom: 1.7, width: 160, height: 160 }],
    ['that is rotated', { degrees: 30 }],
    ['that is rotated by 90 degrees and flipped', { degrees: 90, flip: true }],
  ])("gives the sample's drift from a frame %s", async (_name, view) => {
    const field = { x: 9.5, y: 9.5, width: 120, height: 80, ...view }
    const { shift, offset, reliable } = await registerFrames(
      before,
      viewOf(scene, 0.065, { ...field, drift }),
    )

    expect(reliable).toBe(true)
    expect(Math.hypot(shift.x - drift.x, shift.y - drift.y)).toBeLessThan(0.01)
    expect(Math.hypot(field.x + offset.x - 9.9, field.y + offset.y - 8.8)).toBeLessThan(0.01)
  })

  test("converts the reference's unit", async () => {
    const inMm = viewOf(scene, 0.000065, {
      x: 0.0095,
      y: 0.0095,
      width: 120,
      height: 80,
      unit: 'mm',
    })
    const after = viewOf(scene, 0.065, { x: 9.5, y: 9.5, width: 120, height: 80, drift })

    expect(await registerFrames(inMm, after)).toMatchObject({
      unit: 'um',
      shift: { x: expect.closeTo(0.4, 2), y: expect.closeTo(-0.7, 2) },
    })
  })

  test('says nothing if a frame has no geometry', async () => {
    expect(await registerFrames(frameOf(reference), before)).toMatchObject({ shift: null })
  })
})

test('refuses a line scan', async () => {
  const line = frameOf(crop(scene, 0, 0, 200, 1))
  await expect(registerFrames(line, line)).rejects.toThrow('200 x 1 pixels is too small')
})
