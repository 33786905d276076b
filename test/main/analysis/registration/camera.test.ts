import { describe, expect, test } from 'vitest'
import { decodeImage } from '../../../../common/frames/decode-image.ts'
import { seededRandom } from '../../../../common/random.ts'
import { registerOnThisThread } from '../../../../main/analysis/registration/register.ts'
import { FLAWS, flawedCamera } from '../../../support/flaws.ts'
import { counted, crop, frameOf, mapped, sceneOf, spots, texture } from '../../../support/scenes.ts'
import { testData } from '../../../support/test-data.ts'

const SIZE = { width: 144, height: 112 }
const faint = mapped(texture(220, 2, seededRandom('faint')), (value) => 0.8 + 0.4 * value)
const blank = sceneOf(220, 220, () => 1)
const view = (scene, dx = 0, dy = 0) => crop(scene, 40 - dx, 50 - dy, SIZE.width, SIZE.height)

function registerThrough(flaws, reference, image) {
  const random = seededRandom('camera', ...flaws)
  const camera = flawedCamera(flaws, reference, random)
  const expose = (scene) => frameOf(counted(camera(scene), 2000, random))
  return registerOnThisThread(expose(reference), expose(image))
}

function expectShift({ dx, dy, reliable }, x, y) {
  expect(Math.hypot(dx - x, dy - y)).toBeLessThan(0.5)
  expect(reliable).toBe(true)
}

describe.each([
  ...Object.keys(FLAWS).map((flaw) => [[flaw]]),
  [['dust', 'vignetting', 'Bayer mosaic']],
  [['field stop', 'pixel pattern']],
])('under %j', (flaws) => {
  test.each([
    [13.4, -9],
    [-2, 1.3],
    [0, 0],
  ])('a faint sample has moved by (%d, %d)', async (dx, dy) => {
    expectShift(await registerThrough(flaws, view(faint), view(faint, dx, dy)), dx, dy)
  })

  test('a blank field has no shift to give, nor has a sample that has left', async () => {
    const other = mapped(texture(220, 2, seededRandom('other')), (value) => 0.8 + 0.4 * value)

    expect((await registerThrough(flaws, view(blank), view(blank))).reliable).toBe(false)
    expect((await registerThrough(flaws, view(faint), view(other))).reliable).toBe(false)
  })
})

test('a field stop that only clips the corners is no sample', async () => {
  const clipped = sceneOf(192, 192, (x, y) => 1 / (1 + Math.exp(Math.hypot(x - 90, y - 99) - 114)))

  expect((await registerThrough([], clipped, clipped)).reliable).toBe(false)
})

test('still beads are a sample if they are bright, and could be dust if they are dark', async () => {
  const bright = spots(220, 30, 2, seededRandom('beads'))
  const dark = mapped(bright, (value) => Math.exp(-value))

  expectShift(await registerThrough([], view(bright), view(bright)), 0, 0)
  expect((await registerThrough([], view(dark), view(dark))).reliable).toBe(false)
  expectShift(await registerThrough([], view(dark), view(dark, 1.5, -1)), 1.5, -1)
})

test('a still sample is still, though something swims across it', async () => {
  const still = view(faint)
  const withSwimmer = (at) =>
    sceneOf(SIZE.width, SIZE.height, (x, y) => {
      return (
        still.values[y * SIZE.width + x] + 0.3 * Math.exp(-((x - at) ** 2 + (y - 50) ** 2) / 12)
      )
    })

  expectShift(await registerThrough([], withSwimmer(60), withSwimmer(69)), 0, 0)
})

test('a large frame shows a shift of a pixel or two under dust', async () => {
  const wide = mapped(texture(640, 2, seededRandom('wide')), (value) => 0.8 + 0.4 * value)
  const [reference, image] = [crop(wide, 10, 10, 600), crop(wide, 9, 11, 600)]

  expectShift(await registerThrough(['dust'], reference, image), 1, -1)
})

test.for([
  ['dust', 17, 6],
  ['field-stop', 11, -15],
  ['pattern', -9, 14],
  ['blank', null, null],
])('the pair %s', async ([name, dx, dy], context) => {
  const read = async (which) =>
    (await decodeImage(testData(context, 'faults', `${name}-${which}.tif`))).frame
  const found = await registerOnThisThread(await read('a'), await read('b'))

  if (dx === null) expect(found.reliable).toBe(false)
  else expectShift(found, dx, dy)
})
