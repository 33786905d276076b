import { writeFileSync } from 'node:fs'
import { expectAccessible } from './accessibility.ts'
import { calls, expect, labWith, test } from './fixtures.ts'

test('a subagent is named on its card, and read in place', async ({ fiducial, model }) => {
  model.script([
    calls(['delegate', { name: 'focuser', task: 'Raise z to 5 um and take an image.' }]),
    calls(['delegate', { name: 'mover', task: 'Set z to <b>5</b> um.', tools: ['scope_set'] }]),
    calls(['scope_set', { z: 5 }]),
    { content: 'z is at 5 um.' },
    calls(['scope_acquire_image']),
    { content: 'The image is sharp.' },
    { content: 'It is in focus at 5 um.' },
  ])
  const approval = { 'scope.acquire_image': 'allow' }
  const ui = await fiducial.open(labWith({ models: [model.config], approval }))
  const card = ui.region('Approval needed')
  const lineOf = (name) => ui.timeline.getByRole('button', { name: new RegExp(`^${name}`) })

  await ui.say('Get it in focus.')
  await expect(card).toContainText('From the agent “mover”, working for “focuser”')
  await expect(lineOf('focuser')).toContainText(/waiting/i)

  await lineOf('focuser').press('Enter')
  await lineOf('mover').press('Enter')
  await expect(ui.timeline.getByRole('article', { name: 'Task' })).toHaveText([
    /Task from #1/,
    /Task from #2Set z to <b>5<\/b> um/,
  ])
  await expectAccessible(ui.page)

  await ui.button('Approve', card).click()
  await expect(ui.timeline).toContainText('It is in focus')
  await expect(lineOf('focuser')).toContainText(/completed/i)
  await expect(ui.timeline.getByLabel('Conversation of mover')).toContainText('z is at 5 um.')

  await ui.button('Open run #3').click()
  await expect(ui.run).toContainText('mover')
  await expect(ui.message).not.toHaveAttribute('placeholder', 'Reply')
})

test('the blackboard shows who wrote what, and outlasts a kill', async ({
  fiducial,
  model,
}, info) => {
  const write = (key, value, version) => calls(['blackboard_write', { key, value, version }])
  model.script([
    write('focus', { z: 4, unit: 'um' }, 0),
    write(
      'sites',
      [
        [0, 0],
        [40, 25],
      ],
      0,
    ),
    { content: 'Proposed.' },
    write('focus', { z: 'high' }, 1),
    write('focus', { z: 4.5, unit: 'um' }, 1),
    { content: 'Corrected.' },
  ])
  const flow = {
    agents: { planner: { role: 'You plan.' }, checker: { role: 'You check.' } },
    blackboard: { focus: { schema: { properties: { z: { type: 'number' } } } }, sites: {} },
    tasks: [
      { name: 'plan', agent: 'planner', prompt: 'Propose a height.' },
      { name: 'check', agent: 'checker', prompt: 'Check it.' },
    ],
  }
  const file = info.outputPath('flow.yaml')
  writeFileSync(file, JSON.stringify(flow))

  const first = await fiducial.open(labWith({ models: [model.config] }))
  await first.say(`/run flow ${JSON.stringify({ file })}`)
  await expect(first.run).toContainText(/completed/i)
  await expect(first.page.getByRole('button', { name: /^Blackboard/ })).toContainText('focus v2')
  await fiducial.kill()

  const { page } = await fiducial.open()
  await page.getByRole('button', { name: /^Blackboard/ }).press('Enter')
  const focus = page.getByRole('dialog', { name: 'Blackboard' }).getByLabel('focus')
  await expect(focus.getByRole('article')).toHaveText([/Version 2.*checker.*4\.5/s])

  await focus.getByRole('button', { name: '1 earlier version' }).click()
  await expect(focus.getByRole('article')).toHaveText([/checker/, /Version 1.*planner/s])
  await expectAccessible(page)
})
