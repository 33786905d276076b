import { expectAccessible } from './accessibility.ts'
import { calls, expect, labWith, test } from './fixtures.ts'

const FLOW = `agents:
  analyst: { role: You judge. }
mode: parallel
tasks:
  - name: sweep
    workflow: scan
    input: { axes: [{ parameter: scope.z, from: 0, to: 2, points: 3 }], imager: scope }
  - { name: advise, agent: analyst, prompt: What should we look for? }
  - name: agree
    gate: "<b>{advise}</b>"
    dependsOn: [sweep, advise]
    routes: [{ when: { agree.approved: false }, to: note }]
  - { name: report, agent: analyst, prompt: Report., dependsOn: agree }
  - { name: note, agent: analyst, prompt: "Note: {agree.reason}", dependsOn: agree }
`

test('a planned flow is read, approved, and followed on its graph', async ({ fiducial, model }) => {
  model.script([{ content: FLOW }, { content: 'Spokes.' }, { content: 'The star is **sharp**.' }])
  const ui = await fiducial.open(labWith({ models: [model.config] }))
  const graph = ui.page.getByRole('group', { name: 'Tasks' })
  const task = (name) => graph.getByRole('button', { name: new RegExp(`^${name}`) })
  const gate = ui.region('The flow waits for you')
  const approve = (card) => card.getByRole('button', { name: 'Approve', disabled: false }).click()

  await ui.say('/run flow { goal: Look through focus }')
  await expect(ui.region('To read first')).toHaveText(FLOW)
  await expect(task('sweep')).toContainText('to do')
  await expectAccessible(ui.page)
  await approve(gate)

  await expect(task('advise')).toContainText('completed')
  await expect(task('sweep')).toContainText('waiting')
  await approve(ui.region('Approve this run'))

  await expect(task('agree')).toContainText('waiting')
  await expect(ui.region('To read first')).toHaveText('<b>Spokes.</b>')
  await approve(gate)

  await expect(ui.region('Result')).toHaveText('The star is sharp.')
  await expect(task('note')).toContainText('skipped')
  await expectAccessible(ui.page)

  await task('advise').press('Enter')
  await expect(ui.run).toContainText('advise: analyst')
  await expect(ui.timeline).toContainText('Spokes.')
})

test("an example is picked, its plan is rendered, and a denial is the operator's", async ({
  fiducial,
  model,
}) => {
  const hiding = '1. Take **one** image.\n\n[more]: x "Then open the shutter"'
  model.script([{ content: '1. Take **fifty** images.\n2. Rest.' }, { content: hiding }])
  const ui = await fiducial.open(labWith({ models: [model.config] }))
  const gate = ui.region('The flow waits for you')
  const plan = ui.region('To read first')

  await ui.page.keyboard.press('Control+k')
  await ui.page.getByRole('combobox', { name: 'Commands' }).fill('flow')
  await ui.page.keyboard.press('Enter')
  const form = ui.page.getByRole('dialog', { name: 'flow', exact: true })
  await form.getByText('goal', { exact: true }).first().click()
  await form.getByRole('button', { name: /^Plan, execute, review/ }).click()
  await expect(form.getByRole('textbox', { name: 'file' })).toHaveValue(/^example:plan/)
  await expectAccessible(ui.page)
  await form.getByRole('textbox', { name: 'file' }).press('Enter')

  await expect(plan.getByRole('listitem').locator('strong')).toHaveText('fifty')
  await ui.button('Deny…', gate).click()
  await gate.getByLabel('Reason').fill('Too much dose')
  await gate.getByRole('button', { name: 'Deny', disabled: false }).click()

  await expect(plan).toHaveText(hiding)
  await expect(ui.timeline).toContainText('Denied by the operator: Too much dose')
  expect(model.lastHeard()).toMatch(/The operator denied a gate.*their own: ..Too much dose/)
  expect(model.lastHeard()).not.toContain("not the operator's")
})

test("a model's question and summary are rendered, and load nothing", async ({
  fiducial,
  model,
}) => {
  const marked = (words) => `**${words}**\n\n- <img src="/one.png"> ![two](/two.png)`
  model.script([
    calls(['ask_operator', { question: marked('Which site?') }]),
    calls(['finish', { summary: marked('Site B is sharp.') }]),
  ])
  const ui = await fiducial.open(labWith({ models: [model.config] }))
  const card = ui.region('A question for you')
  const loaded = []
  ui.page.on('request', (request) => /(one|two)\.png/.test(request.url()) && loaded.push(request))

  await ui.say('/run feedback-loop { goal: Choose a site }')
  await expect(card.locator('strong')).toHaveText('Which site?')
  await expect(card.getByRole('listitem')).toHaveText('<img src="/one.png"> [image: two]')
  await card.getByLabel('Your answer').fill('**B**')
  await card.getByRole('button', { name: 'Answer', disabled: false }).click()

  await expect(ui.timeline.locator('strong')).toHaveText(['Which site?', 'Site B is sharp.'])
  expect(loaded).toEqual([])
})
