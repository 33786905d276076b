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

function demoAdapters() {
  const script = 'import mm_test_adapters as it; print(it.device_adapter_path())'
  return execFileSync(PYTHON, ['-c', script], { encoding: 'utf8' }).trim()
}

async function begin(fiducial, library) {
  const ui = await fiducial.open(undefined, LOOPBACK)
  const setup = setupOf(ui)
  await ui.button('Connect your own instrument…').click()
  await setup.sheet.getByRole('button', { name: library }).click()
  return { ui, ...setup, file: await setup.sheet.locator('code').textContent() }
}

test('from a .cfg to a first image, and then to its own software and back', async ({
  fiducial,
}) => {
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
  await expectAccessible(ui.page)
  await press('Scope 2.CFG')
  await press('Connect')
  await expect(sheet.getByRole('status').first()).toContainText('512 × 512 pixels')
  await expect(sheet.getByLabel('z now', { exact: true })).toContainText(/0.*µm/)
  await expect(sheet).toContainText('Safe state: shutter closed')

  await press('z')
  await item('z').getByLabel('Distance to each side').fill('50')
  await press('Here ±', item('z'))
  await press('exposure')
  await press('Low is here', item('exposure'))
  await press('Save')
  await expect(sheet.getByRole('alert')).toContainText('exposure: High: type a number')
  await item('exposure').getByLabel('High', { exact: true }).fill('900')
  await expectAccessible(ui.page)
  await fill('Find by name', 'gain')
  await sheet.getByLabel('Camera.Gain', { exact: true }).check()
  await press('Save')

  await press('Take the first image')
  await expect(ui.frame).toHaveAccessibleName('Frame 1')
  await expect(ui.readback('microscope.Gain')).toContainText('0')
  expect(readFileSync(file, 'utf8')).toBe(`instruments:
  microscope:
    driver: micro-manager
    config: ${join(folder, 'Scope 2.CFG')}
    properties:
      Gain: Camera.Gain

limits:
  microscope.z: [-50, 50]
  microscope.exposure: [10, 900]

safeState:
  microscope.shutter: closed

python: ${PYTHON}
`)

  const panel = ui.region('microscope')
  await ui.button('online', panel).click()
  await ui.button('Release microscope').click()
  const dialog = ui.page.getByRole('dialog', { name: 'Release microscope' })
  await expect(dialog).toContainText(/neither Stop nor the watchdog can set .*microscope.shutter/)
  await expectAccessible(ui.page)
  await ui.button('Make safe and release').click()
  await expect(dialog).toBeHidden()
  await expect(panel).toContainText('released')
  await ui.button('Take back microscope').click()
  await expect(ui.readback('microscope.z')).toContainText(/\d/)

  const saved = readFileSync(file, 'utf8')
  await ui.button('Setup').click()
  await sheet.getByRole('tab', { name: 'Instruments' }).click()
  await press('Change', item('microscope'))
  await expect(item('z')).toContainText('-50 to 50')
  await press('Connection…')
  await fill('Configuration', join(folder, 'notes.cfg'))
  await press('Save')
  await expect(sheet.getByRole('alert')).toContainText('notes.cfg, line 1')
  expect(readFileSync(file, 'utf8')).toBe(saved)
})

test('from ophyd.sim to a first count, and then to a class of QCoDeS', async ({ fiducial }) => {
  const { ui, sheet, item, fill, press, file } = await begin(fiducial, 'ophyd')
  await fill('Python file', 'ophyd.sim')
  await fill('Python', PYTHON)
  await press('Connect')
  await expect(sheet.getByLabel('motor1 now', { exact: true })).toContainText('0')

  await sheet.getByText(/^Devices/).click()
  await press('None')
  for (const name of ['motor', 'det'])
    await sheet.getByRole('checkbox', { name, exact: true }).check()
  await expect(item('motor1')).toBeHidden()
  await press('Save')
  await press('Count det')
  await expect(ui.page.getByLabel('beamline.det last count')).toContainText('1')

  await ui.button('Connect your own instrument…').click()
  await sheet.getByRole('button', { name: 'QCoDeS' }).click()
  await fill('Class', 'qcodes.instrument_drivers.mock_instruments.DummyInstrument')
  await press('Connect')
  await expect(sheet.getByLabel('dac1 now')).toContainText('0')
  await fill('Find by name', 'dac3')
  await sheet.getByRole('checkbox', { name: 'dac3' }).uncheck()
  await press('Save')
  await expect(ui.readback('bench.dac2')).toContainText('0')
  await expect(ui.readback('bench.dac3')).toBeHidden()
  expect(readFileSync(file, 'utf8')).toMatch(/module: ophyd.sim\n {4}devices: \[motor, det\]/)
})
