import { expect, test } from 'vitest'
import { thin } from '../../common/frames/thin.ts'
import { valuesAt } from '../../renderer/viewer/caption.ts'
import { COLOUR_MAPS, TINTS } from '../../renderer/viewer/colour-maps.ts'
import { histogramOf } from '../../renderer/viewer/histogram.ts'
import { differenceOf } from '../../renderer/viewer/layers.ts'
import { paint } from '../../renderer/viewer/paint.ts'

function layer(values, low, high, more = {}) {
  const pixels = Float64Array.from(values)
  return { pixels, contrast: { low, high }, log: false, colours: COLOUR_MAPS.grey, ...more }
}

const greysOf = (only) => [...paint([only])].filter((_, index) => index % 4 === 0)

test('a large 16-bit frame is painted as its values are one by one, and layers add up to white', () => {
  const pixels = new Uint16Array(400 * 400).map((_, at) => at * 7919)
  const layer = { contrast: { low: 100, high: 60_000 }, log: false, colours: COLOUR_MAPS.viridis }
  const each = [pixels, pixels.toReversed()].map((values) => {
    return paint([{ ...layer, pixels: Float32Array.from(values) }])
  })

  const sum = paint([pixels, pixels.toReversed()].map((values) => ({ ...layer, pixels: values })))
  expect(sum.every((byte, at) => byte === Math.min(each[0][at] + each[1][at], 255))).toBe(true)
})

test('values beyond the limits clip, and NaN is clear', () => {
  expect(greysOf(layer([-Infinity, 0, 819, 4095, Infinity], 0, 4095))).toEqual([0, 0, 51, 255, 255])
  expect([...paint([layer([Number.NaN], 0, 1)])]).toEqual([0, 0, 0, 0])
})

test('a log scale gives each decade the same share, and has a place for zero and below', () => {
  expect(greysOf(layer([1, 10, 1000, 1e5], 1, 1e5, { log: true }))).toEqual([0, 51, 153, 255])
  expect(greysOf(layer([-5, 0, 1, 1000], 0, 1000, { log: true }))).toEqual([0, 0, 26, 255])
})

test('overlaid channels add up without wrapping round', () => {
  const [green, magenta, cyan] = TINTS.map((colours) => layer([1], 0, 1, { colours }))

  expect([...paint([green, cyan])]).toEqual([0, 255, 255, 255])
  expect([...paint([green, magenta])]).toEqual([255, 255, 255, 255])
})

test('a patch takes every nth pixel from its corner', () => {
  const pixels = Uint16Array.from({ length: 20 }, (_, index) => index)

  expect(thin(pixels, 5, { x: 2, y: 1, width: 3, height: 3, stride: 2 })).toEqual(
    Uint16Array.of(7, 9, 17, 19),
  )
})

test('a histogram of whole numbers has no comb, and is not squeezed by a hot pixel', () => {
  const pixels = Uint16Array.from({ length: 15_000 }, (_, index) => index % 150).with(0, 65_535)
  const { counts, high } = histogramOf(pixels)

  expect(high).toBeLessThan(500)
  expect(new Set(counts.slice(1, 30)).size).toBe(1)
  expect(counts.at(-1)).toBe(1)
})

test.each([[[7, 7]], [[0, 0]], [[0.25, 0.25]], [[Number.NaN]]])('%j has a histogram', (values) => {
  const { low, high, counts } = histogramOf(Float32Array.from(values))

  expect(low).toBeLessThan(high)
  expect(counts.reduce((a, b) => a + b)).toBe(values.filter(Number.isFinite).length)
})

test('a difference of unsigned frames goes below zero', () => {
  const planes = (value) => ({
    frame: { width: 1, height: 1 },
    channels: [{ name: 'I', pixels: Uint16Array.of(value) }],
  })

  expect(differenceOf(planes(0), planes(65_535)).channels[0].pixels[0]).toBe(-65_535)
})

test('the pointer gives every stored digit, and a place far from zero to within a pixel', () => {
  const geometry = {
    unit: 'um',
    origin: { x: 123_456.789, y: 0 },
    perColumn: { x: 0.01, y: 0 },
    perRow: { x: 0, y: 0.01 },
  }
  const shown = {
    frame: { width: 1, height: 1, geometry },
    layers: [{ name: 'I', pixels: Float32Array.of(1.0000001) }],
  }

  expect(valuesAt(shown, { x: 0.4, y: -0.4 })).toMatch(/^x 123456.789 µm.*I 1.0000001$/)
  expect(valuesAt(shown, { x: 0.6, y: 0 })).toBeUndefined()
})
