import { expectAccessible } from './accessibility.ts'
import { expect, labWith, test } from './fixtures.ts'

test('a monitor and a loop recur beside the operator, until stopped or cancelled', async ({
  fiducial,
  model,
}) => {
  model.script([{ content: 'The sample is still in view.' }])
  const ui = await fiducial.open(labWith({ models: [model.config] }))
  const { page } = ui
  const alarm = page.getByRole('alert').filter({ hasText: 'Monitor #' })
  const tasks = page.getByRole('dialog', { name: 'Loops and monitors' })

  await ui.say('/tasks')
  await expect(tasks).toContainText('Nothing recurs')
  await ui.button('Close', page.getByRole('dialog')).click()

  await ui.say('/loop -i "every 10 minutes" -p "Is the sample in view?"')
  await expect(ui.run).toContainText('Every 10 min: Is the sample in view?')
  await expect(ui.timeline).toContainText('completed')

  await ui.say('/run monitor { measure: scope.z, interval: 500ms, max: 5 }')
  await expect(ui.plot).toContainText(/\d points/)
  await expect(ui.plot.getByRole('img', { name: /points, max 5$/ })).toBeVisible()
  await ui.set('scope.z', '8')
  await expect(alarm).toContainText(/Monitor #3: scope.z read .* above 5/)

  await ui.say('/tasks')
  await expect(tasks.getByRole('listitem').first()).toContainText(
    /Next at.*Turn 1: The sample is still/,
  )
  await expectAccessible(page)

  await page.getByRole('button', { name: /^Stop/ }).click()
  await ui.button('Resume #3').press('Enter')
  await expect(tasks.getByRole('listitem')).toContainText(['stopped', 'running'])
  await ui.button('Cancel #3').press('Enter')
  await expect(alarm).toBeHidden()

  await ui.say('/cancel 2')
  await expect(page.getByText('2 is not the number of a loop or a monitor')).toBeVisible()
  await ui.say('/cancel #1')
  await expect(tasks).toContainText('Nothing recurs')
  expect(model.requests).toHaveLength(1)
})

test('a new experiment asks before it ends a monitor', async ({ fiducial }) => {
  const ui = await fiducial.open(labWith())
  const { page } = ui
  await ui.say('/run monitor { measure: scope.z, interval: 1h }')
  await expect(ui.plot).toContainText('1 point')

  await page.keyboard.press('Control+k')
  await page.keyboard.type('New experiment')
  await page.keyboard.press('Enter')
  await page.getByLabel('Name', { exact: true }).fill('Second wafer')
  await page.keyboard.press('Enter')

  const question = page.getByRole('alert').filter({ hasText: 'would end #1 “Monitor scope.z' })
  await expect(question).toBeVisible()
  await expect(ui.run).toContainText('running')
  await ui.button('Go ahead', question).click()
  await expect(page.getByRole('banner')).toContainText('Second wafer')
})
