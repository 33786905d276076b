import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, labWith, test } from './fixtures.ts'

test('a damaged frame is named in the viewer, on the map and by an export, beside the others', async ({
  fiducial,
}) => {
  const before = await fiducial.open(labWith({ approval: { '*': 'allow' } }))
  await before.say(
    '/run scan { axes: [{ parameter: scope.x, from: -30, to: 30, points: 3 }], imager: scope }',
  )
  await expect(before.run).toContainText(/completed/i)
  await fiducial.kill()

  const folder = `${fiducial.database}.frames`
  const file = join(folder, readdirSync(folder)[0])
  const bytes = readFileSync(file)
  bytes[Math.floor(bytes.length * 0.75)] ^= 1
  writeFileSync(file, bytes)

  const { page, run, button, region } = await fiducial.open()
  const damage = page.getByRole('alert').filter({ hasText: 'Frame 3 is damaged' })
  await expect(damage).toContainText('fail their checksum')

  await page.getByRole('slider').press('ArrowLeft')
  await expect(damage).toBeHidden()
  await expect(page.getByRole('figure', { name: 'Frame 2' })).toBeVisible()

  await page.getByRole('radiogroup', { name: 'View', exact: true }).getByText('Map').click()
  const map = region('Stage map')
  await expect(map).toContainText('Frame 3 is damaged')
  const isDrawn = (canvas) => {
    const row = canvas.getContext('2d').getImageData(0, canvas.height / 2, canvas.width, 1).data
    return new Set(row).size > 50
  }
  await expect.poll(() => map.locator('canvas').evaluate(isDrawn)).toBe(true)

  await button('Export', run).click()
  const dialog = page.getByRole('dialog', { name: 'Export run 1' })
  await expect(dialog.getByRole('textbox')).toHaveValue(/run-1$/)
  await dialog.getByRole('textbox').press('Enter')
  await expect(dialog.getByRole('status')).toContainText('Exported 2 frames')
  await expect(dialog.getByRole('status')).toContainText('Frame 3 is damaged')
})
