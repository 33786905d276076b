import { expectAccessible } from './accessibility.ts'
import { expect, labWith, test } from './fixtures.ts'

test('a model, a drift and a readback are plotted', async ({ fiducial }) => {
  const ui = await fiducial.open(labWith({ scope: { travelMs: 0 } }))
  const plots = ui.plot.getByRole('img')
  const show = (name) => ui.plot.getByRole('radio', { name }).check()

  async function run(command) {
    await ui.say(`/run ${command}`)
    await ui.button('Approve').click()
    await expect(ui.run).toContainText('completed', { timeout: 60_000 })
  }

  await run(
    'optimize { parameters: { scope.z: [-9, 9], scope.x: [0, 5] }, measure: scope.z, goal: max, budget: 6 }',
  )
  await expect(plots).toHaveAccessibleName('Axes: scope.z (µm) and scope.x (µm)')
  await plots.hover({ force: true })
  await expect(ui.plot).toContainText(/here -?\d/)
  await show('uncertainty')
  await expectAccessible(ui.page)
  await show('slices')
  await expect(plots.last()).toHaveAccessibleName(/against scope.x \(µm\).*with the model/)

  await run(
    'survey { imager: scope, field: { width: 10, height: 10 }, sites: [{ x: 0, y: 0 }], track: true, times: 3 }',
  )
  await ui.button('Plot').click()
  await expect(plots).toHaveAccessibleName('drift (µm) against time, 3 points, beside y')

  // At 720 pixels the image keeps its room, and the plot gives way to the trace.
  await ui.button('Trace').click()
  await expect(ui.plot).toBeHidden()
  expect((await ui.frame.boundingBox()).height).toBeGreaterThan(200)
  await ui.button('Trace').click()

  await ui.page.keyboard.press('ControlOrMeta+k')
  await ui.page.keyboard.type('Chart scope.z')
  await ui.page.getByRole('option', { name: 'Chart scope.z' }).click()
  await ui.set('scope.z', '-3')

  const chart = ui.region('Strip charts').getByRole('img')
  await expect(async () => {
    const { width, height } = await chart.boundingBox()
    await chart.hover({ position: { x: width - 30, y: height / 3 } })
    await expect(chart).toContainText(/^-3 at /, { timeout: 200 })
  }).toPass()
  await expectAccessible(ui.page)

  // A chart that is drawn often must not keep the others from hearing of a new scheme.
  const isDark = await ui.page.evaluate(() => matchMedia('(prefers-color-scheme: dark)').matches)
  for (const colorScheme of isDark ? ['light', 'dark'] : ['dark', 'light']) {
    const drawn = await plots.locator('canvas').elementHandle()
    await ui.page.emulateMedia({ colorScheme })
    await expect.poll(() => drawn.evaluate((canvas) => canvas.isConnected)).toBe(false)
  }

  await ui.button('Close the chart of scope.z').click()
  await expect(chart).toBeHidden()
})
