import { expect, test } from 'vitest'
import { openLab } from '../../support/open-lab.ts'

/** A lab whose frame 1 is 4 x 2 pixels of 0.5 um, with its first pixel at (10, 20). */
async function labWithFrame(values) {
  const lab = await openLab()
  const steps = { perColumn: { x: 0.5, y: 0 }, perRow: { x: 0, y: 0.5 } }
  const geometry = { unit: 'um', origin: { x: 10, y: 20 }, ...steps }
  const channels = [{ name: 'Fe', pixels: Float32Array.from(values) }]
  const frame = { width: 4, height: 2, dtype: 'float32', geometry, channels }
  const origin = { run: null, step: null, source: '', settings: {}, parameters: {}, labels: {} }

  lab.store.frames.insert(await lab.store.frames.stage(frame, origin))
  return lab
}

async function render(lab, view) {
  const { result } = await lab.call('image.render', { image: 1, ...view })
  const { geometry, channels } = await lab.store.frames.load(result.frame)
  return { ...result, geometry, grey: [...channels[0].pixels] }
}

test('a crop keeps its place on the stage, and is stretched by its own values', async () => {
  const lab = await labWithFrame([0, 1, 2, 9000, 4, 5, 7, 9000])
  const crop = { x: 10.75, y: 20.5, width: 1, height: 0.5 }

  expect(await render(lab, { crop })).toMatchObject({
    geometry: { origin: { x: 10.5, y: 20.5 } },
    low: 5,
    high: 7,
    grey: [0, 255],
  })
})

test('a log scale gives each decade a third of the greys, and NaN and negatives black', async () => {
  const lab = await labWithFrame([0, 9, 99, 1000, -5, Number.NaN, 0, 5000])
  const { grey } = await render(lab, { log: true, low: 0, high: 1000 })
  expect(grey).toEqual([0, 85, 170, 255, 0, 0, 0, 255])
})

test('the picture of a rendering is not stretched again', async () => {
  const lab = await labWithFrame([1, 2, 3, 4, 5, 6, 7, 8])
  const { frame } = await render(lab, { low: 0, high: 100 })
  expect((await lab.engine.picture(frame)).caption).toContain('black is 0, white is 255')
})

test.each([
  [{ crop: { x: 0, y: 0, width: 1, height: 1 } }, 'holds no pixel'],
  [{ low: 5, high: 1 }, 'must be below white'],
  [{ channel: 'Zn' }, 'It has: Fe'],
])('says what is wrong with %j', async (view, message) => {
  const lab = await labWithFrame([1, 2, 3, 4, 5, 6, 7, 8])
  expect((await lab.call('image.render', { image: 1, ...view })).error).toContain(message)
})
