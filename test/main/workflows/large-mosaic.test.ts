import { expect, test } from 'vitest'
import { isPyramid } from '../../../common/frames/pyramid.ts'
import { frameRoutes } from '../../../main/server/frame-routes.ts'
import { openLab } from '../../support/open-lab.ts'
import { paintSlide, slideCamera, surveyOfSlide } from '../../support/slide.ts'

async function stitched(optics, count, more = {}) {
  const camera = slideCamera(optics)
  const keys = { instruments: { slide: { driver: 'slide' } } }
  const lab = await openLab({ keys, drivers: { slide: async () => camera.driver } })
  const input = { ...surveyOfSlide(optics.side, count, 0.25), ...more }
  const run = await lab.settled(await lab.approved('survey', input))
  expect(run).toMatchObject({ status: 'completed' })

  const mosaic = lab.store.frames.get(run.result.stitched)
  const [left, top] = ['left', 'top'].map((end) => Math.min(...camera.tiles.map((it) => it[end])))
  const truth = ({ x, y, width, height }) =>
    paintSlide(left + x, top + y, width, height).map((light) => camera.dark + light)
  return { lab, mosaic, truth, result: run.result }
}

function worstMiss(pixels, truth, relative) {
  const missAt = (at) => Math.abs(pixels[at] - truth[at]) / (relative ? truth[at] : 1)
  return truth.reduce((worst, _, at) => Math.max(worst, missAt(at)), 0)
}

test('a large mosaic is a pyramid that has the slide pixel for pixel, and means of it above', async () => {
  const { lab, mosaic, truth, result } = await stitched({ side: 1100, error: 9 }, 5)
  expect(result).toMatchObject({ overlaps: 40, matched: 40 })
  expect(result).not.toHaveProperty('shading')
  expect(isPyramid(mosaic)).toBe(true)

  const { frames } = lab.store
  const region = { x: 1800, y: 1900, width: 1200, height: 1000 }
  const part = await frames.region(mosaic, region)
  expect(worstMiss(part, truth(region))).toBeLessThanOrEqual(0.501)

  const whole = await frames.pixels(mosaic)
  expect(whole[2100 * mosaic.width + 2500]).toBe(part[200 * 1200 + 700])

  const square = truth({ x: 2064, y: 2080, width: 16, height: 16 })
  const [top] = await frames.region(mosaic, { x: 129, y: 130, width: 1, height: 1 }, 'grey', 4)
  expect(Math.abs(top - square.reduce((sum, value) => sum + value) / 256)).toBeLessThan(1.5)
  expect(await frames.damageIn(mosaic)).toBeUndefined()

  const routes = frameRoutes(lab.engine)
  const lengthOf = async (path) => (await (await routes.request(path)).arrayBuffer()).byteLength
  const thinned = Math.ceil(mosaic.width / 7) * Math.ceil(mosaic.height / 7)
  expect(await lengthOf(`/${mosaic.id}/pixels?stride=7`)).toBe(2 * thinned)
  expect(await lengthOf(`/${mosaic.id}/piece?channel=grey&level=1&column=4&row=4`)).toBe(
    2 * 512 ** 2,
  )

  const { origin } = mosaic.geometry
  const crop = { x: origin.x + 2399.5, y: origin.y + 2399.5, width: 1200, height: 1000 }
  const cropped = await lab.call('image.crop', { image: mosaic.id, crop })
  expect(
    Buffer.from((await frames.pixels(frames.get(cropped.result.frame))).buffer).equals(
      Buffer.from(part.buffer),
    ),
  ).toBe(true)

  const inspected = await lab.call('image.inspect', { image: mosaic.id })
  const highest = whole.reduce((most, value) => Math.max(most, value))
  expect(inspected.result).toMatchObject({ width: mosaic.width, max: highest })
})

test.each([
  [3, 0.06],
  [6, 0.03],
])('light that falls off by 40%% is evened out in %i tiles a side', async (count, allowed) => {
  const optics = { side: 320, falloff: 0.4, error: 4, noise: 3 }
  const { lab, mosaic, truth, result } = await stitched(optics, count)
  expect(result.shading).toBeCloseTo(0.44, 1)

  const region = { x: 10, y: 10, width: mosaic.width - 20, height: mosaic.height - 20 }
  const miss = worstMiss(await lab.store.frames.region(mosaic, region), truth(region), true)
  expect(miss).toBeLessThan(allowed)
})

test('flatten: false keeps the stored values', async () => {
  const { lab, mosaic, result } = await stitched({ side: 320, falloff: 0.4 }, 3, { flatten: false })
  const tile = await lab.store.frames.pixels(lab.store.frames.get(1))
  const pixels = await lab.store.frames.pixels(mosaic)

  expect(result).not.toHaveProperty('shading')
  expect(pixels.subarray(0, 200)).toEqual(tile.subarray(0, 200))
})

test('each channel is a mosaic of the same layout, whatever the order of exposures', async () => {
  const scope = { driver: 'simulated-microscope', travelMs: 0 }
  const lab = await openLab({ keys: { instruments: { scope } } })
  const channels = [10, 20].map((ms) => ({ name: `${ms} ms`, set: { 'scope.exposure': ms } }))
  const input = {
    ...{ imager: 'scope', field: { width: 24, height: 24, step: 0.25 }, channels, stitch: true },
    ...{ area: { x: [-20, 20], y: [-20, 20] }, order: ['round', 'channel', 'site', 'plane'] },
  }
  const { result } = await lab.settled(await lab.approved('survey', input))

  const [other, lead] = lab.store.frames.where(`source = 'stitch' ORDER BY id`)
  expect(lead).toMatchObject({ id: result.stitched, index: { round: 0, channel: 0 } })
  expect(other).toMatchObject({ geometry: lead.geometry, labels: { channel: '20 ms' } })
  expect(Math.abs(lead.width - 160)).toBeLessThan(6)

  const [dim, bright] = await Promise.all([lead, other].map((it) => lab.store.frames.pixels(it)))
  const sum = (pixels) => pixels.reduce((total, value) => total + value, 0)
  expect(sum(bright) / sum(dim)).toBeGreaterThan(1.5)
})
