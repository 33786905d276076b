import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expectAccessible } from './accessibility.ts'
import { expect, test } from './fixtures.ts'

const NAMER = `import { defineDriver, z } from '${pathToFileURL(resolve('main/index.ts'))}'
let value = ''
const file = {
  kind: 'text',
  description: 'A file name',
  read: async () => ({ value, at: Date.now(), quality: 'good' }),
  write: async (text) => void (value = text),
}
const connect = async () => ({ description: 'Names files', parameters: { file } })
export default defineDriver({ options: z.strictObject({}), connect })`

const folder = mkdtempSync(join(tmpdir(), 'fiducial-'))
test.afterAll(() => rmSync(folder, { recursive: true }))

test('spectra are plotted, and a text is set', async ({ fiducial }) => {
  writeFileSync(join(folder, 'namer.mjs'), NAMER)
  const instruments = {
    det: { driver: join(folder, 'namer.mjs') },
    xas: { driver: 'simulated-spectrometer', travelMs: false },
    scope: { driver: 'simulated-microscope' },
  }
  const ui = await fiducial.open({ instruments })
  const file = ui.page.getByLabel('det.file readback')

  await ui.say('/call det.set { file: 007 }')
  await expect(file).toHaveText('007')
  await ui.button('Clear det.file').click()
  await expect(file).toHaveText('""')
  await ui.set('det.file', '/data/2026/é "1e3"/a_long_name_of_a_file_0001.h5')
  await expect(file).toHaveText('/data/2026/é "1e3"/a_long_name_of_a_file_0001.h5')

  await ui.say(
    '/run scan { axes: [{ parameter: xas.energy, from: 7050, to: 7350, points: 31 }], measure: xas.mca, countTime: 0.05 }',
  )
  await ui.button('Approve').click()
  await expect(ui.run).toContainText('completed', { timeout: 60_000 })

  const spectra = ui.region('Spectra')
  const show = (name) => spectra.getByRole('radio', { name }).check()
  await expect(spectra).toContainText('xas.mca, point 31')
  await expect(spectra.getByRole('img')).toHaveAccessibleName(
    'xas.mca (counts) against emission energy (eV), 4096 points',
  )
  await show('log')
  await expect(spectra.getByRole('img')).toHaveAccessibleName(/log scale$/)

  // Zoomed in on the iron lines, the plot begins above 6000 eV.
  const plot = await spectra.locator('.u-over').boundingBox()
  const moveTo = (share) =>
    ui.page.mouse.move(plot.x + share * plot.width, plot.y + 20, { steps: 3 })
  await moveTo(0.6)
  await ui.page.mouse.down()
  await moveTo(0.8)
  await ui.page.mouse.up()
  await moveTo(0.05)
  await expect(spectra.getByRole('img')).toContainText(/ at 6\d{3}/)

  // The first point is at the bottom of the map.
  await show('map')
  const map = spectra.getByRole('img', { name: 'Axes: emission energy (eV) and xas.energy (eV)' })
  const { x, y, width, height } = await map.boundingBox()
  await ui.page.mouse.click(x + width / 2, y + height - 2)
  await expect(ui.plot).toContainText('xas.energy 7050 eV')
  await expectAccessible(ui.page)
  await show('spectrum')
  await expect(spectra).toContainText(/xas.mca, point 1\D/)

  await ui.button('Count xas.mca').click()
  await ui.button('Spectrum of xas.mca').click()
  await expect(ui.page.getByRole('dialog')).toContainText('Spectrum 32')
  await expect(ui.page.getByRole('dialog').getByRole('img')).toBeVisible()
})
