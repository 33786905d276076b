import { calls, expect, labWith, test } from './fixtures.ts'

const SWEEP =
  '/run scan { imager: scope, axes: [{ parameter: scope.z, from: 1, to: 4, points: 4 }] }'

test('after kill -9 mid-exposure it asks, repeats nothing, and branches', async ({ fiducial }) => {
  const faults = [{ kind: 'hung-acquisition', from: 3, count: 1 }]
  let ui = await fiducial.open(labWith({ scope: { faults } }))

  await ui.say(SWEEP)
  await ui.button('Approve').click()
  await expect(ui.plot).toContainText('2 points')
  await expect(ui.call('running')).toContainText('Acquire')
  await fiducial.kill()

  ui = await fiducial.open()
  await expect(ui.run).toContainText('interrupted')
  await expect(ui.plot).toContainText('2 points')
  await ui.button('1 image, 1 setting').nth(1).click()
  await expect(ui.call('→ 2 µm')).toContainText('succeeded')

  await ui.button('Resume').click()
  await expect(ui.region('Call in doubt')).toBeVisible()
  await expect(ui.button('It happened')).toHaveCount(0)
  await expect(ui.plot).toContainText('2 points')
  await ui.button('Do it again').click()

  await expect(ui.run).toContainText('completed')
  await expect(ui.plot).toContainText('4 points')
  await expect(ui.frame).toHaveAccessibleName('Frame 4')
  await ui.timeline
    .getByRole('button', { name: /1 setting$/ })
    .nth(2)
    .click()
  await expect(ui.call('→ 3 µm')).toHaveCount(1)

  await ui.set('scope.exposure', '20')
  await expect(ui.readback('scope.exposure')).toHaveText('20.000 ms')
  await ui.button('Branch from here: scope.z 3 µm').click()
  await expect(ui.run).toContainText('#3')
  await expect(ui.plot).toContainText('3 points')
  await ui.button('Approve').click()
  await expect(ui.region('Changed since the run left')).toContainText('was 10 ms and is now 20 ms')
  await ui.button('Move back, then go on').click()

  await expect(ui.run).toContainText('completed')
  await expect(ui.plot).toContainText('4 points')
  await expect(ui.frame).toHaveAccessibleName('Frame 5')
  await expect(ui.readback('scope.exposure')).toHaveText('10.000 ms')

  await ui.runs.getByRole('button', { name: '#1' }).click()
  await expect(ui.run).toContainText('#1')
  await expect(ui.plot).toContainText('4 points')
})

test('a conversation and its waiting approval survive kill -9', async ({ fiducial, model }) => {
  model.script([
    { content: 'Two steps.', ...calls(['scope_set', { z: 1 }], ['scope_set', { z: 2 }]) },
    { content: 'Both done.' },
  ])
  let ui = await fiducial.open(labWith({ models: [model.config] }))

  await ui.say('Step through focus')
  await ui.button('Approve').click()
  await expect(ui.region('Approval needed')).toContainText('1 µm → 2 µm')
  await fiducial.kill()

  ui = await fiducial.open()
  await expect(ui.timeline).toContainText('Two steps.')
  await expect(ui.readback('scope.z')).toHaveText(/^1\.0+ µm$/)
  await expect(ui.region('Approval needed')).toContainText('1 µm → 2 µm')
  await ui.button('Approve').click()

  await expect(ui.timeline).toContainText('Both done.')
  await expect(ui.call('scope.z')).toHaveText([/0 → 1.*succeeded/, /1 → 2.*succeeded/])
  expect(model.requests).toHaveLength(2)
})

test('says so while the engine is out of reach, and catches up', async ({ fiducial }) => {
  const ui = await fiducial.open(labWith())
  await ui.button('Acquire').click()
  await expect(ui.frame).toBeVisible()

  await ui.page.route('**/rpc/**', (route) => route.abort())
  await ui.page.evaluate(() => window.stop())
  await expect(ui.page.getByRole('alert')).toContainText('The engine is out of reach')
  await expect(ui.region('scope')).toContainText('not live')

  await ui.page.keyboard.press('Escape')
  await expect(ui.page.getByRole('banner')).toContainText('Stop was not confirmed')

  await ui.page.unrouteAll()
  await expect(ui.region('scope')).not.toContainText('not live')
  await ui.button('Acquire').click()
  await expect(ui.frame).toHaveAccessibleName('Frame 2')
})
