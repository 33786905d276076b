import { expect, labWith, test } from './fixtures.ts'

test('a safe state that is not reached stands above all else until it is', async ({ fiducial }) => {
  const scope = { faults: [{ kind: 'stuck-stage', from: 1, count: 4 }] }
  const ui = await fiducial.open(labWith({ scope, safeState: { 'scope.z': 5 } }))
  const banner = ui.page.getByRole('alert').filter({ hasText: 'The lab is not safe' })

  await ui.page.keyboard.press('Escape')
  await expect(banner).toContainText('scope.z: was sent to 5 µm, but reads 0 µm')
  expect((await banner.boundingBox()).y).toBe(0)

  await expect(banner).toBeHidden({ timeout: 20_000 })
  await expect(ui.readback('scope.z')).toHaveText(/^5\.0+ µm$/)
})
