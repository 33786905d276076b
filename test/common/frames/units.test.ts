import { expect, test } from 'vitest'
import { convertLength, displayUnit } from '../../../common/frames/units.ts'

test('converts lengths', () => {
  expect(convertLength(65, 'nm', 'um')).toBe(0.065)
  expect(convertLength(1.5, 'mm', 'µm')).toBe(1500)
})

test('refuses to convert what is not a length', () => {
  expect(() => convertLength(1, 'deg', 'um')).toThrow('"deg" is not a unit of length')
})

test('prints the micro sign only where it is meant', () => {
  expect(['um', 'um/s', 'urad', 'units', 'lum'].map(displayUnit).join()).toBe(
    'µm,µm/s,µrad,units,lum',
  )
})
