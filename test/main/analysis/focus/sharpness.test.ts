import { expect, test } from 'vitest'
import { seededRandom } from '../../../../common/random.ts'
import { planeOf } from '../../../../main/analysis/focus/blemishes.ts'
import { compareFramesHere } from '../../../../main/analysis/focus/compare-frames.ts'
import { isMosaic } from '../../../../main/analysis/focus/mosaic.ts'
import { measureSharpness } from '../../../../main/analysis/focus/sharpness.ts'
import { describeFrame, summariseFrame } from '../../../../main/analysis/frame-summary.ts'
import { openLab } from '../../../support/open-lab.ts'
import { opticsOf, spots } from '../../workflows/autofocus/optics.ts'

const SIZE = { width: 96, height: 80 }
const optics = opticsOf(spots(2))

function frameAt(defocus, change = (value, _index) => value, shift = { x: 0, y: 0 }) {
  const pixels = optics(SIZE, defocus, shift).map((value, index) => change(value + 0.1, index))
  return { ...SIZE, geometry: null, dtype: 'float32', channels: [{ name: 'counts', pixels }] }
}

test('sharpness falls with blur', () => {
  const [sharp, soft, blurred] = [0, 1, 3].map((defocus) => measureSharpness(frameAt(defocus)))
  expect(sharp).toBeGreaterThan(1.3 * soft)
  expect(soft).toBeGreaterThan(1.3 * blurred)
})

test.for([
  ['brightness', (value) => value * 1e-12],
  ['hot pixels', (value, index) => (index % 211 ? value : 1000)],
  ['missing pixels', (value, index) => (index % 211 ? value : Number.NaN)],
])('sharpness ignores %s', ([_name, change]) => {
  expect(measureSharpness(frameAt(2, change)) / measureSharpness(frameAt(2))).toBeCloseTo(1, 1)
})

test.for([0, Number.NaN])('a frame of nothing but %d has no sharpness', (value) => {
  expect(measureSharpness(frameAt(0, () => value))).toBeNull()
})

function noisyCounts(seed, { width, height }, gainAt = (_x, _y) => 1) {
  const random = seededRandom(seed)
  const noise = 10 ** random.between(0, 3)
  const pixels = new Uint16Array(width * height).map((_, index) => {
    const [x, y] = [index % width, Math.floor(index / width)]
    const spike = random.between(0, 1) < 0.01 ? random.between(-15, 15) : 0
    return gainAt(x, y) * (20_000 + 500 * Math.sin(x / 9) + noise * (random.between(0, 1) + spike))
  })
  return { width, height, geometry: null, dtype: 'uint16', channels: [{ name: 'counts', pixels }] }
}

const bayer = (x, y) => [0.6, 1, 1, 0.4][2 * (y % 2) + (x % 2)]

test("the short cut for a camera's counts gives what the same values do as floats", () => {
  for (let seed = 1; seed <= 60; seed++) {
    const size = { width: 2 + seed, height: 3 + ((7 * seed) % 50) }
    expectSameAsFloats(noisyCounts(seed, size, seed % 3 ? undefined : bayer))
  }
})

function expectSameAsFloats(counts) {
  const channels = [{ name: 'counts', pixels: Float32Array.from(counts.channels[0].pixels) }]
  const expected = summariseFrame({ ...counts, dtype: 'float32', channels })
  const { mean, sharpness } = summariseFrame(counts)

  expect(mean).toBe(expected.mean)
  expect(Math.abs(sharpness - expected.sharpness)).toBeLessThanOrEqual(
    1e-11 * Math.abs(expected.sharpness),
  )
}

test.for([
  ['uint16', Uint16Array, 65_535],
  ['uint8', Uint8Array, 255],
])(
  'so it does for %s at its extremes, with spikes in clumps and at edges',
  ([dtype, Type, top]) => {
    const random = seededRandom(dtype)
    const oneIn = (many) => random.between(0, many) < 1
    const kinds = [
      () => (oneIn(2) ? top : 0),
      () => (oneIn(70) ? top : random.between(0, top / 6)),
      () => (oneIn(70) ? 0 : top - random.between(0, 3)),
      () => (oneIn(10) ? 1 : 0),
    ]
    const sizes = Array.from({ length: 80 }, (_, n) => [5 + (n % 23), 3 + ((11 * n) % 37)])

    for (const [width, height] of [...sizes, [2 ** 15, 3], [2 ** 15 + 1, 3]]) {
      for (const kind of kinds) {
        const channels = [{ name: 'counts', pixels: new Type(width * height).map(kind) }]
        expectSameAsFloats({ width, height, geometry: null, dtype, channels })
      }
    }
  },
)

test('a mosaic is told from some of its rows, if it is large', () => {
  const size = { width: 1024, height: 600 }
  const frames = [noisyCounts(1, size, bayer), noisyCounts(1, size)]
  expect(frames.map((frame) => isMosaic(planeOf(frame)))).toEqual([true, false])
})

test('frames that are summarised at once, or one after another, keep their own pixels', async () => {
  const frames = [1, 2, 3].map((seed) => noisyCounts(seed, SIZE))
  await describeFrame(frames[2])
  expect(await Promise.all(frames.map(describeFrame))).toEqual(frames.map(summariseFrame))
})

test('the mean leaves out missing pixels', () => {
  const frame = frameAt(0, (_value, index) => (index % 3 ? 2 : Number.NaN))
  expect(summariseFrame(frame).mean).toBe(2)
})

test('a comparison gives the added blur in pixels², whatever the shift and the gain', async () => {
  const moved = frameAt(2, (value) => value / 2, { x: 17, y: -9 })
  const { score, shift } = await compareFramesHere(frameAt(0), moved)

  expect(score.value).toBeCloseTo(4, 0)
  expect([shift.x, shift.y].map(Math.round)).toEqual([17, -9])
})

test('image.sharpness gives what a scan records, and names a channel that is missing', async () => {
  const scope = { driver: 'simulated-microscope', travelMs: 0 }
  const lab = await openLab({ keys: { instruments: { scope } } })
  const axes = [{ parameter: 'scope.z', from: 0, to: 0, points: 1 }]
  await lab.approved('scan', { axes, imager: 'scope', field: { width: 6, step: 0.1 } })
  await lab.engine.idle()

  const [{ frame: image, values }] = lab.store.measurements.where('true')
  const { result } = await lab.call('image.sharpness', { image })
  expect(values).toEqual(
    ['sharpness', 'mean'].map((name) => ({ name, unit: '', value: result[name] })),
  )

  const other = await lab.call('image.sharpness', { image, channel: 'transmission' })
  expect(other.result.sharpness).toBeLessThan(result.sharpness)
  expect((await lab.call('image.sharpness', { image, channel: 'Fe' })).error).toContain('Fe')
})
