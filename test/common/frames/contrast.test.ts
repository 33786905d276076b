import { expect, test } from 'vitest'
import { autoContrast, toGrey } from '../../../common/frames/contrast.ts'
import { statisticsOf } from '../../../common/frames/statistics.ts'

const stretched = (pixels) => [...toGrey(pixels, autoContrast(pixels))]

test('stretches 12-bit data in 16 bits, whatever a few hot pixels read', () => {
  const pixels = Uint16Array.from({ length: 512 * 512 }, (_, i) => (i % 997 ? i % 4096 : 65_535))
  const { low, high } = autoContrast(pixels)

  expect(low).toBeLessThan(40)
  expect(high).toBeGreaterThan(4050)
  expect(high).toBeLessThan(4096)
})

test('leaves NaN and infinities out of the stretch, and shows NaN as black', () => {
  expect(stretched(Float64Array.of(NaN, 1e-12, 2e-12, 6e-12, Infinity))).toEqual([
    0, 0, 51, 255, 255,
  ])
})

test('shows a constant frame as grey, and an empty one as black', () => {
  expect(stretched(Int16Array.of(-7, -7))).toEqual([128, 128])
  expect(stretched(Uint8Array.of(0, 0))).toEqual([0, 0])
  expect(stretched(Float32Array.of(NaN))).toEqual([0])
})

test('shows a lone spot on a flat background', () => {
  const pixels = new Uint16Array(1_000_000).fill(100)
  pixels[12_345] = 140
  expect(autoContrast(pixels)).toEqual({ low: 100, high: 140 })
})

test('takes statistics of the finite values of all channels', () => {
  const channels = [Float32Array.of(NaN, -2, Infinity), Uint8Array.of(3, 8)]
  expect(statisticsOf(channels)).toEqual({ min: -2, max: 8, mean: 3 })
  expect(statisticsOf([Float32Array.of(NaN)])).toEqual({ min: null, max: null, mean: null })
})
