import * as fc from 'fast-check'
import { evaluate as mathjs } from 'mathjs/number'
import { expect, test } from 'vitest'
import { evaluate, unitOf } from '../../../main/workflows/signals/evaluate.ts'
import { parseExpression } from '../../../main/workflows/signals/parse-expression.ts'

const SIGNALS = {
  'bl.det': [8, 'V'],
  'bl.det-2': [100, 'V'],
  'end-station.i0': [2, 'A'],
  'bl.θ': [30, 'deg'],
  'bl.rate': [4, 'counts/s'],
  max: [5, ''],
}

const parse = (text) => parseExpression(text, Object.keys(SIGNALS))
const outcomeOf = (text) => evaluate(parse(text), (name) => SIGNALS[name][0])

test.for([
  ['bl.det/end-station.i0', 4, 'V/A'],
  ['bl.det-2 - bl.det - 2', 90, 'V'],
  ['bl.det-25', -17, 'V'],
  ['(bl.det-2-bl.det)/bl.det', 11.5, ''],
  ['bl.det-end-station.i0', 6, ''],
  ['-end-station.i0**2', -4, 'A^2'],
  ['2^3^2 × 1e-1 − .2', 51, ''],
  ['sqrt(abs(-bl.det * bl.det))', 8, 'V'],
  ['1 / bl.rate', 0.25, '1/(counts/s)'],
  ['2 * bl.rate', 8, 'counts/s'],
  ['log(exp(bl.det)) + log10(100)', 10, ''],
  ['max(max, 1) * sin(radians(bl.θ))', 2.5, ''],
  ['cos(bl.θ * pi / 90)', 0.5, ''],
])('%s is %d %s', ([text, value, unit]) => {
  expect(outcomeOf(text)).toBeCloseTo(value, 10)
  expect(unitOf(parse(text), (name) => SIGNALS[name][1])).toBe(unit)
})

test.for(['1 / (1 / 0)', '0 * log(0)', 'sqrt(-1) ^ 0', 'exp(-exp(1000))', 'min(1, 1e999)'])(
  '%s has no value',
  (text) => expect(outcomeOf(text)).toEqual({ why: expect.any(String) }),
)

test.for([
  ['bl.dett / 2', 'no signal "bl.dett". Did you mean bl.det?'],
  ['sqr(2)', 'no function "sqr". Did you mean sqrt?'],
  ['log(8, 2)', 'log takes one value'],
  ['2 bl.det', 'Expected one of + - * / ^ before "bl.det"'],
  ['1,5', 'before ",5"'],
  ['(1 + 2', 'Expected ")" at the end'],
  [' ', 'Expected a number'],
  ['Math.max(1, 2)', 'no signal "Math.max"'],
  ['constructor', 'no signal "constructor"'],
  ['toString(1)', 'no function "toString"'],
  ['sin(bl.θ)', 'Write sin(radians(bl.θ))'],
])('refuses %j', ([text, message]) => {
  expect(() => unitOf(parse(text), (name) => SIGNALS[name][1])).toThrow(message)
})

test('binds its operators as math.js does', () => {
  const { sum } = fc.letrec((tie) => ({
    sum: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('2', '3', '0.5', '1.25'),
      tie('sum').map((inner) => `(${inner})`),
      tie('sum').map((inner) => `-${inner}`),
      fc.tuple(tie('sum'), fc.constantFrom(...'+-*/^'), tie('sum')).map((all) => all.join(' ')),
    ),
  }))

  fc.assert(
    fc.property(sum, (text) => {
      const ours = outcomeOf(text)
      fc.pre(typeof ours === 'number')
      expect(ours).toBe(mathjs(text) + 0)
    }),
    { seed: 1, numRuns: 500 },
  )
})
