import { expectAccessible } from './accessibility.ts'
import { expect, labWith, test } from './fixtures.ts'

const SCAN = '{ axes: [{ parameter: scope.z, from: 0, to: 11, points: 1101 }], measure: scope.z }'

test('a long run shows its whole curve, and any of its steps on demand', async ({ fiducial }) => {
  const ui = await fiducial.open(labWith({ scope: { travelMs: 0 }, approval: { scan: 'allow' } }))
  const { page } = ui
  const bar = page.getByRole('form', { name: 'Steps shown' })
  const view = (name) =>
    page.getByRole('radiogroup', { name: 'Show in the timeline' }).getByText(name)
  const checkpoint = (z) => ui.button(`scope.z ${z} µm`, ui.timeline)

  await ui.say(`/run scan ${SCAN}`)
  await expect(ui.run).toContainText('completed', { timeout: 60_000 })
  await expect(bar).toContainText('Steps 750–1,101')
  await expect(checkpoint(11)).toBeInViewport()

  await page.reload()
  await expect(ui.plot).toContainText('1101 points')
  await expect(checkpoint(11)).toBeInViewport()
  await expect(ui.timeline).toContainText(/Steps 751–1,098: 348 settings/)
  await expectAccessible(page)

  await ui.button('Earlier steps').click()
  await expect(bar).toContainText('Steps 500–999')
  await expect(checkpoint(7.49)).toBeInViewport()

  await bar.getByLabel('Go to step').fill('101')
  await page.keyboard.press('Enter')
  await expect(checkpoint(1)).toBeInViewport()
  await checkpoint(1).click()
  await page.getByLabel('Name', { exact: true }).fill('Early on')
  await page.keyboard.press('Enter')
  await expect(ui.timeline).toContainText('Early on')
  await page.keyboard.press('Escape')

  await ui.button('Latest steps').click()
  await expect(checkpoint(11)).toBeInViewport()
  await view('Notes').click()
  await expect(ui.timeline).toContainText('Early on')
})
