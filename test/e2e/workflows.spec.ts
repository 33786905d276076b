import { expect, labWith, test } from './fixtures.ts'

async function approveAndFinish(ui) {
  await ui.button('Approve').click()
  await expect(ui.run).toContainText('completed', { timeout: 60_000 })
}

test('the first screen focuses, and finds the landmark on a map', async ({ fiducial }) => {
  const ui = await fiducial.open()
  await ui.page.getByRole('button', { name: /^Autofocus/ }).click()
  await approveAndFinish(ui)
  await expect(ui.region('Result')).toContainText('focused')
  await expect(ui.plot.getByRole('img')).toHaveAccessibleName(/against scope.z/)
  await expect(ui.readback('scope.z')).not.toHaveText('0.000 µm')

  await ui.button('New').click()
  await ui.say('/run autofocus { imager: scope, parameter: scope.z, range: [-12, -2] }')
  await ui.button('Approve').click()
  await expect(ui.run).toContainText('warning', { timeout: 60_000 })
  await expect(ui.region('Result').getByRole('status')).toContainText('an end of the range')
  await ui.set('scope.z', '4')

  await ui.button('New').click()
  await ui.page.getByRole('button', { name: /^Find the landmark/ }).click()
  await approveAndFinish(ui)
  await ui.page.getByRole('radiogroup', { name: 'View', exact: true }).getByText('Map').click()
  await expect(ui.region('Stage map').getByRole('img', { name: /1 hit$/ })).toBeVisible()
})

test('after optimising, it goes to a picked point and back to the start', async ({ fiducial }) => {
  const ui = await fiducial.open(labWith({ scope: { travelMs: 0 } }))
  await ui.set('scope.z', '-7')
  await expect(ui.readback('scope.z')).toHaveText('-7.000 µm')

  await ui.say(
    '/run optimize { parameters: { scope.z: [-9, 9] }, measure: scope.z, goal: max, budget: 6 }',
  )
  await approveAndFinish(ui)
  await expect(ui.readback('scope.z')).toHaveText('9.000 µm')

  await ui.button('Next point').click()
  await ui.button('Next point').click()
  const picked = Number(/scope.z (\S+) µm/.exec(await ui.plot.getByTitle(/scope.z/).innerText())[1])
  await ui.button('Go to this point').click()
  await expect(ui.readback('scope.z')).toHaveText(`${picked.toFixed(3)} µm`)

  await ui.button('Back to the start').click()
  await expect(ui.readback('scope.z')).toHaveText('-7.000 µm')
})

test('a lost beam raises a banner and holds a scan, which then ends by itself', async ({
  fiducial,
}) => {
  const guards = {
    interlocks: [{ parameter: 'scope.beam', within: [50, 100] }],
    safeState: { 'scope.shutter': 'closed' },
  }
  const ui = await fiducial.open(
    labWith({ scope: { faults: [{ kind: 'beam-loss', from: 2 }] }, ...guards }),
  )
  await ui.say(
    '/run scan { imager: scope, axes: [{ parameter: scope.z, from: 1, to: 3, points: 3 }] }',
  )
  await ui.button('Approve').click()

  await expect(ui.page.getByRole('alert')).toContainText('scope.beam read 0 %')
  await expect(ui.readback('scope.shutter')).toHaveText('closed')
  await expect(ui.timeline).toContainText('Held until')

  await ui.say('/call scope.fault { kind: none }')
  await ui.runs.getByRole('button', { name: '#1' }).click()
  await expect(ui.run).toContainText('completed')
  await expect(ui.readback('scope.shutter')).toHaveText('open')
  await expect(ui.plot).toContainText('3 points')
})
