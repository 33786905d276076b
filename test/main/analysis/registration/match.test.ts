import { expect, test } from 'vitest'
import { seededRandom } from '../../../../common/random.ts'
import { matchTemplate } from '../../../../main/analysis/registration/match.ts'
import { crop, frameOf, sceneOf, texture, viewOf } from '../../../support/scenes.ts'

const scene = texture(300, 1.5, seededRandom('match'))
const part = (...box) => frameOf(crop(scene, ...box))
const near = (x, y) => ({ x: expect.closeTo(x, 1), y: expect.closeTo(y, 1) })

test('finds a small template in an image', async () => {
  expect(await matchTemplate(part(150.5, 70, 32), part(20, 20, 256))).toMatchObject([
    {
      pixel: near(146, 65.5),
      stage: null,
      overlap: 1,
      score: expect.closeTo(1, 1),
      reliable: true,
    },
  ])
})

test('places a template that is larger than the image', async () => {
  expect(await matchTemplate(part(20, 20, 200), part(30, 140, 50))).toMatchObject([
    { pixel: near(89.5, -20.5), overlap: 1 / 16, reliable: true },
  ])
})

test('finds a template whose centre is outside the image, if that little overlap is allowed', async () => {
  const [template, image] = [part(126, 40, 80), part(20, 20, 136)]

  expect(await matchTemplate(template, image)).toMatchObject([
    { pixel: near(145.5, 59.5), overlap: 0.375, reliable: true },
  ])
  expect(await matchTemplate(template, image, { minOverlap: 0.6 })).toMatchObject([
    { reliable: false },
  ])
})

test('gives the stage position of a template with another pixel size', async () => {
  const template = viewOf(scene, 0.1, { x: 12, y: 17, width: 90, height: 90, zoom: 2 })
  const image = viewOf(scene, 0.1, { x: 15, y: 15, width: 160, height: 120, zoom: 0.8 })

  expect(await matchTemplate(template, image)).toMatchObject([
    { stage: near(12, 17), reliable: true },
  ])
})

test('finds each separate copy, and trusts nothing else', async () => {
  const template = crop(scene, 250, 250, 40)
  const image = sceneOf(200, 100, (x, y) => {
    const isCopy = y >= 30 && y < 70 && x % 100 >= 20 && x % 100 < 60
    return isCopy ? template.values[(y - 30) * 40 + (x % 100) - 20] : scene.values[y * 300 + x]
  })

  const matches = await matchTemplate(frameOf(template), frameOf(image), { most: 4 })

  expect(matches.map(({ reliable }) => reliable)).toEqual([true, true, false, false])
  expect(matches.slice(0, 2).map(({ pixel }) => pixel)).toEqual(
    expect.arrayContaining([near(39.5, 49.5), near(139.5, 49.5)]),
  )
})
