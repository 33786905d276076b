import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expectAccessible } from './accessibility.ts'
import { calls, expect, labWith, test } from './fixtures.ts'

const SUMMARY = 'Brightest at 33.33 mA, with 10.97 µW'
const PLOT = 'lamp.power (µW) against lamp.current (mA)'

/** One file and one line for the driver, and the same for the workflow. */
function labWithLamp(rest) {
  const lab = labWith({ workflows: [join(import.meta.dirname, 'own-code/brightest.ts')], ...rest })
  lab.instruments.lamp = { driver: join(import.meta.dirname, 'own-code/lamp.ts') }
  return lab
}

test("a user's workflow on a user's driver has a plot, a summary and units", async ({ fiducial }, {
  project,
}) => {
  const { page, run, plot, region, button, say } = await fiducial.open(labWithLamp())
  await say('/run brightest { to: 100 }')
  await button('Approve').click()

  await expect(region('Result')).toContainText(SUMMARY)
  await expect(region('Result').getByRole('definition')).toHaveText(['33.33 mA', '10.97 µW'])
  await expect(plot.getByRole('img', { name: PLOT })).toBeVisible()
  await expectAccessible(page)

  await button('Export', run).click()
  const dialog = page.getByRole('dialog', { name: 'Export run 1' })
  await expect(dialog.getByRole('textbox')).toHaveValue(/run-1$/)
  const folder = await dialog.getByRole('textbox').inputValue()
  await dialog.getByRole('textbox').press('Enter')
  await expect(dialog.getByRole('status')).toContainText('10 measurements')

  // The desktop's window shows nothing but the console.
  if (project.name === 'electron') return

  await page.goto(pathToFileURL(join(folder, 'report.html')).href)
  await expect(region('Result')).toContainText(SUMMARY)
  await expect(region('Result').getByRole('definition')).toHaveText(['33.33 mA', '10.97 µW'])
  await expect(page.getByRole('img', { name: PLOT })).toBeVisible()
})

test('a model is given its result with the units', async ({ fiducial, model }) => {
  model.script([calls(['brightest', { to: 100 }]), { content: 'Found it.' }])
  const lab = labWithLamp({ models: [model.config], approval: { '*': 'allow' } })
  const { timeline, say } = await fiducial.open(lab)
  await say('Where is the lamp brightest?')

  await expect(timeline).toContainText('Found it.')
  expect(model.requests.at(-1).messages.findLast(({ role }) => role === 'tool').content).toContain(
    '{"current":33.33,"power":10.973099593596853}\nUnits: current in mA, power in uW.',
  )
})
