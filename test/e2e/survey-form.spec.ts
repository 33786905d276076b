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
  await expectAccessible(ui.page)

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
    ui.button('Start', form).click(),
  ])
  expect(request.postDataJSON().json.input).toMatchObject({
    sites: ['home', { name: 'home 2', x: -12, y: 0, set: { 'scope.z': 5 } }],
    stack: { parameter: 'scope.z', range: [-1, 2], points: 4 },
    channels: [{}, { stack: false, everyNth: 2 }],
    times: 2,
    every: 0.05,
  })

  await expect(ui.run).toContainText('completed')
  await ui.button('Run again…').click()
  await expect(field('Sites 2 x')).toHaveValue('-12')
  await expect(ui.region('Summary')).toContainText(/18 images · about/)
})
