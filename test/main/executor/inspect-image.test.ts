import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { openLab } from '../../support/open-lab.ts'
import { testData } from '../../support/test-data.ts'

test('describes a stored frame, by its id as a number or as text', async () => {
  const lab = await openLab()
  await lab.call('rig.acquire_image', { width: 4, height: 2, step: 0.5 })
  const pixelSize = { x: 0.5, y: 0.5, unit: 'um' }

  for (const image of [1, '1']) {
    const { result } = await lab.call('image.inspect', { image })
    expect(result).toMatchObject({ width: 8, height: 4, dtype: 'uint16', mean: 100, pixelSize })
  }
})

test('reads a page of a stack, from a path relative to the caller', async (context) => {
  const folder = testData(context, 'tiff')
  const expected = JSON.parse(readFileSync(`${folder}/expected.json`, 'utf8'))[
    'imagej-u16-stack.tif'
  ]
  const lab = await openLab()
  const input = { image: 'imagej-u16-stack.tif', page: 3 }

  const { result } = await lab.settled(await lab.api.call({ tool: 'image.inspect', input, folder }))
  expect(result.pages).toBe(4)
  expect(result.mean).toBeCloseTo(expected.lastPageMean, 9)
})

test.each([
  [{ image: 'absent.tif' }, /absent\.tif/],
  [{ image: 7 }, /no frame 7/],
])('says what is wrong with %j', async (input, message) => {
  const lab = await openLab()
  expect((await lab.call('image.inspect', input)).error).toMatch(message)
})
