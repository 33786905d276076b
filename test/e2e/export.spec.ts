import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expectAccessible } from './accessibility.ts'
import { expect, labWith, test } from './fixtures.ts'

test('exports the run on screen, offers it as a zip, and its report stands alone', async ({
  fiducial,
}, { project }) => {
  const { page, run, button, say } = await fiducial.open(labWith({ approval: { '*': 'allow' } }))
  await say(
    '/run scan { axes: [{ parameter: scope.z, from: 0, to: 2, points: 2 }], imager: scope }',
  )
  await expect(run).toContainText(/completed/i)

  await button('Export', run).click()
  const dialog = page.getByRole('dialog', { name: 'Export run 1' })
  const field = dialog.getByRole('textbox')
  await expect(field).toHaveValue(/experiment-run-1$/)
  const folder = await field.inputValue()

  await field.fill(dirname(dirname(folder)))
  await field.press('Enter')
  await expect(dialog.getByRole('alert')).toContainText('is not empty')
  await expectAccessible(page)

  await expect(dialog.getByRole('radio', { name: /OME-TIFF stacks/ })).toBeChecked()
  await dialog.getByRole('radio', { name: /OME-Zarr/ }).check()
  await field.fill(folder)
  await field.press('Enter')
  await expect(dialog.getByRole('status')).toContainText('2 frames in 1 stack and 2 measurements')
  await expect(dialog.getByRole('status')).toContainText(folder)
  await expect(dialog.getByRole('link', { name: 'Download as zip' })).toBeFocused()
  await expectAccessible(page)
  expect(existsSync(join(folder, 'stacks/scope.ome.zarr/0/c.0.0.1.0.0'))).toBe(true)

  // The desktop's window asks where to save, and shows nothing but the console.
  if (project.name === 'electron') return

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.keyboard.press('Enter'),
  ])
  const unpacked = `${folder}-unpacked`
  execFileSync('python3', ['-m', 'zipfile', '-e', await download.path(), unpacked])
  expect(download.suggestedFilename()).toBe('run-1.zip')

  await page.goto(pathToFileURL(join(unpacked, 'run-1/report.html')).href)
  await expect(page.getByText('Simulated.')).toBeVisible()
  await expect(page.getByRole('img', { name: 'sharpness against scope.z (µm)' })).toBeVisible()
  await expectAccessible(page)
})

test("a form's Save to refuses a folder that is taken, and exports the run when it ends", async ({
  fiducial,
}) => {
  const { page, run, button } = await fiducial.open(labWith({ approval: { '*': 'allow' } }))
  await button('Start…').click()
  await page.getByRole('option', { name: /^autofocus/ }).click()
  const form = page.getByRole('dialog', { name: 'autofocus' })

  await form.getByLabel('Save to').fill('..')
  await button('Start', form).click()
  await expect(form.getByRole('alert')).toContainText('is not empty')
  await expectAccessible(page)

  await form.getByLabel('Save to').fill('monday')
  await button('Start', form).click()
  const notice = page.getByText(/^Saved to .*monday\.$/)
  await expect(notice).toBeVisible({ timeout: 60_000 })
  await expect(run).toContainText(/completed/i)

  const folder = (await notice.textContent()).slice('Saved to '.length, -1)
  expect(readdirSync(join(folder, 'frames')).length).toBeGreaterThan(2)
})
