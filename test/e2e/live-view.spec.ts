import { expectAccessible } from './accessibility.ts'
import { expect, test } from './fixtures.ts'

const LAB = {
  instruments: { scope: { driver: 'simulated-microscope', bestFocus: 2, travelMs: 0 } },
}

/** The page has no way to hide itself, so it is told that it is. */
function setHidden(page, hidden) {
  return page.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true })
    document.dispatchEvent(new Event('visibilitychange'))
  }, hidden)
}

test('a sample is focused, centred and snapped in live view, which ends when unseen', async ({
  fiducial,
}) => {
  const ui = await fiducial.open(LAB)
  const { page } = ui
  const [viewer, live, button] = [ui.region('Viewer'), ui.region('Live view'), ui.button('Live')]
  const focus = async () => Number(await live.getByRole('meter').getAttribute('value'))

  await button.click()
  await expect(live).toContainText('frames/s')
  await expect(ui.region('Contrast').getByRole('slider')).toHaveCount(2)
  await expectAccessible(page)

  await ui.set('scope.z', '2')
  await expect(live).toContainText('Sharpest at scope.z = 2 µm')
  await ui.set('scope.z', '12')
  await expect.poll(focus).toBeLessThan(50)
  await ui.set('scope.z', '2')
  await expect.poll(focus).toBeGreaterThan(90)

  await ui.set('scope.exposure', '800')
  await expect(live.getByRole('alert')).toHaveText('Saturated')
  await ui.set('scope.exposure', '10')
  await expect(live.getByRole('alert')).toHaveCount(0)

  await page.getByLabel('Channel', { exact: true }).selectOption('transmission')
  await expect(page.getByRole('group', { name: 'Limits of transmission' })).toBeVisible()

  // A quarter of the field's 25.6 µm to the right.
  const box = await ui.frame.locator('canvas').boundingBox()
  await page.mouse.dblclick(box.x + 0.75 * box.width, box.y + 0.5 * box.height)
  await expect(ui.readback('scope.x')).toHaveText(/^6\.[345]/)
  await expect(page.getByRole('banner')).toContainText('Live view with scope')
  await ui.button('Jog scope.x up').click()
  await expect(ui.readback('scope.x')).toHaveText(/^7\.[345]/)
  await expect(page.getByRole('banner')).toContainText('Live view with scope')
  await ui.frame.getByRole('application').press('Shift+ArrowUp')
  await expect(ui.readback('scope.y')).toHaveText(/^-2\.[456]/)

  await ui.button('Snap').click()
  await expect(live).toContainText('Kept as frame 1')
  await page.keyboard.press('F4')
  await expect(ui.frame).toHaveAccessibleName('Last live frame, not stored')
  await ui.button('Stored frames').click()
  await expect(ui.frame).toHaveAccessibleName('Frame 1')

  const endings = {
    'Stop was pressed.': () => page.keyboard.press('Escape'),
    'The window was hidden.': () => setHidden(page, true),
    'The viewer left the screen.': async () => {
      await page.getByRole('radio', { name: 'Map' }).click()
      await expect(page.getByRole('banner')).toContainText('Nothing is running')
      await page.getByRole('radio', { name: 'Image' }).click()
    },
    'The window was closed or reloaded.': () => page.reload(),
  }
  for (const [reason, end] of Object.entries(endings)) {
    await page.keyboard.press('F4')
    await expect(live).toBeVisible()
    await end()
    await expect(viewer.getByRole('status')).toHaveText(`Live view has ended. ${reason}`)
    await setHidden(page, false)
    await expect(button).toHaveAttribute('aria-pressed', 'false')
  }
  await expect(ui.frame).toHaveAccessibleName('Frame 1')
})
