import { expect, test } from 'vitest'
import { shapeOfField } from '../../common/frames/geometry.ts'
import { lengthOf, profileOf } from '../../renderer/viewer/line-profile.ts'
import { place } from '../../renderer/viewer/placement.ts'
import { fromScreen, panBy, toScreen, zoomAbout } from '../../renderer/viewer/view.ts'

const room = { width: 400, height: 400 }
const frame = shapeOfField({ x: 100, y: -20, width: 40, height: 20, step: 0.5 }, 'um')
const changed = (change) => ({ ...frame, geometry: { ...frame.geometry, ...change } })

test('a zoom keeps the point under the pointer, and a pan carries it along', () => {
  const view = { centre: { x: 3, y: -2 }, scale: 8 }
  const anchor = fromScreen(view, room, { x: 40, y: 304 })
  const zoomed = zoomAbout(view, anchor, 32)

  expect(toScreen(zoomed, room, anchor)).toEqual({ x: 40, y: 304 })
  expect(toScreen(panBy(zoomed, { x: 16, y: -8 }), room, anchor)).toEqual({ x: 56, y: 296 })
})

test('oblong pixels are drawn in their true shape, and found again', () => {
  const { whole, spotOf, pixelAt, pointAt } = place(changed({ perRow: { x: 0, y: 2 } }), null, room)

  expect(whole).toEqual({ x: 100, y: 0, width: 200, height: 400 })
  expect(pixelAt(pointAt(spotOf({ x: 79, y: 39 })))).toEqual({
    x: expect.closeTo(79),
    y: expect.closeTo(39),
  })
})

test('the axes of a zoomed, flipped frame span what is in view', () => {
  const flipped = changed({ origin: { x: 119.75, y: -29.75 }, perColumn: { x: -0.5, y: 0 } })
  const { axes } = place(flipped, { centre: { x: 0.25, y: 0.25 }, scale: 1600 }, room)

  expect(axes).toMatchObject({ x: { from: 115, to: 105 }, y: { from: -25, to: -15 } })
})

test('a frame can not be panned out of sight', () => {
  const { visible } = place(frame, { centre: { x: 50, y: -50 }, scale: 400 }, room)

  expect(visible).toEqual({ x: 0, y: 200, width: 200, height: 200 })
})

test('a huge frame is thinned when fitted, and painted in part at full detail when zoomed', () => {
  const huge = { width: 16384, height: 8192, geometry: null }
  const zoomed = { centre: { x: 0.5, y: 0.25 }, scale: 16384 }

  expect(place(huge, null, room).patch).toMatchObject({ width: 16384, stride: 8 })
  expect(place(huge, zoomed, room).patch).toEqual({
    x: 7936,
    y: 3840,
    width: 512,
    height: 512,
    stride: 1,
  })
})

test('a profile gives stored values against distance on the sample, with a gap at NaN', () => {
  const shape = {
    ...changed({ perColumn: { x: 0, y: 3 }, perRow: { x: 4, y: 0 } }),
    width: 3,
    height: 3,
  }
  const line = { from: { x: 2, y: 2 }, to: { x: 0, y: 0 } }

  expect(profileOf(shape, Float32Array.of(1, 2, 3, 4, Number.NaN, 6, 7, 8, 9), line)).toEqual([
    { x: 0, y: 9 },
    { x: 5, y: null },
    { x: 10, y: 1 },
  ])
  expect(lengthOf({ ...shape, geometry: null }, line)).toBeCloseTo(Math.sqrt(8))
})
