import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  decode,
  encode,
  nearest,
  rangeOf,
  TYPES,
  WORD_ORDERS,
} from '../../../../instruments/serial/modbus/registers.ts'

const codings = fc.record({
  type: fc.constantFrom(...TYPES),
  wordOrder: fc.constantFrom(...WORD_ORDERS),
  scale: fc.constantFrom(1, 0.1, 0.001, -0.25, 10),
  offset: fc.constantFrom(0, -40, 273.15),
})

test('a value reads back as it was sent, or is refused: it never wraps', () => {
  const values = fc.oneof(
    fc.integer({ min: -7e6, max: 7e6 }).map((n) => n / 100),
    fc.maxSafeInteger(),
  )

  fc.assert(
    fc.property(codings, values, (coding, value) => {
      const [low, high] = rangeOf(coding)
      const sent = nearest(value, coding)

      if (sent < low || sent > high) expect(() => encode(value, coding)).toThrow(/does not fit/)
      else expect(decode(encode(value, coding), coding) + 0).toBe(sent + 0)
    }),
    { seed: 1, numRuns: 2000 },
  )
})

test('a decimal at a limit is not pushed past it by binary rounding', () => {
  expect(nearest(0.3, { type: 'uint16', scale: 0.1, offset: 0 })).toBe(0.3)
  expect(nearest(0.1, { type: 'float32', scale: 1, offset: 0 })).toBe(0.1)
})

test('the code for an overload is not scaled into a value', () => {
  const coding = { type: 'float32', wordOrder: 'high-first', scale: 1, offset: 0 } as const
  expect(decode(encode(9.9e37, coding), { ...coding, scale: 0.001 })).toBeGreaterThan(9.89e37)
})
