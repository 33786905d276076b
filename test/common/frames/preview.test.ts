import { expect, test } from 'vitest'
import { pixelToStage, shapeOfField, shapeOfLine } from '../../../common/frames/geometry.ts'
import { drawImage } from '../../../common/frames/preview/image.ts'
import { renderPreview } from '../../../common/frames/preview.ts'
import { inspectImage } from '../../../common/frames/read-image.ts'

function frameOf(shape, channels) {
  const { width, height } = shape
  const fill = (valueAt) =>
    Float32Array.from({ length: width * height }, (_, i) =>
      valueAt(i % width, Math.floor(i / width)),
    )
  const filled = Object.entries(channels).map(([name, valueAt]) => ({
    name,
    pixels: fill(valueAt),
  }))
  return { geometry: null, ...shape, dtype: 'float32', channels: filled }
}

const field = shapeOfField({ x: 100, y: -5, width: 20, height: 10, step: 0.1 }, 'um')
const twoChannels = frameOf(field, { Fe: (x) => (x < 50 ? 10 : 4000), Zn: (_, y) => y % 2 })

test('says what the axes and the grey levels mean', async () => {
  expect((await renderPreview(twoChannels)).caption).toBe(
    '200 x 100 pixels. x runs from 90 to 110 um, left to right; y from -10 to 0 um, top to ' +
      'bottom. Channel Fe: black is 10, white is 4000.',
  )
})

test('shows the channel that was asked for, or says which there are', async () => {
  const { caption } = await renderPreview(twoChannels, { channel: 'Zn' })
  expect(caption).toContain('Channel Zn: black is 0, white is 1.')
  await expect(renderPreview(twoChannels, { channel: 'Cu' })).rejects.toThrow('It has: Fe, Zn.')
})

test.for([
  [1, 2],
  [16, 16],
  [3000, 1500],
  [2, 9000],
])('makes a legible picture of bounded size from %i x %i pixels', async ([width, height]) => {
  const preview = await renderPreview(frameOf({ width, height }, { a: (x, y) => x + y }))
  const picture = await inspectImage(preview.bytes)

  expect(preview.caption).toContain(`${width - 0.5} px`)
  expect(Math.max(picture.width, picture.height)).toBeGreaterThan(500)
  expect(Math.max(picture.width, picture.height)).toBeLessThanOrEqual(790)
})

test('keeps an RGB frame in colour', async () => {
  const { bytes } = await renderPreview(frameOf(field, { R: (x) => x, G: () => 0, B: () => 0 }))
  const mean = async (channel) => (await inspectImage(bytes, { channel })).mean
  expect((await mean('R')) - (await mean('G'))).toBeGreaterThan(50)
})

test('plots a line scan, also one with gaps or no values', async () => {
  const line = shapeOfLine({ x: 3, y: 0, length: 10, step: 0.1, angle: 90 }, 'um')
  const peak = await renderPreview(frameOf(line, { a: (x) => (x === 7 ? NaN : Number(x === 50)) }))
  const blank = await renderPreview(frameOf(line, { a: () => NaN }))

  expect(peak.caption).toContain('y -4.95 to 4.95 um. Across is y. Up is channel a, from 0 to 1.')
  expect(blank.caption).toContain('no finite values')
  expect(peak.bytes.length).toBeGreaterThan(blank.bytes.length)
})

test.for([
  ['upright', { x: 0.2, y: 0 }, { x: 0, y: 0.2 }],
  ['flipped', { x: -0.2, y: 0 }, { x: 0, y: 0.2 }],
  ['rotated', { x: 0.16, y: 0.12 }, { x: -0.12, y: 0.16 }],
  ['anisotropic', { x: 0.1, y: 0 }, { x: 0, y: 0.3 }],
])('draws a spot at (0, 0) where its ticks cross, if the camera is %s', ([, perColumn, perRow]) => {
  const spot = pixelToStage({ origin: { x: 0, y: 0 }, perColumn, perRow }, { x: 30, y: 60 })
  const geometry = { unit: 'um', origin: { x: -spot.x, y: -spot.y }, perColumn, perRow }
  const valueAt = (x, y) => (y < 2 ? 0 : x === 30 && y === 60 ? 1 : 2)
  const frame = frameOf({ width: 120, height: 90, geometry }, { a: valueAt })
  const { width, data } = drawImage(frame).canvas

  // The spot alone is mid-grey. The y axis is the first long black line, and ends at the x axis.
  const grey = [...data.keys()].filter((i) => data[i] === 128)
  const mean = (values) => Math.round(values.reduce((sum, value) => sum + value) / values.length)
  const x = mean(grey.map((i) => i % width))
  const y = mean(grey.map((i) => Math.floor(i / width)))
  const isBlack = (column, row) => data[row * width + column] === 0
  const range = (length) => [...Array(length).keys()]
  const left = range(width).find((column) => range(50).every((i) => isBlack(column, y - i)))
  const bottom = y + range(700).find((i) => !isBlack(left, y + i + 1))

  expect([-6, 0, 6].map((miss) => isBlack(left - 3, y + miss))).toEqual([false, true, false])
  expect([-6, 0, 6].map((miss) => isBlack(x + miss, bottom + 3))).toEqual([false, true, false])
})
