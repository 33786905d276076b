import { expectAccessible } from './accessibility.ts'
import { consoleOf } from './console.ts'
import { expect, test } from './fixtures.ts'

test('a colleague watches a run live, and is offered nothing that acts', async ({
  fiducial,
  shell,
}) => {
  test.skip(
    !shell.browser,
    shell.missing ?? "Electron's binary can't stand in for a colleague's browser",
  )
  const operator = await fiducial.open()
  await operator.button('Let a colleague watch').click()
  await operator.button('On this computer only, for a tunnel').click()
  const address = await operator.page.getByLabel('View-only address').inputValue()
  await expectAccessible(operator.page)
  await operator.button('Close').click()

  const colleague = consoleOf(await (await shell.browser.newContext()).newPage())
  await colleague.page.goto(address)
  await operator.page.getByRole('button', { name: 'Sweep the focus' }).click()
  await expect(colleague.page.getByText('Needs the operator')).toBeVisible()
  await expect(colleague.page.getByText('View only', { exact: true })).toBeVisible()

  const acting = /^(Approve|Deny|Acquire|Stop|Pause|Send|Setup|Export|Jog|Branch|Resume)/
  await expect(colleague.page.getByRole('button', { name: acting })).toHaveCount(0)
  await expect(colleague.page.getByLabel('setpoint')).toHaveCount(0)
  await expectAccessible(colleague.page)

  await operator.button('Approve').click()
  await expect(colleague.run).toContainText('completed')
  await expect(colleague.plot).toContainText('21 points')
  await colleague.page.getByRole('slider', { name: 'Point' }).press('Home')
  await expect(colleague.page.getByRole('figure', { name: 'Frame 1', exact: true })).toBeVisible()
  await colleague.button('Maximum projection').click()
  await expect(colleague.page.getByRole('figure', { name: 'Maximum of 21 frames' })).toBeVisible()

  await operator.button('Shared').click()
  await operator.button('End sharing').click()
  await expect(colleague.page.getByText('out of reach')).toBeVisible()
  await colleague.page.close()
})
