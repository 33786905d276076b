import { expect, test } from 'vitest'
import { evaluate } from '../../../../main/assistant/workspace/calculate.ts'
import { openLab } from '../../../support/open-lab.ts'

test('works out a wavelength', async () => {
  const lab = await openLab()
  const expression = 'planckConstant * speedOfLight / (12.398 keV) to Å'
  const { result } = await lab.call('calculate', { expression })

  expect(result).toEqual({ value: expect.closeTo(1.00003, 4), unit: 'angstrom' })
})

test.for([
  ['2 × (3 − 1)^3', { value: 16 }],
  ['10² + 10⁻¹', { value: 100.1 }],
  ['mean([1, 2, 6]) + min(1, 2)', { value: 4 }],
  ['sin(30°)', { value: expect.closeTo(0.5) }],
  ['1 mm + 250 µm to um', { value: 1250, unit: 'um' }],
  ['400 * 0.3 s to min', { value: 2, unit: 'minute' }],
  ['5 min to s', { value: 300, unit: 's' }],
  ['sqrt(-4)', { value: '2i' }],
])('%s', async ([expression, answer]) => {
  expect(await evaluate(expression)).toEqual(answer)
})

test.for([
  ['1 mm + 1 s', 'Units do not match'],
  ['1 / 0', 'not a finite number'],
  ['1e9!', 'not a finite number'],
  ['sum(1:1e12)', 'one expression'],
  ['f(x) = f(x)', 'one expression'],
  ['sqrt.constructor', 'one expression'],
  ['zeros(1e5, 1e5)', 'no function "zeros"'],
  ['evaluate(1)', 'no function "evaluate"'],
  ['[[1], [2]]', 'may not hold a list'],
  ['1,5 + 1', 'Unexpected operator ,'],
])('refuses %s', async ([expression, message]) => {
  await expect(evaluate(expression)).rejects.toThrow(message)
})
