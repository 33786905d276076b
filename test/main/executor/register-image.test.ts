import { expect, test } from 'vitest'
import { openLab } from '../../support/open-lab.ts'

const scope = { driver: 'simulated-microscope', travelMs: false, backlash: false }
const keys = { instruments: { scope } }

test('tells a move of the stage from a drift of the sample', async () => {
  const lab = await openLab({ keys })
  for (const x of [8, 11]) await lab.call('scope.acquire_image', { x, y: 8, step: 0.2 })

  const input = { reference: 1, image: 2, channel: 'transmission' }
  expect((await lab.call('image.register', input)).result).toMatchObject({
    dx: expect.closeTo(-15, 0),
    dy: expect.closeTo(0, 0),
    reliable: true,
    shift: { x: expect.closeTo(0, 1), y: expect.closeTo(0, 1) },
    offset: { x: expect.closeTo(-3, 1), y: expect.closeTo(0, 1) },
    unit: 'um',
  })
})

test('names an image that is missing', async () => {
  const lab = await openLab()
  const { error } = await lab.call('image.register', { reference: 'absent.tif', image: 1 })
  expect(error).toMatch(/absent\.tif: there is no such file/)
})
