import { expect, test } from 'vitest'
import { pixelToStage } from '../../../common/frames/geometry.ts'
import { openLab } from '../../support/open-lab.ts'

const ORIGIN = { run: null, step: null, source: 'file', settings: {}, parameters: {}, labels: {} }

/** A quarter turn: columns run down the stage, and rows to the left. */
const TURNED = {
  unit: 'um',
  origin: { x: 10, y: 20 },
  perColumn: { x: 0, y: 2 },
  perRow: { x: -2, y: 0 },
}

async function cropOf(geometry, crop) {
  const lab = await openLab()
  const { frames } = lab.store
  const channels = ['Fe', 'Cu'].map((name, channel) => {
    return { name, pixels: Uint32Array.from({ length: 12 }, (_, i) => 4e9 + 100 * channel + i) }
  })
  const whole = { width: 4, height: 3, geometry, dtype: 'uint32', channels }
  const { id } = frames.insert(await frames.stage(whole, ORIGIN))

  const { result, error } = await lab.call('image.crop', { image: id, crop })
  return error ?? frames.load(result.frame)
}

test('a crop of a turned frame keeps every channel exactly, and its place', async () => {
  const part = await cropOf(TURNED, { x: 8, y: 23, width: 2, height: 4 })

  expect(part).toMatchObject({ width: 2, height: 1, dtype: 'uint32' })
  expect(part.channels.map(({ pixels }) => [...pixels].map((value) => value - 4e9))).toEqual([
    [5, 6],
    [105, 106],
  ])
  expect(pixelToStage(part.geometry, { x: 1, y: 0 })).toEqual({ x: 8, y: 24 })
})

test('a picture with no scale is cropped in pixels, and gains no scale', async () => {
  const part = await cropOf(null, { x: 0.5, y: 0.5, width: 2, height: 2 })
  expect(part).toMatchObject({ width: 2, height: 2, geometry: null })
})

test('a crop beside the frame is refused', async () => {
  expect(await cropOf(TURNED, { x: 90, y: 0, width: 2, height: 2 })).toContain('holds no pixel')
})
