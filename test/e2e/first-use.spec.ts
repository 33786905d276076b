/** A new user's way from the built-in lab to an instrument of their own, with no YAML. */
import { execFileSync } from 'node:child_process'
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expectAccessible } from './accessibility.ts'
import { expect, test } from './fixtures.ts'
import { setupOf } from './setup-sheet.ts'

const PYTHON = process.env.FIDUCIAL_TEST_PYTHON
test.skip(!PYTHON, 'FIDUCIAL_TEST_PYTHON names no Python with the libraries of the bridge')

const LOOPBACK = { EPICS_CA_AUTO_ADDR_LIST: 'NO', EPICS_CA_ADDR_LIST: '127.0.0.1' }
const shot = (ui, name) => process.env.SHOTS && ui.page.screenshot({ path: `${process.env.SHOTS}/${name}.png` }) //SHOT

function demoAdapters() {
  const script = 'import mm_test_adapters as it; print(it.device_adapter_path())'
  return execFileSync(PYTHON, ['-c', script], { encoding: 'utf8' }).trim()
}

async function begin(fiducial, library) {
  const ui = await fiducial.open(undefined, LOOPBACK)
  const setup = setupOf(ui)
  await shot(ui, '01-start') //SHOT
  await ui.button('Connect your own instrument…').click()
  await setup.sheet.getByRole('button', { name: library }).waitFor() //SHOT
  await shot(ui, '02-choice') //SHOT
  await setup.sheet.getByRole('button', { name: library }).click()
  return { ui, ...setup, file: await setup.sheet.locator('code').textContent() }
}

test('from a .cfg to a first image, and then to its own software and back', async ({ fiducial }) => {
  const { ui, sheet, item, fill, press, file } = await begin(fiducial, 'Micro-Manager')
  const folder = dirname(file)
  copyFileSync(join(demoAdapters(), 'MMConfig_demo.cfg'), join(folder, 'Scope 2.CFG'))
  writeFileSync(join(folder, 'notes.cfg'), 'Not a configuration')

  await fill('Configuration', join(folder, 'notes.cfg'))
  await fill('Python', join(folder, 'no-python'))
  await press('Connect')
  await expect(sheet.getByRole('alert')).toContainText('no-python is not there')
  await fill('Python', PYTHON)
  await press('Connect')
  await expect(sheet.getByRole('alert')).toContainText('notes.cfg, line 1')
  expect(existsSync(file)).toBe(false)

  await press('Browse for Configuration')
  await ui.button('Scope 2.CFG').waitFor() //SHOT
  await shot(ui, '03-browse') //SHOT
  await expectAccessible(ui.page)
  await press('Scope 2.CFG')
  await press('Connect')
  await expect(sheet.getByRole('status').first()).toContainText('512 × 512 pixels')
  await expect(sheet.getByLabel('z now', { exact: true })).toContainText(/0.*µm/)
  await expect(sheet).toContainText('Safe state: shutter closed')
  await shot(ui, '04-found') //SHOT

  await press('z')
  await item('z').getByLabel('Distance to each side').fill('50')
  await press('Here ±', item('z'))
  await press('x')
  await press('Low is here', item('x'))
  await press('Save')
  await expect(sheet.getByRole('alert')).toContainText('x: High: type a number')
  await item('x').getByLabel('High', { exact: true }).fill('900')
  await shot(ui, '05-limits') //SHOT
  await expectAccessible(ui.page)
  await fill('Find by name', 'gain')
  await sheet.getByLabel('Camera.Gain', { exact: true }).check()
  await shot(ui, '06-properties') //SHOT
  await press('Save')

  await ui.button('Take the first image').waitFor() //SHOT
  await shot(ui, '07-saved') //SHOT
  await press('Take the first image')
  await expect(ui.frame).toHaveAccessibleName('Frame 1')
  await expect(ui.readback('microscope.Gain')).toContainText('0')
  await shot(ui, '08-image') //SHOT
  expect(readFileSync(file, 'utf8')).toBe(`instruments:
  microscope:
    driver: micro-manager
    config: ${join(folder, 'Scope 2.CFG')}
    properties:
      Gain: Camera.Gain

limits:
  microscope.x: [0, 900]
  microscope.z: [-50, 50]

safeState:
  microscope.shutter: closed

python: ${PYTHON}
`)

  const panel = ui.region('microscope')
  await ui.button('online', panel).click()
  await ui.button('Release microscope').click()
  const dialog = ui.page.getByRole('dialog', { name: 'Release microscope' })
  await expect(dialog).toContainText('neither Stop nor the watchdog can set microscope.shutter')
  await shot(ui, '09-release') //SHOT
  await expectAccessible(ui.page)
  await ui.button('Make safe and release').click()
  await expect(dialog).toBeHidden()
  await expect(panel).toContainText('released')
  await shot(ui, '10-released') //SHOT
  await ui.button('Take back microscope').click()
  await expect(ui.readback('microscope.z')).toContainText(/\d/)

  const saved = readFileSync(file, 'utf8')
  await ui.button('Setup').click()
  await sheet.getByRole('tab', { name: 'Instruments' }).click()
  await press('Change', item('microscope'))
  await expect(item('z')).toContainText('-50 to 50')
  await shot(ui, '11-change') //SHOT
  await press('Connection…')
  await fill('Configuration', join(folder, 'notes.cfg'))
  await press('Save')
  await expect(sheet.getByRole('alert')).toContainText('notes.cfg, line 1')
  await shot(ui, '12-wrong') //SHOT
  expect(readFileSync(file, 'utf8')).toBe(saved)
})

test('from ophyd.sim to a first count, and then to a class of QCoDeS', async ({ fiducial }) => {
  const { ui, sheet, item, fill, press, file } = await begin(fiducial, 'ophyd')
  await fill('Python file', 'ophyd.sim')
  await fill('Python', PYTHON)
  await shot(ui, '21-ophyd') //SHOT
  await press('Connect')
  await expect(sheet.getByLabel('motor1 now')).toContainText('0')
  await shot(ui, '22-found') //SHOT

  await sheet.getByText(/^Devices/).click()
  await press('None')
  for (const name of ['motor', 'det']) await sheet.getByRole('checkbox', { name, exact: true }).check()
  await expect(item('motor1')).toBeHidden()
  await shot(ui, '23-chosen') //SHOT
  await press('Save')
  await press('Take the first count')
  await expect(ui.page.getByLabel('beamline.det last count')).toContainText('1')
  await shot(ui, '24-count') //SHOT

  await ui.button('Connect your own instrument…').click()
  await sheet.getByRole('button', { name: 'QCoDeS' }).click()
  await fill('Class', 'qcodes.instrument_drivers.mock_instruments.DummyInstrument')
  await shot(ui, '25-qcodes') //SHOT
  await press('Connect')
  await expect(sheet.getByLabel('dac1 now')).toContainText('0')
  await fill('Find by name', 'dac3')
  await sheet.getByRole('checkbox', { name: 'dac3' }).uncheck()
  await shot(ui, '26-qcodes') //SHOT
  await press('Save')
  await expect(ui.readback('bench.dac2')).toContainText('0')
  await expect(ui.readback('bench.dac3')).toBeHidden()
  expect(readFileSync(file, 'utf8')).toMatch(/module: ophyd.sim\n {4}devices: \[motor, det\]/)
})
