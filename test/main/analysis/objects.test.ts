import { expect, test } from 'vitest'
import { readImage } from '../../../common/frames/read-image.ts'
import { findObjects, widestIn } from '../../../main/analysis/objects/find-objects.ts'
import { BLANKS, FIELDS, objectField, score } from '../../support/object-fields.ts'
import { testData } from '../../support/test-data.ts'

const objectsIn = (image, isDark = false) =>
  findObjects(image.pixels, image, { isDark, widest: widestIn(image) })

/** Three that overlap and close the gap between them may have no waist left. */
const SHARE_WRONG = { 'touching cells': 0.25, 'overlapping cells': 0.1, 'crowded cells': 0.07 }

test.for(Object.keys(FIELDS))('finds and places %s, with no setting', (name) => {
  const field = objectField(FIELDS[name], 1)
  const { missed, spurious, errors } = score(field.truth, objectsIn(field))

  expect(missed + spurious).toBeLessThanOrEqual((SHARE_WRONG[name] ?? 0.03) * field.truth.length)
  expect(errors.toSorted((a, b) => a - b)[errors.length >> 1]).toBeLessThan(1.1)
})

test.for(Object.keys(BLANKS))('finds nothing in a blank field: %s', (name) => {
  const field = objectField({ side: 256, ...BLANKS[name] }, 1)
  expect([...objectsIn(field), ...objectsIn(field, true)]).toEqual([])
})

test('dark objects are found like bright ones, at any type, scale and offset', () => {
  const field = objectField({ side: 128, count: 8, height: [60, 100], ground: 50 }, 1)
  const places = (found) => found.map(({ x, y, area }) => [x.toFixed(1), y.toFixed(1), area]).sort()
  const bright = objectsIn(field)
  const area = (objects, of) => objects.reduce((sum, each) => sum + of(each), 0)
  const trueArea = area(field.truth, ({ radius }) => Math.PI * radius ** 2)
  expect(area(bright, (each) => each.area) / trueArea).toBeCloseTo(1, 1)

  for (const [Pixels, change] of [
    [Uint8Array, (value) => 255 - value],
    [Int16Array, (value) => -16 * value],
    [Uint32Array, (value) => 4e9 - value],
    [Float64Array, (value) => 1 - 1e-12 * value],
  ]) {
    const dark = objectsIn({ ...field, pixels: Pixels.from(field.pixels, change) }, true)
    expect(places(dark)).toEqual(places(bright))
  }
})

test('the ground between objects is not taken for dark ones', () => {
  expect(objectsIn(objectField({}, 1), true)).toEqual([])
})

test('where a mosaic has no tile, it has no dark object and hides no bright one', () => {
  const field = objectField({ side: 192, count: 12, ground: 1000, height: [150, 200] }, 2)
  const isBare = (x, y) => field.truth.every((each) => Math.hypot(each.x - x, each.y - y) > 14)
  const pixels = field.pixels.map((value, at) => {
    const [x, y] = [at % 192, Math.floor(at / 192)]
    return (x < 20 || x > 170) && y % 64 < 30 && isBare(x, y) ? 0 : value
  })
  const find = (isDark) => findObjects(pixels, field, { isDark, widest: 110, isMosaic: true })

  expect(find(true)).toEqual([])
  expect(score(field.truth, find(false))).toMatchObject({ missed: 0, spurious: 0 })
})

test('an image of any shape or content gives an answer', () => {
  for (const [width, height] of [
    [1, 1],
    [50, 1],
    [2, 9],
    [3, 3],
    [200, 5],
    [17, 40],
  ]) {
    for (const fill of [(i) => i % width, () => Number.NaN, (i) => (i === 4 ? Infinity : 3)]) {
      const pixels = Float32Array.from({ length: width * height }, (_, i) => fill(i))
      expect(objectsIn({ width, height, pixels })).toEqual([])
    }
  }
})

test.for([
  // A watershed of scikit-image's, in the benchmark, counts the nuclei too.
  ['fluo-nuclei.tif', 290, 345],
  ['phase-cell.png', 1, 1],
])('counts the cells of %s', async ([name, least, most], context) => {
  const { frame } = await readImage(testData(context, 'samples', name))
  const { length } = objectsIn({ ...frame, pixels: frame.channels[0].pixels })

  expect(length).toBeGreaterThanOrEqual(least)
  expect(length).toBeLessThanOrEqual(most)
})
