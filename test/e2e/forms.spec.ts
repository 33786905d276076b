import { fileURLToPath } from 'node:url'
import { expectAccessible } from './accessibility.ts'
import { expect, labWith, test } from './fixtures.ts'

const EVERYTHING = import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js')

async function openForm({ page }, name) {
  await page.keyboard.press('Control+k')
  await page.getByRole('combobox', { name: 'Commands' }).fill(name)
  await page.keyboard.press('Enter')
  return page.getByRole('dialog', { name, exact: true })
}

/** The input that `action` sends to a route. */
async function sentBy(page, route, action) {
  const [request] = await Promise.all([page.waitForRequest(`**/rpc/${route}`), action()])
  return request.postDataJSON().json.input
}

test('forms are filled from the lab, keep refused input, and send only what was given', async ({
  fiducial,
}) => {
  const mcpServers = { demo: { command: process.execPath, args: [fileURLToPath(EVERYTHING)] } }
  const ui = await fiducial.open(labWith({ mcpServers, approval: { scan: 'allow' } }))
  const { page } = ui

  const set = await openForm(ui, 'scope.set')
  const z = set.getByRole('textbox', { name: 'z', exact: true })
  await z.fill('1,5')
  await z.press('Enter')
  await expect(set.getByRole('alert')).toContainText('z: "1,5" is not a number')
  await z.fill('72')
  await z.press('Enter')
  await expect(set).toContainText('outside the limits')
  await expect(z).toHaveValue('72')
  await z.fill('20')
  expect(await sentBy(page, 'call', () => z.press('Enter'))).toEqual({ z: 20 })
  await expect(set).toContainText('succeeded')
  await expect(ui.readback('scope.z')).toContainText('20')

  await set.getByLabel('y: kind').selectOption('by')
  await set.getByLabel('By', { exact: true }).fill('-3')
  await expect(set.getByRole('checkbox')).toHaveCount(0)
  await z.fill('')
  expect(await sentBy(page, 'call', () => z.press('Enter'))).toEqual({ y: { by: -3 } })
  await expect(ui.readback('scope.y')).toContainText('-3')

  const sum = await openForm(ui, 'demo.get-sum')
  await sum.getByLabel('a', { exact: true }).fill('2')
  await ui.button('Run', sum).click()
  await expect(sum.getByRole('alert')).toContainText('b: Fill this in.')
  await sum.getByLabel('b', { exact: true }).fill('3')
  await ui.button('Run', sum).click()
  await expect(sum).toContainText('is 5')

  await ui.button('Start…').click()
  await expectAccessible(page)
  await page.getByRole('option', { name: /^scan/ }).click()
  const scan = page.getByRole('dialog', { name: 'scan' })
  const points = scan.getByRole('textbox', { name: 'Points' })
  await scan.getByLabel('Parameter', { exact: true }).selectOption('scope.z')
  await expect(scan.getByLabel('From')).toHaveValue('10')
  await scan.getByLabel('Measure: kind').selectOption("A parameter's reading")
  await scan.getByLabel('Imager').selectOption('None')
  await points.fill('0')
  await ui.button('Start', scan).click()
  await expect(scan.getByRole('alert')).toContainText('Axes 1 › Points: It must be above 0.')
  await expect(points).toHaveAttribute('aria-invalid', 'true')
  await expect(points).toBeFocused()
  await points.fill('11')
  await expect(points).toHaveAttribute('aria-invalid', 'false')
  await scan.getByLabel('To', { exact: true }).fill('300')
  await ui.button('Start', scan).click()
  await expect(scan.getByRole('alert')).toContainText('limits')
  await expectAccessible(page)

  await scan.getByLabel('To', { exact: true }).fill('30')
  expect(await sentBy(page, 'start', () => ui.button('Start', scan).click())).toEqual({
    axes: [{ parameter: 'scope.z', from: 10, to: 30, points: 11 }],
    measure: 'scope.beam',
  })
  await expect(scan).toHaveCount(0)
  await expect(ui.run).toContainText('completed')
})

test('a burst of jogs leaves nothing behind, and Esc closes what is open before it stops', async ({
  fiducial,
}) => {
  const { instruments } = labWith({ scope: { travelMs: 600 } })
  const spare = { driver: 'grbl', serialNumber: 'NO-SUCH-BOARD' }
  const ui = await fiducial.open({ instruments: { ...instruments, spare } })
  const { page } = ui

  await expect(ui.region('spare').getByText(/is offline/)).toHaveCount(1)
  await ui.button('Reconnect spare').click()
  await expect(ui.region('spare').getByRole('alert')).toContainText('still does not connect')

  await page.getByLabel('scope.x step').selectOption('2 µm')
  await ui.button('Jog scope.x up').evaluate(async (button) => {
    for (let click = 0; click < 4; click++) await Promise.resolve(button.click())
  })
  await expect(ui.region('scope')).toContainText('3 clicks were not sent')
  await expect(ui.button('Jog scope.x up')).toHaveAttribute('aria-busy', 'false')
  await expect(ui.readback('scope.x')).toContainText(/^2\.0/)
  await ui.button('Chart scope.beam').click()
  await expect(ui.button('Chart scope.beam')).toHaveAttribute('aria-pressed', 'true')

  await page.keyboard.press('?')
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toContainText('Stop')
  await expectAccessible(page)
  await page.keyboard.press('?')

  await ui.button('Start', await openForm(ui, 'scan')).click()
  await expect(ui.run).toContainText('waiting')
  const palette = page.getByRole('dialog', { name: 'Commands' })
  await page.keyboard.press('Control+k')
  await expect(palette).toBeVisible()
  await page.keyboard.press('Backspace')
  await expect(palette).toHaveCount(0)
  await expect(ui.run).toContainText('waiting')

  let stops = 0
  page.on('request', (request) => (stops += Number(request.url().endsWith('/rpc/stop'))))

  await ui.button('Assistant').click()
  await expect(page.getByRole('menu')).toBeVisible()
  await page.keyboard.press('Escape')
  await expect(page.getByRole('menu')).toHaveCount(0)

  await page.getByLabel('scope.x step').click()
  await page.keyboard.press('Escape')
  await expect(page.locator('select:open')).toHaveCount(0)

  const form = await openForm(ui, 'survey')
  await page.keyboard.press('Control+k')
  await page.getByRole('button', { name: /^Stop/ }).click({ trial: true })
  await page.keyboard.down('Escape')
  await page.keyboard.down('Escape')
  await page.keyboard.up('Escape')
  await expect(palette).toHaveCount(0)
  await expect(form).toBeVisible()
  await page.keyboard.press('Escape')
  await expect(form).toHaveCount(0)
  await expect(ui.run).toContainText('waiting')

  await page.keyboard.press('Escape')
  await expect(ui.run).toContainText('stopped')
  expect(stops).toBe(1)
})
