import { expect, test } from 'vitest'
import { pixelArrays } from '../../../common/frames/frame.ts'
import { wholeOf } from '../../../common/frames/thin.ts'
import { seededRandom } from '../../../common/random.ts'
import { bin } from '../../../main/analysis/live/bin.ts'
import { quickSharpness } from '../../../main/analysis/live/focus-meter.ts'
import { saturationOf } from '../../../main/analysis/live/saturation.ts'

const SIDE = 1200

function pixelsOf(valueAt, dtype = 'uint16', side = SIDE) {
  return new pixelArrays[dtype](side * side).map((_, i) => valueAt(i % side, Math.floor(i / side)))
}

test.each([
  ['a 12-bit camera', 'uint16', 12, 4095, { level: 4095, count: 9, isInferred: false }],
  ['one that is not quite full', 'uint16', 12, 4094, { level: 4095, count: 0, isPatch: false }],
  ['one that shifts its bits up', 'uint16', 12, 65_520, { level: 65_520, count: 9 }],
  ['a 16-bit one that happens on 4095', 'uint16', 16, 4095, { level: 65_535, count: 0 }],
  ['an unknown one, full', 'uint16', null, 65_535, { count: 9, isInferred: false }],
  ['an unknown one, piled up at 4095', 'uint16', null, 4095, { count: 9, isInferred: true }],
  ['an unknown one, piled up at 4000', 'uint16', null, 4000, { level: 65_535, count: 0 }],
  ['8 bits', 'uint8', null, 255, { level: 255, isPatch: true }],
  ['floats', 'float32', null, 1e6, { level: null, peak: 1e6, count: 0 }],
])('saturation of one small spot on %s', async (_camera, dtype, bitDepth, top, expected) => {
  const isInSpot = (x, y) => Math.abs(x - 7) <= 1 && Math.abs(y - 1100) <= 1
  const pixels = new pixelArrays[dtype](16 * 70_000).fill(50)
  for (let i = 1099 * 16; i < 1102 * 16; i++) if (isInSpot(i % 16, i >> 4)) pixels[i] = top

  const frame = { dtype, width: 16, height: 70_000 }
  expect(await saturationOf(pixels, frame, bitDepth)).toMatchObject(expected)
})

test('lone hot pixels are counted, and are no saturated patch', async () => {
  const pixels = pixelsOf((x, y) => (x % 100 === 0 && y % 100 === 0 ? 65_535 : 50))
  const frame = { dtype: 'uint16', width: SIDE, height: SIDE }
  expect(await saturationOf(pixels, frame, null)).toMatchObject({ count: 144, isPatch: false })
})

test('a binned patch holds the mean of each square', async () => {
  const pixels = pixelsOf((x, y) => x + 2 * y)
  const patch = { x: 30, y: 3, width: 1170, height: 1197, stride: 3 }
  const expected = new Uint16Array(390 * 399).map((_, i) => {
    return 31 + 3 * (i % 390) + 2 * (4 + 3 * Math.floor(i / 390))
  })
  expect(
    Buffer.compare(
      ...[await bin(pixels, 'uint16', SIDE, patch), expected].map((it) => Buffer.from(it.buffer)),
    ),
  ).toBe(0)
})

test('the focus meter follows blur, and not brightness, noise, hot pixels or a mosaic', () => {
  const random = seededRandom(1)
  const measure = (valueAt) =>
    quickSharpness(pixelsOf(valueAt), SIDE, wholeOf({ width: SIDE, height: SIDE }))
  const scene = (blur) => (x, y) =>
    2000 + 1000 * Math.tanh((8 * Math.sin(x / 8) * Math.sin(y / 11)) / blur)
  const [sharp, soft] = [scene(2), scene(4)]
  const usual = measure(sharp)

  expect(measure(soft) / usual).toBeLessThan(0.7)
  for (const flawed of [
    (x, y) => 10 * sharp(x, y),
    (x, y) => sharp(x, y) + random.between(-100, 100),
    (x, y) => (random.between(0, 1) < 0.001 ? 65_535 : sharp(x, y)),
    (x, y) => sharp(x, y) * (x % 2 === y % 2 ? 1 : 0.5),
  ]) {
    expect(Math.abs(measure(flawed) / usual - 1)).toBeLessThan(0.1)
  }
  expect(measure(() => 0)).toBeNull()
})
