import { describe, expect, test } from 'vitest'
import { seededRandom } from '../../../common/random.ts'
import { anywhereIn, clearance, unitBox } from '../../../main/analysis/optimisation/box.ts'
import { costAt, logImprovement } from '../../../main/analysis/optimisation/expected-improvement.ts'
import { misfit } from '../../../main/analysis/optimisation/fit-kernel.ts'
import { minimise } from '../../../main/analysis/optimisation/minimise.ts'
import { recommend, suggest } from '../../../main/analysis/optimisation/suggest.ts'
import { fitSurrogate } from '../../../main/analysis/optimisation/surrogate.ts'
import { beam, gaussian } from '../../bench/optimize/objectives.ts'

const hill = ([x, y]) => -((x - 0.3) ** 2) - 3 * (y - 0.6) ** 2

function scattered(count, f, seed = 1) {
  const random = seededRandom('scatter', seed)
  const points = Array.from({ length: count }, () => anywhereIn(unitBox(2), random))
  return points.map((at) => ({ at, value: f(at, random) }))
}

function search(f, start, budget) {
  const observations = [{ at: new Float64Array(start), value: f(start) }]
  let tuning = null

  while (observations.length < budget) {
    const reach = unitBox(start.length)
    const { at, model } = suggest({ observations, reach, budget, seed: 1, tuning })
    tuning = model?.tuning ?? tuning
    observations.push({ at: new Float64Array(at), value: f(at) })
  }
  return { observations, best: observations[recommend(observations, tuning)?.index]?.at }
}

function expectTrueGradient(f, at) {
  for (const [axis, slope] of f(at).gradient.entries()) {
    const [above, below] = [1e-6, -1e-6].map((by) => f(at.with(axis, at[axis] + by)).value)
    expect((above - below) / 2e-6 / slope).toBeCloseTo(1, 3)
  }
}

test('the gradients of the likelihood and the improvement agree with finite differences', () => {
  const observations = scattered(20, (at, random) => hill(at) + 0.05 * gaussian(random))
  const points = observations.map(({ at }) => at)
  const values = new Float64Array(observations.map(({ value }) => value))
  expectTrueGradient((logs) => misfit(points, values, logs), new Float64Array([-1, -0.4, -5]))

  const surrogate = fitSurrogate(observations, null)
  expectTrueGradient((at) => costAt(surrogate, at), new Float64Array([0.35, 0.55]))
  expectTrueGradient((at) => costAt(surrogate, at), new Float64Array([0.9, 0.1]))
})

test("the logarithm of the improvement is BoTorch's, far into the tail", () => {
  // From botorch.acquisition.analytic._log_ei_helper, version 0.13.
  const expected = [
    [-40, -808.2985683566],
    [-3.1, -8.2273293936],
    [-2.9, -7.5208464929],
    [0, -0.9189385332],
    [2.9, 1.0648975036],
    [3.1, 1.1314883172],
    [9, 2.1972245773],
  ]
  for (const [z, value] of expected) expect(logImprovement(z).value).toBeCloseTo(value, 8)
})

test('the minimiser follows a curved valley to the wall of its box', () => {
  const rosenbrock = ([x, y]) => ({
    value: (1 - x) ** 2 + 100 * (y - x * x) ** 2,
    gradient: new Float64Array([-2 * (1 - x) - 400 * x * (y - x * x), 200 * (y - x * x)]),
  })
  const effort = { firstStep: 0.1, iterations: 100, tolerance: 1e-12 }
  const { at } = minimise(
    rosenbrock,
    new Float64Array([0, 1]),
    [
      [-2, 0.5],
      [-2, 2],
    ],
    effort,
  )
  expect([...at]).toEqual([0.5, expect.closeTo(0.25, 5)])
})

describe('each suggestion is finite, in bounds and new', () => {
  test.for([
    ['constant', () => 7],
    ['all failed', () => null],
    ['failed but for one', ([x]) => (x === 0.5 ? 1 : null)],
    ['of two values', ([x]) => Math.round(x)],
    ['around 1e-12', (at) => 1e-12 * hill(at)],
    ['too far apart to subtract', ([x]) => (2 * x - 1) * 1.7e308],
    ['best in a corner', ([x, y]) => x + y],
    ['saturated', (at) => Math.min(hill(at), -0.1)],
  ])('when readings are %s', ([, f]) => {
    const points = search(f, [0.5, 0.5], 25).observations.map(({ at }) => at)

    for (const [index, point] of points.entries()) {
      expect(point.every((value) => value >= 0 && value <= 1)).toBe(true)
      expect(clearance(point, points.slice(0, index))).toBeGreaterThan(1e-5)
    }
  })

  test('when one point was measured many times', () => {
    const at = new Float64Array([0.5, 0.5])
    const observations = [1, 1, 2, 1, 1, 3, 1, 1].map((value) => ({ at, value }))
    const next = suggest({ observations, reach: unitBox(2), budget: 20, seed: 1, tuning: null })

    expect(next.at.every((value) => value >= 0 && value <= 1)).toBe(true)
    expect(clearance(next.at, [at])).toBeGreaterThan(1e-5)
  })
})

test.for([
  ['around 1e-12', (at) => 1e-12 * hill(at)],
  ['tiny changes on a large background', (at) => 1e9 + hill(at)],
  ['missing in half of the space', (at) => (at[0] > 0.45 ? null : hill(at))],
  ['a huge sentinel in a part of the space', (at) => (at[0] > 0.7 ? -1e6 : hill(at))],
])('finds the top when readings are %s', ([, f]) => {
  expect(clearance(search(f, [0.9, 0.1], 35).best, [[0.3, 0.6]])).toBeLessThan(0.02)
})

test("a failed reading next to the top doesn't hide it", () => {
  let failures = 0
  const glitching = (at) => (hill(at) > -0.01 && failures++ < 2 ? null : hill(at))
  expect(clearance(search(glitching, [0.9, 0.1], 25).best, [[0.3, 0.6]])).toBeLessThan(0.01)
})

test.for([
  { dimensions: 1, width: 0.02, budget: 30 },
  { dimensions: 8, width: 0.1, offBy: 2, budget: 80 },
])('aligns a narrow, noisy beam in $dimensions dimensions', ({ budget, ...shape }) => {
  const random = seededRandom('beam')
  const { f, start = [0] } = beam(shape, random)
  const { best } = search((at) => -f([...at]) + 0.02 * gaussian(random), start, budget)
  expect(-f([...best])).toBeGreaterThan(0.9)
})

test('under noise, the recommended point is better than the luckiest reading', () => {
  const losses = { model: 0, luck: 0 }

  for (let seed = 1; seed <= 10; seed++) {
    const observations = scattered(60, (at, random) => hill(at) + 0.15 * gaussian(random), seed)
    const luckiest = observations.reduce((a, b) => (a.value > b.value ? a : b))
    losses.luck -= hill(luckiest.at)
    losses.model -= hill(observations[recommend(observations, null).index].at)
  }
  expect(losses.model).toBeLessThan(0.7 * losses.luck)
})

test('a long history is fitted on a part of it, and still all counts', () => {
  const observations = scattered(300, hill)
  const top = Math.max(...observations.map(({ value }) => value))
  expect(observations[recommend(observations, null).index].value).toBe(top)
})
