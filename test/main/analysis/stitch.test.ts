import { describe, expect, test } from 'vitest'
import { pixelToStage } from '../../../common/frames/geometry.ts'
import { readImage } from '../../../common/frames/read-image.ts'
import { seededRandom } from '../../../common/random.ts'
import { adjust } from '../../../main/analysis/stitch/adjust.ts'
import { fitTiles } from '../../../main/analysis/stitch/seams.ts'
import { stitch as join, layOut, tilesOf } from '../../../main/analysis/stitch/stitch.ts'
import { FLAWS, flawedCamera } from '../../support/flaws.ts'
import { counted, crop, frameOf, mapped, texture } from '../../support/scenes.ts'
import { testData } from '../../support/test-data.ts'

/** Turned and mirrored, so that no stage axis is an axis of the image. */
const TURNED = {
  unit: 'um',
  origin: { x: 40, y: -7 },
  perColumn: { x: 0.052, y: 0.039 },
  perRow: { x: 0.039, y: -0.052 },
}

/** Frames in memory, as the stitcher would read them from a store. */
function stored(frames) {
  const namesOf = ({ channels }) => channels.map(({ name }) => name)
  const tiles = tilesOf(frames.map((frame, id) => ({ ...frame, id, channels: namesOf(frame) })))
  const read = async ({ id }, channel, into) => into.set(frames[id].channels[channel].pixels)
  return { tiles, read, fit: () => fitTiles(tiles, (tile, into) => read(tile, 0, into)) }
}

async function stitch(frames) {
  const { tiles, read, fit } = stored(frames)
  return join(tiles, layOut(tiles, (await fit()).corrections), { read, flatten: true })
}

/** A true crop of a scene, whose stage was wrong by `error` pixels. */
function tileOf(scene, { left, top, width = 160, height = 128, error = { x: 0, y: 0 } }) {
  const pixels = Uint16Array.from({ length: width * height }, (_, at) => {
    return scene(left + (at % width), top + Math.floor(at / width))
  })
  const origin = pixelToStage(TURNED, { x: left + error.x, y: top + error.y })
  const channels = [
    { name: 'signal', pixels },
    { name: 'inverse', pixels: pixels.map((value) => 65_535 - value) },
  ]
  return { width, height, dtype: 'uint16', geometry: { ...TURNED, origin }, channels }
}

test('tiles that the stage misplaced are joined into the very scene that they were cut from', async (context) => {
  const { frame: source } = await readImage(testData(context, 'samples', 'sem-axons.png'))
  const scene = (x, y) => 200 * source.channels[0].pixels[(y + 50) * source.width + x + 50]

  const errors = [3.3, -2, 0.4, -4.6, 1, 2.5, -1.2, 4, -3.4]
  const tiles = errors.map((x, index) => {
    const place = { left: 120 * (index % 3), top: 90 * Math.floor(index / 3) }
    return tileOf(scene, { ...place, error: { x, y: errors[(index + 4) % 9] } })
  })
  const mosaic = await stitch(tiles)
  const whole = tileOf(scene, { left: 0, top: 0, width: 400, height: 308 })

  expect(mosaic).toMatchObject({ width: 400, height: 308, dtype: 'uint16' })
  expect(mosaic.channels).toEqual(whole.channels)

  // The errors average to nothing, so the mosaic as a whole is where the scene is.
  expect(mosaic.geometry.origin).toEqual({ x: expect.closeTo(40, 2), y: expect.closeTo(-7, 2) })
  expect(mosaic.geometry.perRow).toEqual(TURNED.perRow)
})

test('blank tiles stay where the stage put them, and fade into each other', async () => {
  const mosaic = await stitch([
    tileOf(() => 1000, { left: 0, top: 0 }),
    tileOf(() => 2000, { left: 120, top: 0 }),
  ])
  const row = Array.from(mosaic.channels[0].pixels.subarray(64 * 280, 65 * 280))

  expect(mosaic.width).toBe(280)
  expect([row[119], row[160]]).toEqual([1000, 2000])
  expect(Math.max(...row.slice(1).map((value, at) => Math.abs(value - row[at])))).toBeLessThan(30)
})

test('in float images, NaN is filled from a neighbour and stands where there is no tile', async () => {
  const float = (value, place) => {
    const pixels = new Float32Array(4).fill(value)
    const shape = tileOf(() => 0, { ...place, width: 2, height: 2 })
    return { ...shape, dtype: 'float32', channels: [{ name: 'counts', pixels }] }
  }
  const tiles = [float(0.25, { left: 0, top: 0 }), float(0.75, { left: 1, top: 1 })]
  tiles[0].channels[0].pixels[3] = Number.NaN

  const { channels } = await stitch(tiles)
  expect([...channels[0].pixels]).toEqual([
    0.25,
    0.25,
    Number.NaN,
    0.25,
    0.75,
    0.75,
    Number.NaN,
    0.75,
    0.75,
  ])
})

test('a seam that contradicts the others is not believed', () => {
  const pairs = [
    [0, 1],
    [1, 2],
    [3, 4],
    [4, 5],
    [6, 7],
    [7, 8],
    [0, 3],
    [3, 6],
    [1, 4],
    [4, 7],
    [2, 5],
    [5, 8],
  ]
  const seams = pairs.map(([a, b]) => ({ a, b, x: b - a, y: a === 1 && b === 4 ? 25 : 0 }))

  const expected = [-4, -3, -2, -1, 0, 1, 2, 3, 4].map((x) => ({
    x: expect.closeTo(x, 2),
    y: expect.closeTo(0, 2),
  }))
  expect(adjust(9, seams)).toEqual(expected)
})

test('refuses tiles with no scale or unlike scales, and a mosaic that is too large', async () => {
  const [near, far] = [0, 200_000].map((at) => tileOf(() => 1, { left: at, top: at }))
  const finer = { ...near, geometry: { ...near.geometry, perColumn: { x: 0.01, y: 0 } } }

  await expect(stitch([near, { ...near, geometry: null }])).rejects.toThrow(/no pixel size/)
  await expect(stitch([near, finer])).rejects.toThrow(/tiles differ/)
  await expect(stitch([near, far])).rejects.toThrow(/would be 200160 x 200128 pixels/)
})

describe('three by three tiles', () => {
  const size = { width: 112, height: 112 }
  const textured = mapped(texture(420, 1.5, seededRandom('tiles')), (value) => 0.5 + value)
  const places = [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((x) => ({ x: 80 * x, y: 80 * y })))

  /** `seen` gives the place that a tile really shows. */
  function fit(seen, { scene = textured, flaws = [] } = {}) {
    const random = seededRandom('tiles', ...flaws)
    const camera = flawedCamera(flaws, size, random)
    const upright = { unit: 'um', perColumn: { x: 1, y: 0 }, perRow: { x: 0, y: 1 } }
    const tiles = places.map((origin, index) => {
      const { x, y } = seen(origin, index)
      const view = counted(camera(crop(scene, 154 + x, 154 + y, size.width)), 2000, random)
      return frameOf(view, { ...upright, origin })
    })
    return stored(tiles).fit()
  }

  test.each(Object.keys(FLAWS))('are not pulled aside by %s', async (flaw) => {
    const errors = [2, -1.5, 0.5, -2, 1, 1.5, -1, 2, -2.5]
    const strayed = ({ x, y }, index) => ({ x: x + errors[index], y: y - errors[8 - index] })
    const { corrections, matched, fault } = await fit(strayed, { flaws: [flaw] })

    expect({ matched, fault }).toEqual({ matched: 12, fault: null })
    for (const [index, { x, y }] of corrections.entries()) {
      expect(Math.hypot(x - errors[index], y + errors[8 - index])).toBeLessThan(0.5)
    }
  })

  test('of a blank field match nowhere, whatever the camera adds', async () => {
    const blank = { scene: mapped(textured, () => 1), flaws: Object.keys(FLAWS) }
    expect(await fit((place) => place, blank)).toMatchObject({ overlaps: 12, matched: 0 })
  })

  test.each([
    [{ kind: 'mirrored', x: true, y: false, isSwapped: false }, 6, ({ x, y }) => ({ x: -x, y })],
    [{ kind: 'mirrored', x: false, y: true, isSwapped: false }, 6, ({ x, y }) => ({ x, y: -y })],
    [{ kind: 'mirrored', x: false, y: false, isSwapped: true }, 0, ({ x, y }) => ({ x: y, y: x })],
    [{ kind: 'late', frames: 1 }, 8, (_, index) => places[Math.max(0, index - 1)]],
    [{ kind: 'mismatched' }, 0, ({ x, y }) => ({ x: 1.8 * x, y: 1.8 * y })],
    [
      { kind: 'miscalibrated', scale: expect.closeTo(0.93, 2) },
      12,
      ({ x, y }) => ({ x: 0.93 * x, y: 0.93 * y }),
    ],
  ])('tell of the fault %j', async (fault, matched, seen) => {
    expect(await fit(seen)).toMatchObject({ overlaps: 12, matched, fault })
  })
})

test('a lamp that fades from tile to tile is not taken for uneven illumination', async () => {
  const tiles = Array.from({ length: 9 }, (_, index) => {
    const place = { left: 120 * (index % 3), top: 90 * Math.floor(index / 3) }
    return tileOf(() => 2000 - 50 * index, place)
  })
  const { settings, channels } = await stitch(tiles)
  expect([settings, channels[0].pixels[0]]).toEqual([{}, 2000])
})
