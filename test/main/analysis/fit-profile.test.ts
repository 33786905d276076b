import { execFileSync, spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { fitProfileHere as fit } from '../../../main/analysis/profile/fit-profile.ts'
import { normalNoise } from '../../support/normal-noise.ts'
import { openLab } from '../../support/open-lab.ts'

const positions = Array.from({ length: 101 }, (_, index) => 4200 + index)

const bell = (x, width, centre = 4250.3) => 0.5 ** (((x - centre) / (width / 2)) ** 2)

/** The bell's running integral, from 0 to 1. */
function ramp(x, width) {
  let sum = 0
  for (let t = x - 0.025; t > 4100; t -= 0.05) sum += 0.05 * bell(t, width)
  return sum / (width * 1.064467)
}

function noisy(values, deviation, seed = 1) {
  const normal = normalNoise(seed)
  return values.map((value) => value + deviation * normal())
}

test.for([
  ['a narrow peak on a large background', 'peak', 2, 100, (x) => 1e6 + 100 * bell(x, 2)],
  ['a dip', 'dip', 12, -100, (x) => 500 - 100 * bell(x, 12)],
  ['a rising edge', 'edge', 8, 100, (x) => 100 * ramp(x, 8)],
  ['a wide falling edge', 'edge', 35, -100, (x) => -100 * ramp(x, 35)],
  ['a peak on a steep slope', 'peak', 6, 100, (x) => 20 * x + 100 * bell(x, 6)],
  ['a Lorentzian', 'peak', 8, 100, (x) => 100 / (1 + ((x - 4250.3) / 4) ** 2)],
])('measures %s', async ([, shape, width, amplitude, signal]) => {
  const found = await fit(positions, noisy(positions.map(signal), 1))

  expect(found.shape).toBe(shape)
  expect(Math.abs(found.centre - 4250.3)).toBeLessThan(3 * found.centreError)
  expect(Math.abs(found.width - width)).toBeLessThan(3 * found.widthError)
  expect(found.widthError).toBeLessThan(width / 10)
  expect(found.amplitude / amplitude).toBeCloseTo(1, 0.5)
})

test('finds nothing in noise, with or without hot points', async () => {
  for (let seed = 0; seed < 40; seed++) {
    const values = noisy(Array(101).fill(50), 3, seed)
    if (seed % 2) for (const at of [seed, seed + 1, seed + 30, seed + 32]) values[at] = 65_535

    expect(await fit(positions, values)).toMatchObject({ shape: 'none', width: null })
  }
})

test.for([
  ['a constant', positions.map(() => 7)],
  ['a straight line', positions.map((x) => 0.1 * x)],
  ['no readings', positions.map(() => null)],
  ['a few stray counts', positions.map((x) => ({ 4249: 1, 4250: 3, 4251: 1 })[x] ?? 0)],
  ['half a peak', positions.map((x) => bell(x, 20, 4302))],
])('finds nothing in %s', async ([, values]) => {
  expect((await fit(positions, values)).shape).toBe('none')
})

test('hot points, gaps, order and scale leave the width as it is', async () => {
  const values = noisy(
    positions.map((x) => 10 + bell(x, 10)),
    0.01,
  )
  const spoilt = values.map((value, i) => ([0, 20, 22, 47, 80, 81].includes(i) ? 900 : value))
  const tiny = spoilt.map((value, i) => (i % 13 === 5 ? null : value * 1e-12))
  const found = await fit(positions.toReversed(), tiny.toReversed())

  expect(found.width).toBeCloseTo(10, 0.5)
  expect(found.background * 1e12).toBeCloseTo(10, 1)
})

test('an edge between two points is placed within that gap', async () => {
  const found = await fit(
    positions,
    positions.map((x) => (x > 4260.9 ? 80 : 20)),
  )
  expect(found).toMatchObject({ shape: 'edge', widthError: expect.closeTo(1) })
  expect(Math.abs(found.centre - 4260.5)).toBeLessThan(found.centreError)
})

test('one standard error covers the truth two times in three, under counting noise', async () => {
  const covered = { centre: 0, width: 0 }

  for (let seed = 0; seed < 150; seed++) {
    const normal = normalNoise(seed)
    const means = positions.map((x) => 20 + 1000 * bell(x, 12))
    const counts = means.map((mean) => mean + Math.sqrt(mean) * normal())
    const found = await fit(positions, counts)

    covered.centre += Number(Math.abs(found.centre - 4250.3) < found.centreError) / 150
    covered.width += Number(Math.abs(found.width - 12) < found.widthError) / 150
  }
  expect(covered).toEqual({ centre: expect.closeTo(0.68, 0.7), width: expect.closeTo(0.68, 0.7) })
})

const CURVE_FIT = `
import json, sys, numpy as np
from scipy.optimize import curve_fit
x, y = map(np.array, json.load(sys.stdin))
model = lambda x, c, w, a, b, s: b + s * (x - 4250) + a * 0.5 ** ((2 * (x - c) / w) ** 2)
best, covariance = curve_fit(model, x, y, [4250, 10, 1, 0, 0])
print(json.dumps([*best[:2], *np.sqrt(np.diag(covariance))[:2]]))`

test("agrees with SciPy's curve_fit", async (context) => {
  const hasScipy = (python) => spawnSync(python, ['-c', 'import scipy']).status === 0
  const python = ['/usr/bin/python3', 'python3'].find(hasScipy)
  context.skip(!python, 'SciPy is not installed')

  const values = noisy(
    positions.map((x) => bell(x, 20)),
    0.05,
  )
  const input = JSON.stringify([positions, values])
  const [centre, width, centreError, widthError] = JSON.parse(
    execFileSync(python, ['-c', CURVE_FIT], { input, encoding: 'utf8' }),
  )
  const found = await fit(positions, values)

  expect([found.centre, found.width]).toEqual([expect.closeTo(centre, 3), expect.closeTo(width, 3)])
  for (const ratio of [found.centreError / centreError, found.widthError / widthError]) {
    expect(ratio).toBeGreaterThan(0.999)
    expect(ratio).toBeLessThan(1.3)
  }
})

test("profile.fit gives the same for a line scan's frame as for its numbers", async () => {
  const scope = { driver: 'simulated-microscope', travelMs: false }
  const lab = await openLab({ keys: { instruments: { scope } } })
  const line = { x: 7, y: 0.4, length: 2.4, step: 0.05, angle: 90 }
  const { frame, positions, values } = (await lab.call('scope.line_scan', line)).result

  const ofFrame = (await lab.call('profile.fit', { image: frame })).result
  const ofNumbers = (await lab.call('profile.fit', { positions, values })).result

  expect(ofNumbers.width).toBeGreaterThan(0)
  expect(ofFrame).toMatchObject({
    unit: 'um',
    width: expect.closeTo(ofNumbers.width, 5),
    x: expect.closeTo(7, 5),
    y: expect.closeTo(0.4 + ofNumbers.centre, 5),
  })
})

test('profile.fit refuses an image of many rows, and numbers that do not pair up', async () => {
  const lab = await openLab()
  const { frame } = (await lab.call('rig.acquire_image', {})).result

  expect((await lab.call('profile.fit', { image: frame })).error).toContain('this is 8 x 8')
  await expect(lab.call('profile.fit', { positions: [1, 2], values: [1] })).rejects.toThrow(
    'one value for each position',
  )
})
