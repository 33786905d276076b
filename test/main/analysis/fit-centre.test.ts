import { execFileSync, spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { fitCentreHere as fit } from '../../../main/analysis/profile/fit-profile.ts'
import { bell, even, SOUND, scanOf, UNSOUND } from './scan-curves.ts'

const seeds = (count) => Array.from({ length: count }, (_, index) => index + 1)
const share = (all, test) => all.filter(test).length / all.length

test('finds each kind of feature, with errors that cover its centre as often as they should', async () => {
  const misses = []

  for (const [name, [shape, mean, places]] of Object.entries(SOUND)) {
    for (const seed of seeds(10)) {
      const { centre, positions, counts } = scanOf(mean, seed, places)
      const found = await fit(positions, counts, shape)

      expect(found, `${name} ${seed}`).toMatchObject({ reliable: true })
      expect(found.centreError, name).toBeLessThan(found.width / 10)
      misses.push(Math.abs(found.centre - centre) / found.centreError)
    }
  }
  expect(share(misses, (miss) => miss < 1)).toSatisfy((it) => it > 0.63 && it < 0.85)
  expect(share(misses, (miss) => miss < 2)).toBeGreaterThan(0.92)
}, 30_000)

test.for(Object.entries(UNSOUND))('finds no centre in: %s', async ([, [shape, mean, spoil]]) => {
  for (const seed of seeds(6)) {
    const { positions, counts } = scanOf(mean, seed, even([21, 41, 61][seed % 3]))
    const found = await fit(positions, spoil ? counts.map(spoil) : counts, shape)
    expect(found, `seed ${seed}`).toMatchObject({ reliable: false, reason: expect.any(String) })
  }
})

test('direction, scale, a hot point and a few marked ones leave the centre as it is', async () => {
  const { centre, positions, counts } = scanOf(SOUND.Gaussian[1], 1)
  const spoilt = counts.map((count, i) => (i === 3 ? 1e5 : i % 7 === 0 ? null : count))

  for (const [size, offset, gain] of [
    [1e-9, 0, 1e-15],
    [-0.01, 7112, 1e20],
  ]) {
    const found = await fit(
      positions.map((x) => offset + size * x),
      spoilt.map((count) => count && count * gain),
      'peak',
    )
    expect((found.centre - offset) / size).toBeCloseTo(centre, 1.7)
    expect(found.width / Math.abs(size)).toBeCloseTo(0.4, 1.3)
  }
})

test.for([
  ['the top of a broad peak', (x) => bell(x, 0.3, 2.35), 0.3],
  ['a trapezium', (x) => Math.max(0, Math.min(1, (0.53 - Math.abs(x - 0.1)) / 0.2)), 0.1],
  ['a box', (x) => Number(Math.abs(x - 0.1) < 0.33), 0.1],
])('finds %s with no noise at all', async ([, signal, centre]) => {
  expect((await fit(even(41), even(41).map(signal), 'peak')).centre).toBeCloseTo(centre, 3)
})

const CURVE_FIT = `
import json, sys, numpy as np
from scipy.optimize import curve_fit
model = lambda x, c, w, a, b, s: b + s * x + a * 0.5 ** ((2 * (x - c) / w) ** 2)
def fit(x, y):
    best, covariance = curve_fit(model, np.array(x), y, [0, 0.4, 1000, 20, 0])
    return {"centre": best[0], "centreError": covariance[0, 0] ** 0.5}
print(json.dumps([fit(scan["positions"], scan["counts"]) for scan in json.load(sys.stdin)]))`

test("is as exact on counts as SciPy's curve_fit, and covers the truth more often", async (context) => {
  const hasScipy = (python) => spawnSync(python, ['-c', 'import scipy']).status === 0
  const python = ['/usr/bin/python3', 'python3'].find(hasScipy)
  context.skip(!python, 'SciPy is not installed')

  const scans = seeds(100).map((seed) => scanOf(SOUND.Gaussian[1], seed))
  const input = JSON.stringify(scans)
  const theirs = JSON.parse(execFileSync(python, ['-c', CURVE_FIT], { input, encoding: 'utf8' }))
  const ours = await Promise.all(scans.map((scan) => fit(scan.positions, scan.counts, 'peak')))

  const missOf = ({ centre }, index) => Math.abs(centre - scans[index].centre)
  const scatter = (fits) => Math.hypot(...fits.map(missOf))
  const coverage = (fits) => share(fits, (each, index) => missOf(each, index) < each.centreError)
  expect(scatter(ours) / scatter(theirs)).toBeLessThan(1.1)
  expect(coverage(ours)).toBeCloseTo(0.68, 0.8)
  expect(coverage(ours)).toBeGreaterThan(coverage(theirs))
}, 30_000)
