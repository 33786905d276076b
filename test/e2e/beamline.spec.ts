/** docs/how-to/align-and-scan.md, step by step, on the example lab of ophyd devices. */
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { parse } from 'yaml'
import { NO_PYTHON, testPython } from '../../scripts/tool.js'
import { expectAccessible } from './accessibility.ts'
import { expect, test } from './fixtures.ts'

const EXAMPLE = new URL('../../resources/labs/ophyd/', import.meta.url)
const LOOPBACK = { EPICS_CA_AUTO_ADDR_LIST: 'NO', EPICS_CA_ADDR_LIST: '127.0.0.1' }

function openExample(fiducial) {
  const lab = parse(readFileSync(new URL('lab.yaml', EXAMPLE), 'utf8'))
  lab.instruments.bl.module = fileURLToPath(new URL('devices.py', EXAMPLE))
  return fiducial.open({ ...lab, python: testPython }, LOOPBACK, 'bl.theta')
}

async function scanForm({ page, button }, parameter) {
  await button('Start…').click()
  await page.getByRole('option', { name: /^scan/ }).click()
  const form = page.getByRole('dialog', { name: 'scan' })
  await form.getByLabel('Parameter', { exact: true }).selectOption(parameter)

  async function fill(texts, within = form) {
    for (const [name, text] of Object.entries(texts)) {
      await within.getByRole('textbox', { name, exact: true }).last().fill(text)
    }
  }
  return { form, fill }
}

/** Returns what its card said. */
async function approve(ui) {
  const button = ui.page.getByRole('button', { name: /^Approve/ })
  await button.waitFor()
  const card = await ui.page.getByRole('complementary', { name: 'Run' }).innerText()
  await button.click({ delay: 700 })
  return card
}

async function readingOf(ui, parameter) {
  return Number.parseFloat(await ui.readback(parameter).innerText())
}

test('an alignment ends on the peak, and a spectrum of three regions is divided by I0', async ({
  fiducial,
}) => {
  test.skip(!testPython, NO_PYTHON)
  test.slow()
  const ui = await openExample(fiducial)
  const { page, plot } = ui
  await page.setViewportSize({ width: 1280, height: 720 })

  await test.step('align', async () => {
    const { form, fill } = await scanForm(ui, 'bl.theta')
    await form.getByLabel('Relative').check()
    await fill({ From: '-0.3', To: '0.3', Points: '31', 'Count time': '0.02' })
    await fill({ Derive: 'ratio = bl.diode / bl.io' })
    await form.getByRole('checkbox', { name: 'Fit' }).check()
    await form.getByLabel('Move to').selectOption('centre')
    await form.getByLabel('Imager').selectOption('None')
    await ui.button('Start', form).click()
    await expect(form.getByRole('alert')).toContainText('Did you mean bl.i0?')
    await expectAccessible(page)

    await fill({ Derive: 'ratio = bl.diode / bl.i0' })
    await ui.button('Start', form).click()
    expect(await approve(ui)).toContain('It ends on the centre of the peak in ratio')

    await expect(ui.region('Fit')).toContainText(
      /Peak at 0\.1(19|20)\d* ± 0\.000\d+ deg, FWHM 0\.11/,
    )
    await expect.poll(() => readingOf(ui, 'bl.theta')).toBeCloseTo(0.12, 2)
    expect((await plot.boundingBox()).height).toBeGreaterThan(500)
  })

  await test.step('overlay it under a finer scan, and move by a click', async () => {
    const axis = '{ parameter: bl.theta, from: -0.1, to: 0.1, points: 11, relative: true }'
    const more = 'derive: { ratio: bl.diode / bl.i0 }, countTime: 0.005, repeats: 3'
    await ui.say(`/run scan { axes: [${axis}], ${more}, fit: { shape: peak } }`)
    await approve(ui)
    await expect(plot).toContainText('11 points')
    await expect(ui.region('Fit')).toBeVisible()

    await ui.button('Overlay').click()
    await page.getByRole('menuitemcheckbox', { name: /^Run 1/ }).click()
    await page.keyboard.press('Escape')
    const curve = plot.getByRole('img', { name: /^ratio .* with error bars, beside run 1$/ })
    const { width } = await curve.boundingBox()

    await curve.click({ position: { x: width - 40, y: 100 } })
    await expect(plot).toContainText(/bl.theta 0\.2[12]/)
    expect(await readingOf(ui, 'bl.theta')).toBeCloseTo(0.12, 2)
    await ui.button('Go to this point').click()
    await expect.poll(() => readingOf(ui, 'bl.theta')).toBeCloseTo(0.22, 2)
    await expectAccessible(page)

    await ui.button('Go to the centre').click()
    await expect.poll(() => readingOf(ui, 'bl.theta')).toBeCloseTo(0.12, 1.3)
  })

  await test.step('take the spectrum', async () => {
    const { form, fill } = await scanForm(ui, 'bl.energy')
    await form.getByLabel('Relative').check()
    await expect(form.getByLabel('From', { exact: true })).toHaveValue('-700')
    await form.getByLabel('Relative').uncheck()
    await expect(form.getByLabel('From', { exact: true })).toHaveValue('6400')
    await form.getByText('regions', { exact: true }).click()
    const regions = form.getByRole('group', { name: 'Regions', exact: true })
    await fill({ From: '7050', To: '7100', Step: '10' }, regions)
    await ui.button('Add to Regions').click()
    await fill({ To: '7130', Step: '2' }, regions)
    await ui.button('Add to Regions').click()
    await fill({ To: '7250', Step: '5', 'Count time': '0.04' }, regions)

    await fill({ 'Count time': '0.02', Sample: 'iron foil' })
    await fill({ Derive: 'transmission = bl.transmitted / bl.i0\nmu = -log(transmission)' })
    await form.getByLabel('Imager').selectOption('None')
    await ui.button('Start', form).click()
    expect(await approve(ui)).toContain('It counts for 1.38 s in all.')
    await expect(ui.run).toContainText('Scan iron foil: bl.energy 7050 → 7250 (45 points)')
    await expect(ui.run).toContainText('completed')

    // The glitch at 7200 eV and the longer counts show in I0, and are divided out.
    const curve = plot.getByRole('img', { name: /against bl.energy/ })
    async function valueAt(energy) {
      const { width } = await curve.locator('.u-over').boundingBox()
      const x = (width * (energy - 7048)) / 204
      await curve.locator('.u-over').hover({ position: { x, y: 100 } })
      await expect(curve).toContainText(`at ${energy}`)
      return Number.parseFloat(await curve.locator('.plot-key').innerText())
    }
    expect(await valueAt(7060)).toBeCloseTo(0.31, 1)
    expect(await valueAt(7200)).toBeCloseTo(1.27, 0.8)
    await plot.getByLabel('Plotted value').selectOption('bl.i0')
    expect((await valueAt(7200)) / (await valueAt(7060))).toBeCloseTo(1.18, 0.8)
  })

  await test.step('a map with an uneven axis shows as it runs, and no click moves its motor', async () => {
    const gap = '{ parameter: bl.slits_gap, values: [0.2, 0.3, 0.5, 1, 2] }'
    const theta = '{ parameter: bl.theta, from: -0.15, to: 0.15, points: 999, relative: true }'
    await ui.say(`/run scan { axes: [${gap}, ${theta}], measure: bl.diode, countTime: 0.5 }`)
    await approve(ui)
    await expect(plot.getByRole('img', { name: /bl.theta .* and bl.slits_gap/ })).toBeVisible()
    await expect(ui.button('Go to this point')).toHaveCount(0)

    await ui.runs.getByText(/^Scan bl.theta by -0.3/).click()
    await ui.button('Go to the centre').click()
    await expect(plot.getByRole('alert')).toContainText('is using bl')
  })
})
