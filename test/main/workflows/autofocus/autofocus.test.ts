import { describe, expect, test } from 'vitest'
import { killAndResume } from '../../../support/kill-and-resume.ts'
import { openLab } from '../../../support/open-lab.ts'
import { testData } from '../../../support/test-data.ts'
import { empty, expectFocused, focus, INPUT, oneDisc } from './focus.ts'
import { makeFocusRig, makeStackRig } from './focus-rig.ts'
import { paintDisc, spots } from './optics.ts'

describe('by sharpness', () => {
  test('ends at the best value, not the last one tried, in 8 acquisitions or fewer', async () => {
    const { lab, rig, result } = await focus()
    const tried = lab.store.measurements.where('true').map(({ position }) => position[0].value)

    expectFocused({ rig, result }, 3, 0.2)
    expect(result).toMatchObject({ confirmed: true, acquisitions: rig.frames })
    expect(tried).toHaveLength(rig.frames)
    expect(tried.at(-1)).not.toBeCloseTo(result.value, 0)
    expect(rig.frames).toBeLessThanOrEqual(8)
  })

  const stuck = (pixels) => {
    for (let row = 20; row < 26; row++) pixels.fill(65_535, row * 64 + 30, row * 64 + 37)
  }
  const hot = (pixels) => {
    for (let index = 0; index < pixels.length; index += 151) pixels[index] = 65_535
  }

  test.for([
    ['hot pixels', { spoil: hot }],
    ['a saturated patch of the detector', { spoil: stuck }],
    ['a spot that saturates', { scene: paintDisc(spots(1), { x: 120, y: 135, radius: 2 }, 2000) }],
    ['a beam that dims', { light: (frame) => 0.75 ** frame }],
    ['a beam that is lost for a frame', { light: (frame) => (frame === 3 ? 0 : 1) }],
    [
      'a beam that is lost for three frames',
      { light: (frame) => (frame > 2 && frame < 6 ? 0 : 1) },
    ],
    ['few counts', { counts: 20 }],
    ['a disc of blur', { blur: 'disc' }],
    ['blur with long tails', { blur: 'long-tailed' }],
    ['astigmatism', { blur: 'astigmatic' }],
    ['a start outside the range', { start: 25 }],
  ])('finds the same focus with %s', async ([_name, options]) => {
    expectFocused(await focus(options))
  })

  test('finds the focus where blur grows faster on one side', async () => {
    expectFocused(await focus({ blur: 'asymmetric' }), 3, 1)
  })

  test('finds a focus so narrow that most frames are featureless', async () => {
    expectFocused(await focus({ focus: 6.3, depth: 0.04 }), 6.3, 0.04)
  })

  test('is not taken in by dust on the detector, which is sharp at every focus', async () => {
    const dust = (pixels) => {
      for (let row = 20; row < 25; row++) {
        for (let index = row * 64 + 30; index < row * 64 + 35; index++) pixels[index] *= 0.3
      }
    }
    expectFocused(await focus({ spoil: dust, depth: 0.2 }), 3, 0.2)
  })

  test('works on a range of a thousandth, far from zero', async () => {
    const options = { start: 4250, focus: 4250.0009, depth: 4e-5 }
    expectFocused(await focus(options, { range: [4250, 4250.001] }), 4250.0009, 2e-5)
  })

  test.for([
    [14, 10],
    [-13, -10],
  ])('says at-edge, and goes there, when the focus is at %d', async ([beyond, value]) => {
    const { lab, rig, result } = await focus({ focus: beyond, backlash: 0.3 })
    expect(lab.store.runs.get(1)).toMatchObject({ status: 'completed', ending: 'warning' })
    expect(result).toMatchObject({ outcome: 'at-edge', value })
    expect(rig.values.z).toBe(value)
  })

  test('tells a focus near the end from one beyond it', async () => {
    expectFocused(await focus({ focus: 9.2 }), 9.2)
  })

  test.for([
    ['pure noise', { scene: empty() }],
    [
      'noise, hot pixels and a dimming beam',
      { scene: empty(), spoil: hot, light: (n) => 0.9 ** n },
    ],
    ['black frames', { spoil: (pixels) => pixels.fill(0) }],
    ['an image that never changes', { depth: 1e6 }],
  ])('says no-focus on %s, and goes back to the start', async ([_name, options]) => {
    const { rig, result } = await focus({ ...options, start: 12 }, { budget: 12 })
    expect(result).toMatchObject({ outcome: 'no-focus', value: 12, acquisitions: 12 })
    expect(rig.values).toEqual({ x: 0, y: 0, z: 12 })
  })

  test('keeps to a small budget, and says that the answer is not confirmed', async () => {
    const { rig, result } = await focus({}, { budget: 3 })
    expectFocused({ rig, result }, 3, 1)
    expect(result).toMatchObject({ acquisitions: 3, confirmed: false })
    expect(rig.frames).toBe(3)
  })
})

describe('a feature that the border cuts', () => {
  const scene = paintDisc(empty(), { x: 163, y: 120, radius: 5 }, 1)
  const options = { scene, blur: 'disc', depth: 0.5, counts: 300 }

  test('is brought into the field, which goes back afterwards', async () => {
    const { rig, result } = await focus(options)
    expectFocused({ rig, result })
    expect(result).toMatchObject({ confirmed: true, acquisitions: rig.frames })
    expect(rig.values).toMatchObject({ x: 0, y: 0 })
  })

  test.for([
    ['must be kept still', {}, { follow: false }],
    ['is at its limit', { stageLimits: [-32, 32] }, {}],
  ])('confirms nothing if the field %s', async ([_name, more, input]) => {
    const { result } = await focus({ ...options, ...more }, input)
    expect(result).toMatchObject({ confirmed: false, note: expect.stringContaining('border') })
  })
})

describe('backlash', () => {
  test.for([-6, 3, 8])('is taken up within the range, with the focus at %d', async (at) => {
    const { rig, result } = await focus({ focus: at, start: 9, backlash: 2, limits: [-10, 10] })
    expectFocused({ rig, result }, at)
  })

  test("is left to the driver's own overshoot, if it has one", async () => {
    const { lab, rig, result } = await focus({ backlash: 1, overshoot: 1.5 })
    expectFocused({ rig, result })
    expect(lab.store.calls.where(`tool = 'rig.set'`)).toHaveLength(rig.frames + 1)
  })
})

describe('when focusing moves the image', () => {
  const moving = {
    scene: oneDisc(5),
    start: -5,
    focus: 7,
    depth: 2,
    shift: { x: 7, y: -4 },
    step: 0.065,
  }

  test.for([
    ['a scanner', {}],
    ['a camera that is upside down', { flipped: true }],
    ['an imager with no axes', { hasAxes: false }],
  ])('%s follows a feature that would leave the field', async ([_name, options]) => {
    const { rig, result } = await focus({ ...moving, ...options }, { field: { x: 0, y: 0 } })

    expectFocused({ rig, result }, 7, 1)
    expect(Math.hypot(result.x / 0.065 - 42, result.y / 0.065 + 24)).toBeLessThan(4)
    if (options.hasAxes !== false) expect(rig.values).toMatchObject({ x: result.x, y: result.y })
  })

  test('a grating, which fits in many places, leaves the stage where it is', async () => {
    const scene = empty().map((_, index) => Number(index % 8 < 4))
    const { rig, result } = await focus({ scene, blur: 'disc' })
    expectFocused({ rig, result })
    expect(rig.values).toMatchObject({ x: 0, y: 0 })
  })

  test('the field stops at the limits', async () => {
    const { rig, result } = await focus({
      shift: { x: 3, y: 0 },
      start: -3,
      stageLimits: [-40, 40],
    })
    expectFocused({ rig, result })
    expect(rig.values.x).toBe(8)
  })

  test('a field that is kept still compares the parts that frames share', async () => {
    const { rig, result } = await focus({ shift: { x: 4, y: 2 } }, { follow: false })
    expectFocused({ rig, result })
    expect(rig.values).toMatchObject({ x: 0, y: 0 })
  })
})

test.for([
  { file: 'lightsheet.tif', pages: 17, best: 9 },
  { file: 'brightfield.tif', pages: 34, best: 17 },
])('comes within 2 slices on $file', async ({ file, pages, best }, context) => {
  const rig = await makeStackRig(testData(context, 'focus-stack', file), pages, 2)
  expectFocused(await focus(rig, { range: [0, pages - 1], field: { x: 0, y: 0 } }), best, 2)
})

test('late frames of a transparent sample confirm no false valley', async (context) => {
  const rig = await makeStackRig(testData(context, 'focus-stack', 'brightfield.tif'), 34, 33, 1)
  const { result } = await focus(rig, { range: [0, 33], field: { x: 0, y: 0 } })
  expect(result.lag).toBe(1)
  expect(!result.confirmed || Math.abs(result.value - 17) <= 2).toBe(true)
})

test.for([
  [{ range: [-10, 60] }, 'rig.z: 60 um is outside the limits'],
  [{ range: [5, -5] }, 'low below high'],
  [{ field: { x: 9990 } }, "the field's edge"],
  [{ parameter: 'rig.x' }, 'moves the field'],
  [{ line: { length: 5 } }, 'a line needs method: line-width'],
  [{ method: 'min-contrast', follow: true }, "can't follow"],
])('refuses %j before anything moves', async ([input, message]) => {
  const rig = makeFocusRig({ limits: [-50, 50] })
  const { api } = await openLab({ rig })

  const started = api.start({ workflow: 'autofocus', input: { ...INPUT, ...input } })
  await expect(started).rejects.toThrow(message)
  expect(rig).toMatchObject({ sent: [], frames: 0 })
})

test('killed midway on the simulator, it resumes to the same focus', async () => {
  const scope = { driver: 'simulated-microscope', travelMs: 0, bestFocus: 4 }
  const input = {
    imager: 'scope',
    parameter: 'scope.z',
    range: [-20, 20],
    field: { width: 9.6, step: 0.1 },
  }

  const { outcome, value } = await killAndResume({
    keys: { instruments: { scope } },
    workflow: 'autofocus',
    input,
  })
  expect(outcome).toBe('focused')
  expect(value).toBeCloseTo(4, 0)
})
