import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { niceTicks, tickLabel, ticksOf } from '../../../common/frames/axis.ts'

test('puts ticks on round values, with no binary noise', () => {
  expect(niceTicks(-12.8, 12.8, 5)).toEqual([-10, -5, 0, 5, 10])
  expect(niceTicks(0.3, 0, 3)).toEqual([0, 0.1, 0.2, 0.3])
  expect(niceTicks(0, NaN, 5)).toEqual([])
})

test('a lone tick keeps the digits that say where it is', () => {
  expect(ticksOf({ from: 4245.1, to: 4254.9 }, 100)).toMatchObject([{ label: '4250.0' }])
})

test.for([
  [4250.1, 0.1, '4250.1'],
  [0.3, 0.3 - 0.2, '0.3'],
  [-1e-17, 0.5, '0'],
  [2.5e-12, 5e-13, '2.5e-12'],
  [3e9, 1e9, '3e9'],
])('labels %d at a step of %d as %s', ([value, step, label]) => {
  expect(tickLabel(value, step)).toBe(label)
})

test('labels read back as their ticks, at any scale and offset', () => {
  const integer = (min, max) => fc.integer({ min, max })
  const property = fc.property(
    integer(-1e6, 1e6),
    integer(1, 999),
    integer(-14, 9),
    (a, b, power) => {
      const ticks = niceTicks(a * 10 ** power, (a + b) * 10 ** power, 6)

      expect(ticks.length).toBeGreaterThanOrEqual(3)
      expect(ticks.length).toBeLessThanOrEqual(11)
      for (const tick of ticks) expect(Number(tickLabel(tick, ticks[1] - ticks[0]))).toBe(tick)
    },
  )
  fc.assert(property, { seed: 1, numRuns: 500 })
})
