import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname } from 'node:path'
import { expectAccessible } from './accessibility.ts'
import { expect, labWith, test } from './fixtures.ts'
import { setupOf } from './setup-sheet.ts'

const EVERYTHING = import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js')

test('sets up a model, an instrument, a server and a limit', async ({ fiducial, model }) => {
  const ui = await fiducial.open()
  const { sheet, item, fill, press, turnTo } = setupOf(ui)
  const reply = Promise.withResolvers()
  const late = Promise.withResolvers()
  model.script([{ content: 'ready' }, () => late.promise, () => reply.promise])

  await ui.button('How to add one').click()
  await sheet.getByLabel('Provider').selectOption('openai-compatible')
  await fill('Model', 'mock')
  await fill('Address', model.config.baseUrl)
  await fill('Key variable', 'sk-pasted-by-mistake')
  await press('Save')
  await expect(sheet.getByRole('alert')).toContainText('and not the key')
  await fill('Key variable', '')
  await press('Test the connection')
  await expect(sheet.getByRole('status')).toContainText('It answered')
  await expectAccessible(ui.page)

  // A reply that comes after an edit says nothing of the edited model.
  await fill('Model', 'another')
  await expect(sheet.getByRole('status')).toBeEmpty()
  await press('Test the connection')
  await fill('Model', 'mock')
  const answered = ui.page.waitForResponse('**/rpc/setup/testModel')
  late.resolve({ content: 'ready' })
  await (await answered).finished()
  await expectAccessible(ui.page)
  await expect(sheet.getByRole('status')).toBeEmpty()
  await press('Save')
  await expect(item('mock')).toBeVisible()

  await turnTo('Instruments')
  await press('Add an instrument')
  await fill('Name', 'xas')
  await sheet.getByLabel('Driver').selectOption('grbl')
  await expect(sheet.getByLabel('Serial port')).toBeVisible()
  await sheet.getByLabel('Driver').selectOption('simulated-spectrometer')
  await fill('Seed', '4')
  await expectAccessible(ui.page)
  await press('Save')
  await expect(ui.readback('xas.energy')).toContainText(/\d/)

  await turnTo('MCP servers')
  await press('Add an MCP server')
  await sheet.getByText('Paste JSON').click()
  await fill('JSON', '{ "mcpServers": { "rig": { "command": "rig", "disabled": true } } }')
  await expectAccessible(ui.page)
  await press('Save')
  await press('Remove', item('rig'))
  await press('Remove it')
  await expect(sheet).toContainText('No server yet')

  await ui.say('Think for a while')
  await turnTo('Limits')
  await press('Add a limit')
  await expectAccessible(ui.page)
  await fill('Parameter', 'scope.z')
  await fill('Low (µm)', '-5')
  await fill('High (µm)', '5')
  await press('Save')
  await expect(item('scope.z')).toContainText('-5 to 5 µm')
  await expect(item('scope.z')).toContainText('Not in force yet')
  await expect(ui.page.getByText('is waiting until nothing is running')).toBeVisible()
  await expectAccessible(ui.page)

  reply.resolve({ content: 'I have thought.' })
  await expect(ui.page.getByText(/is waiting until|Reopening the lab/)).toBeHidden()
  await expect(ui.timeline).toContainText('I have thought.')
  await expect(item('scope.z')).not.toContainText('in force')
  const file = await sheet.locator('code').textContent()
  await press('Close')
  await ui.say('/call scope.set { z: 6 }')
  await expect(ui.region('Composer')).toContainText('outside the limits -5 to 5')

  expect(readFileSync(file, 'utf8')).toBe(`instruments:
  scope:
    driver: simulated-microscope
  xas:
    driver: simulated-spectrometer
    seed: 4

models:
  - provider: openai-compatible
    model: mock
    baseUrl: ${model.config.baseUrl}

mcpServers:

limits:
  scope.z: [-5, 5]
`)
})

test('takes up a key at hand, starts an experiment and goes back', async ({ fiducial }) => {
  const ui = await fiducial.open(undefined, { GROQ_API_KEY: 'never-sent' })
  const { sheet, item, fill, press, turnTo } = setupOf(ui)

  await ui.button('Use Groq').click()
  await expect(ui.button('How to add one')).toBeHidden()
  await ui.say('/call scope.acquire_image')
  await expect(ui.frame).toHaveAccessibleName('Frame 1')

  await ui.button('Setup').click()
  await press('New experiment')
  await fill('Name', 'Cracks <b>')
  await fill('Sample', 'NMC-811')
  await expectAccessible(ui.page)
  await press('Start')
  await expect(ui.page.getByRole('banner')).toContainText('Cracks <b> · NMC-811')
  await expect(ui.page.getByRole('figure', { name: 'Frame 1' })).toBeHidden()

  await ui.button('Setup').click()
  await turnTo('Example labs')
  await press('Open', item('optical-microscope'))
  await expect(sheet.getByRole('alert')).toContainText('needs STAGE_PORT, CAMERA_FORMAT, CAMERA.')
  await expectAccessible(ui.page)

  await turnTo('Experiments')
  await expect(item('Unnamed experiment')).toContainText('1 run')
  await expectAccessible(ui.page)
  await press('Open', item('Unnamed experiment'))
  await expect(ui.frame).toHaveAccessibleName('Frame 1')
})

async function expectKept({ say, region }) {
  for (const [call, text] of [
    ['memory.search { query: holder }', 'is bent'],
    ['position.list', 'Load'],
    ['calibration.show { imager: scope }', 'measuredAt'],
  ]) {
    await say(`/call ${call}`)
    await expect(region('Composer')).toContainText(text)
  }
}

test("the built-in lab's note, position and calibration outlast its first change, and a restart", async ({
  fiducial,
}) => {
  let ui = await fiducial.open()
  const outcome = () => ui.region('Composer')
  await ui.say('/call memory.save { text: The holder is bent }')
  await expect(outcome()).toContainText('succeeded')
  await ui.say('/call position.save { name: Load }')
  await expect(outcome()).toContainText(/Load.*succeeded/s)
  await ui.say('/run calibrate { imager: scope, field: { width: 12.8, step: 0.1 } }')
  await ui.button('Approve').click()
  await expect(ui.run).toContainText('completed')

  const { sheet, item, fill, press, turnTo, addLimit } = setupOf(ui)
  await ui.button('Setup').click()
  await addLimit('scope.z', '-5', '-50')
  await expect(sheet.getByRole('alert')).toHaveText(/^The low limit is above the high one/)
  await fill('High (µm)', '500')
  await press('Save')
  await expect(item('scope.z')).toContainText('In force: -5 to 50 µm')

  await turnTo('Instruments')
  await press('Remove', item('scope'))
  await press('Remove it')
  await expect(item('scope')).toContainText('First remove the limit on scope.z, under Limits')

  await press('Close')
  await expectKept(ui)
  await fiducial.kill()
  ui = await fiducial.open()
  await expectKept(ui)
})

test('a mistyped limit and an unset key take out only their parts, and can be mended', async ({
  fiducial,
}, info) => {
  const script = info.outputPath('server.mjs')
  const mcpServers = { demo: { command: process.execPath, args: [script] } }
  const before = await fiducial.open(labWith({ mcpServers }))
  let { item, fill, press, turnTo, sheet, addLimit } = setupOf(before)

  await before.button('Setup').click()
  await addLimit('demo.get-sum.aa', '0', '5')
  await expect(item('demo.get-sum.aa')).toContainText('Not checked while demo is away')

  await turnTo('Models')
  await press('Add a model')
  await fill('Model', 'ours')
  await fill('Key variable', 'FIDUCIAL_UNSET')
  await press('Test the connection')
  await expect(sheet.getByRole('alert')).toContainText('FIDUCIAL_UNSET is not set')
  await press('Save')
  await expect(item('ours')).toContainText(/out of use.*line 1: models\[0\].apiKey/)

  // Meanwhile the server is put right, and another program takes the engine's port.
  await fiducial.kill()
  mkdirSync(dirname(script), { recursive: true })
  writeFileSync(script, `import '${EVERYTHING}'`)
  const { port } = new URL(before.page.url())
  await expect(before.page.getByText('its port may have changed')).toBeVisible()
  const squatter = createServer((socket) => socket.destroy()).listen(Number(port), '127.0.0.1')
  const ui = await fiducial.open().finally(() => squatter.close())
  ;({ item, fill, press, turnTo, addLimit } = setupOf(ui))

  await expect(ui.page.getByText(`Another program has port ${port}`)).toBeVisible()
  await expect(ui.page.getByText('Also out of use: demo')).toBeVisible()
  await expect(ui.region('demo')).toContainText(/out of use.*line 1.*Did you mean demo.get-sum.a/)
  await ui.say('/call demo.get-sum { a: 9, b: 1 }')
  await expect(ui.region('Composer')).toContainText('demo is out of use')
  await ui.set('scope.z', '2')
  await expect(ui.readback('scope.z')).toContainText(/^2\.0/)
  await expectAccessible(ui.page)

  await ui.button('Open Setup').click()
  await turnTo('Limits')
  await press('Change', item('demo.get-sum.aa'))
  await fill('Parameter', 'demo.get-sum.a')
  await press('Save')
  await expect(ui.region('demo')).toContainText('online')
  await press('Close')
  await ui.say('/call demo.get-sum { a: 9, b: 1 }')
  await expect(ui.region('Composer')).toContainText('outside the limits 0 to 5')
})

test('comments stay in their sections, and a port that is gone says what to do', async ({
  fiducial,
}) => {
  const ui = await fiducial.open(labWith())
  const { sheet, item, press, turnTo, addLimit } = setupOf(ui)
  const text = `instruments:
  stage: { driver: grbl, path: ./no-such-port }
  scope:
    driver: simulated-microscope
    # seed: 4
`
  await ui.button('Setup').click()
  const file = await sheet.locator('code', { hasText: 'bench' }).textContent()
  writeFileSync(file, text)
  await press('Reload the lab file')
  await turnTo('Instruments')
  await expect(item('stage')).toContainText(/no such port. (Its name may have changed|No USB)/)

  await addLimit('scope.z', '0', '1')
  await expect(item('scope.z')).toBeVisible()
  expect(readFileSync(file, 'utf8')).toBe(`${text}\nlimits:\n  scope.z: [0, 1]\n`)
})
