/** The console loses no work, and says nothing that has stopped being true. */
import { expectAccessible } from './accessibility.ts'
import { calls, expect, labWith, test } from './fixtures.ts'

const at = (value) => new RegExp(`^${value}\\.0+ µm$`)
const sweep = (points) => ({
  axes: [{ parameter: 'scope.z', from: 1, to: points, points }],
  measure: 'scope.z',
})

async function runUnattended(ui, goal) {
  await ui.page.getByRole('radio', { name: 'Unattended' }).check()
  await ui.say(goal)
}

test("a model's scan pauses, stops, resumes and is undone", async ({ fiducial, model }) => {
  model.script([calls(['scope_set', { x: 8 }], ['scan', sweep(3)]), { content: 'Scanned.' }])
  const lab = { scope: { travelMs: 1500 }, models: [model.config], approval: { '*': 'allow' } }
  const ui = await fiducial.open(labWith(lab))
  const header = ui.page.getByRole('banner')

  await ui.say('Scan it')
  await ui.timeline.getByRole('button', { name: '#2 Scan' }).click()
  await expect(ui.call('→ 2')).toContainText('running')
  await ui.page.keyboard.press('F8')
  await expect(ui.page.getByRole('complementary', { name: 'Run' })).toContainText(
    /pausing.*Pausing, as soon as/,
  )
  await expect(header).toContainText('Nothing is running. #1 is paused.')

  await ui.button('Resume').click()
  await expect(ui.call('→ 3')).toContainText('running')
  await ui.page.keyboard.press('Escape')
  await expect(ui.run).toContainText('stopped')
  await ui.button('in #1').click()
  await expect(ui.region('Resume')).toContainText('Resume goes on with #2')
  await ui.message.fill('Slower, please')
  await expect(ui.region('Composer').getByRole('status')).toContainText('gives up #2')

  await ui.timeline.getByRole('button', { name: '#2 Scan' }).click()
  await expect(ui.region('Composer').getByRole('status')).toContainText('starts a new chat')
  await ui.button('Resume').click()
  await expect(ui.run).toContainText(/#2.*completed/)
  await ui.button('in #1').click()
  await expect(ui.timeline).toContainText('Scanned.')
  await expect(ui.plot).toContainText('3 points')

  await ui.button('Back to the start').click()
  await expect(ui.readback('scope.x')).toHaveText(at(0))
  await expect(ui.readback('scope.z')).toHaveText(at(0))
})

test('a card follows the stage, and a grant is withdrawn', async ({ fiducial, model }) => {
  const withdrawn = Promise.withResolvers()
  model.script([
    calls(['scope_acquire_image']),
    calls(['scope_set', { z: 5 }], ['scope_set', { z: 4 }]),
    () => withdrawn.promise.then(() => calls(['scope_set', { z: 3 }])),
  ])
  const ui = await fiducial.open(labWith({ models: [model.config] }))
  const card = ui.region('Approval needed')

  await ui.say('Look, then focus')
  await expect(card).toContainText('scope.x stays at 0 µm')
  await ui.set('scope.x', '80')
  await expect(card).toContainText('scope.x 80 µm → 0 µm')
  await ui.button('Approve').click()
  await expect(ui.readback('scope.x')).toHaveText(at(0))

  await expect(card).toContainText('scope.z 0 µm → 5 µm')
  await ui.button('Grant…').click()
  await ui.button('Approve and grant').click()
  await expect(ui.region('Grants')).toContainText(
    'scope.z within 0 to 5 µm, up to 10 times. 9 left',
  )
  await ui.page.reload()
  await expect(ui.timeline).toContainText('Granted: Set scope.z within 0 to 5 µm')
  await expectAccessible(ui.page)

  await ui.button('Withdraw').click()
  await expect(ui.region('Grants')).toHaveCount(0)
  await expect(ui.timeline).toContainText('You withdrew the grant')
  withdrawn.resolve()
  await expect(card).toContainText('scope.z 4 µm → 3 µm')
})

test('what is typed, and what a run has found, is kept', async ({ fiducial, model }) => {
  const typing = Promise.withResolvers()
  model.script([
    () => typing.promise.then(() => calls(['ask_operator', { question: 'Which bundle?' }])),
    calls(['finish', { summary: 'The myelin is intact.' }]),
    { content: 'You are welcome.' },
    calls(['finish', { summary: 'Both are in view.' }]),
  ])
  const ui = await fiducial.open(labWith({ models: [model.config] }))
  const search = ui.page.getByRole('searchbox', { name: 'Search the runs' })
  const listed = ui.runs.getByRole('button', { name: /#\d/ })
  const answer = ui.page.getByLabel('Your answer')

  await runUnattended(ui, 'Inspect a bundle')
  await expect(ui.message).toHaveValue('')
  await ui.message.fill('Keep the dose low')
  typing.resolve()
  await answer.fill('The left one')
  await ui.message.press('Enter')
  await expect(ui.timeline).toContainText('Will be read once the question below is answered')

  await ui.page.reload()
  await expect(answer).toHaveValue('The left one')
  await ui.button('Answer').click()
  await expect(ui.region('Result')).toContainText('The myelin is intact.')
  expect(model.lastHeard()).toMatch(/answers: The left one.*Keep the dose low/)
  await search.fill('MYELIN')
  await expect(listed).toHaveText([/#1.*The myelin is intact/])

  // The draft comes back with its own conversation, though a later run would be opened first.
  await ui.say(
    '/run scan { axes: [{ parameter: scope.z, from: 0, to: 1, points: 2 }], measure: scope.z }',
  )
  await expect(ui.run).toContainText('#2')
  await listed.first().click()
  await ui.message.fill('Thanks')
  await ui.button('Add note').click()
  await ui.page.keyboard.type('Half a no')
  // As if the window had been closed, and another opened.
  await ui.page.evaluate(() => sessionStorage.clear())
  await ui.page.reload()
  await expect(ui.message).toHaveValue('Thanks')
  await expect(ui.page.getByRole('textbox', { name: 'Note' })).toHaveValue('Half a no')
  await ui.message.press('Enter')
  await expect(ui.timeline).toContainText('You are welcome.')
  await expect(ui.region('Result')).toContainText('The myelin is intact.')

  await ui.say('Now the other too')
  await expect(ui.region('Result')).toContainText('Both are in view.')
  await expect(ui.timeline.getByRole('article', { name: 'Earlier summary' })).toContainText(
    'myelin',
  )
  await search.fill('myelin left')
  await expect(listed).toHaveText([/#1/])
})

test('each ending says what it is', async ({ fiducial, model }) => {
  model.script([calls(['scan', sweep(2)]), calls(['scope_read'])])
  const ui = await fiducial.open(labWith({ models: [model.config] }))

  await ui.page.getByRole('radio', { name: 'Unattended' }).check()
  await ui.page.getByLabel('rounds at most').fill('2')
  await ui.say('Find the focus')
  await ui.button('Deny…').click()
  await ui.button('Deny').click()
  await expect(ui.run).toContainText('out of rounds')
  await expect(ui.timeline).toContainText(/#2 Scan.*denied/)

  await ui.set('scope.z', '9999')
  await ui.page.getByLabel('Show manual calls').check()
  await expect(ui.runs.getByRole('button', { name: /#\d/ })).toHaveText([
    /refused/,
    /out of rounds/,
  ])

  await ui.timeline.getByRole('button', { name: '#2 Scan' }).click()
  await expect(ui.region('Resume')).toContainText('Run #1 has gone on without it.')
  await ui.button('Go on as a new run').click()
  await ui.button('Approve').click()
  await expect(ui.run).toContainText(/#4.*completed/)
})
