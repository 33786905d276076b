import { expect, test } from 'vitest'
import { openLab } from '../../../support/open-lab.ts'

test('nuclei on a dark ground are not taken for a pattern of the camera', async () => {
  const scope = { driver: 'simulated-microscope', travelMs: 0 }
  const lab = await openLab({ keys: { instruments: { scope } } })
  await lab.call('scope.set', { Channel: 'DAPI' })

  const input = { imager: 'scope', parameter: 'scope.z', range: [-10, 10] }
  const { result } = await lab.settled(await lab.approved('autofocus', input))
  expect(result).toMatchObject({ outcome: 'focused', confirmed: true })
  expect(Math.abs(result.value - 3)).toBeLessThan(0.5)
})
