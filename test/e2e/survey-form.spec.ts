import { writeFileSync } from 'node:fs'
import { expectAccessible } from './accessibility.ts'
import { expect, labWith, test } from './fixtures.ts'

async function openSurvey({ page }) {
  await page.keyboard.press('Control+k')
  await page.getByRole('combobox', { name: 'Commands' }).fill('survey')
  await page.keyboard.press('Enter')
  return page.getByRole('dialog', { name: 'survey', exact: true })
}

test('a survey is planned at the microscope, told what it costs, and kept as a preset', async ({
  fiducial,
}) => {
  let ui = await fiducial.open(labWith({ approval: { survey: 'allow' } }))
  await ui.say(
    '/call position.save { name: Home, values: { scope.x: 30, scope.y: 9, scope.z: 2 } }',
  )
  await expect(ui.region('Composer')).toContainText('succeeded')

  let form = await openSurvey(ui)
  const field = (name) => form.getByLabel(name, { exact: true })
  const tick = (name) => form.getByRole('checkbox', { name, exact: true }).check()
  const moveTo = async (parameter, value) => {
    await ui.set(parameter, value)
    await expect(ui.readback(parameter)).toContainText(new RegExp(`^${value}\\.0`))
  }

  await expect(form.locator('datalist option[value=Home]')).toBeAttached()
  await field('Sites 1 name').pressSequentially('home')
  await expect(ui.region('Positions')).toContainText('x 30 µm, y 9 µm, z 2 µm')
  await moveTo('scope.x', '-12')
  await moveTo('scope.z', '5')
  await ui.button('Add present position').click()
  await field('Sites 2 name').pressSequentially('home 2')

  await tick('Z-stack')
  await ui.region('Z-stack').getByLabel('Step').fill('1')
  await field('Bottom').fill('-1')
  await moveTo('scope.z', '7')
  await ui.button('Top here').click()
  await expect(field('Planes')).toHaveValue('4')
  await ui.button('Go to Sites 1').click()
  await expect(ui.readback('scope.x')).toContainText(/^30\.0/)

  await tick('Channels')
  await ui.button('Add channel').click()
  await field('Channels 2 z-stack').uncheck()
  await field('Channels 2 every nth').fill('2')
  await tick('Time points')
  await field('Count').fill('2')
  await field('Interval').fill('3')
  await field('Interval: unit').selectOption('s')
  await expect(ui.region('Summary')).toContainText(/18 images.*on disk/)

  await field('Top').fill('200')
  await expect(ui.region('Summary')).toContainText('outside the limits')
  await field('Top').fill('2')
  await field('Top').press('Enter')
  await expectAccessible(ui.page)

  await expect(ui.run).toHaveCount(0)

  // Neither Esc nor a reload costs what was typed.
  await ui.page.keyboard.press('Escape')
  await ui.page.reload()
  await expect(ui.readback('scope.z')).toContainText(/\d/)
  await expect((await openSurvey(ui)).getByRole('status')).toContainText('typed before')

  await ui.button('Save as…').click()
  await field('Name of the preset').fill('Two colours')
  await ui.page.keyboard.press('Enter')
  await expect(form).toContainText('Saved Two colours.')

  await fiducial.kill()
  ui = await fiducial.open()
  form = await openSurvey(ui)
  await ui.button('Load…').click()
  await ui.page.getByRole('menuitem', { name: 'Two colours' }).click()
  const [request] = await Promise.all([
    ui.page.waitForRequest('**/rpc/start'),
    field('Count').press('Control+Enter'),
  ])
  expect(request.postDataJSON().json.input).toMatchObject({
    sites: ['home', { name: 'home 2', x: -12, y: 0, set: { 'scope.z': 5 } }],
    stack: { parameter: 'scope.z', range: [-1, 2], points: 4 },
    channels: [{}, { stack: false, everyNth: 2 }],
    times: 2,
    every: 0.05,
  })

  await ui.button('Run again…').click({ timeout: 60_000 })
  await expect(field('Sites 2 x')).toHaveValue('-12')
  await expect(ui.region('Summary')).toContainText(/18 images · about/)
})

test('the sites may come from a file, a plate, a sequence or the example', async ({
  fiducial,
}, info) => {
  const ui = await fiducial.open({ instruments: { scope: { driver: 'simulated-microscope' } } })
  const form = await openSurvey(ui)
  const field = (name) => form.getByLabel(name, { exact: true })
  const choose = (name) => form.getByRole('radio', { name }).click()
  const [list, sequence] = [info.outputPath('list.csv'), info.outputPath('mda.yaml')]
  writeFileSync(list, 'x;y\n1,5;2\n3;4\n5;6')
  writeFileSync(sequence, 'channels: [DAPI, FITC]\nz_plan: { range: 3, step: 1 }')

  await field('Sites: kind').selectOption('A .pos or CSV file')
  await form.getByRole('textbox', { name: 'Sites' }).fill(list)
  await expect(ui.region('Summary')).toContainText('3 images')

  await choose('plate')
  await field('x').first().fill('0')
  await field('y').first().fill('0')
  await field('Wells').fill('A1')
  await expect(ui.region('Summary')).toContainText('1 image')

  await choose('sequence')
  await form.getByRole('textbox', { name: 'Sequence' }).fill(sequence)
  await expect(ui.region('Summary')).toContainText('8 images')
  await expectAccessible(ui.page)

  await ui.button(/^Two dyes on the simulator/).click()
  await expect(ui.region('Summary')).toContainText('90 images')
})
