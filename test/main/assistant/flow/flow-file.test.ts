import { expect, test } from 'vitest'
import { FORMAT } from '../../../../main/assistant/flow/planner-prompt.ts'
import { openFlowLab } from '../../../support/flows.ts'

const FLOW = `agents:
  planner:
    role: You plan.
    tools: [rig.read]
mode: parallel
tasks:
  - name: plan
    agent: planner
    prompt: "Plan {input}"
  - name: check
    gate: "{plan}"
    dependsOn: [plan]
    routes:
      - { when: { check.approved: false }, to: plan }
  - name: sweep
    workflow: scan
    dependsOn: [check]
    input:
      axes: [{ parameter: rig.z, from: 1, to: 3, points: 3 }]
      measure: rig.signal
`

test.each([
  ['agent: planner', 'agent: planer', /line 8: .*no agent "planer". Did you mean "planner"/],
  ['agent: planner', 'agent: constructor', /line 8: .*no agent "constructor"/],
  [
    'agent: planner',
    'agent: planner\n    dependsOn: sweep',
    /line 9: .*plan → sweep → check → plan/,
  ],
  ['[rig.read]', '[rig.reed]', /line 4: .*"rig.reed" matches no tool/],
  ['role: You plan.', 'model: other', /line 3: .*no model "other"/],
  ['role: You plan.', 'remote: far', /line 4: .*doesn't go with a remote/],
  ['dependsOn: [plan]', 'dependsOn: [pan]', /line 12: .*no task "pan"/],
  ['dependsOn: [plan]', 'dependson: [plan]', /line 12: .*Did you mean "dependsOn"/],
  ['dependsOn: [plan]', 'retries: 1', /line 12: .*doesn't go with "gate"/],
  ['name: sweep', 'name: plan', /line 15: .*"plan" is taken/],
  ['{input}', '{inptu}', /line 9: .*Did you mean "input"/],
  ['{input}', '{input.z}', /line 9: .*given no input.z/],
  ['{input}', `$${'{HOME}'}`, /line 9: .*no task or input "HOME"/],
  ['{input}', '{sweep}', /line 9: .*"sweep" won't have run by then/],
  ['{plan}', '{plan.z}', /line 11: .*"plan" gives text/],
  ['check.approved', 'check.aproved', /line 14: .*Did you mean "approved"/],
  ['to: plan', 'to: plot', /line 14: .*no task "plot"/],
  ['to: plan', 'to: sweep, max: 2', /line 14: .*only with a route that leads back/],
  ['workflow: scan', 'workflow: scam', /line 16: .*no workflow "scam"/],
  ['workflow: scan', 'workflow: flow', /line 16: .*can't run another flow/],
  ['workflow: scan', 'workflow: remote-request', /line 16: .*no workflow/],
  ['points: 3', 'points: many', /line 19: tasks\[2\].input.axes\[0\].points: Expected a/],
  ['from: 1, to: 3', 'from: "{plan}", upTo: 3', /line 19: .*upTo: Unknown key/],
  ['to: 3', 'to: 300', /line 18: .*outside the limits/],
  ['mode: parallel', 'maxLoops: 2', /line 5: .*only with "mode: loop"/],
])('makes no run if %j is %j', async (right, wrong, message) => {
  const lab = await openFlowLab({ replies: [] })

  await expect(lab.start(FLOW.replace(right, wrong), 'it')).rejects.toThrow(message)
  expect(lab.store.runs.where('true')).toEqual([])
})

test.for([
  { prompt: 'Go', role: 'Be {plan}' },
  { prompt: 'Go', output: { description: '{plan}' } },
  '{plan}',
])("keeps a task's output out of an agent's instructions, in %j", async (input) => {
  const lab = await openFlowLab({ replies: () => ({ text: 'Done' }) })
  const flowWith = (input) => ({
    tasks: [
      { name: 'plan', workflow: 'agent', input: { prompt: 'Plan' } },
      { name: 'act', workflow: 'agent', input },
    ],
  })

  await expect(lab.start(flowWith(input))).rejects.toThrow(/tasks\[1\].input.*Put it in "prompt"/)

  const allowed = await lab.run(flowWith({ prompt: '{plan.reply}', role: 'Be {input}' }), 'brief')
  expect(allowed.status).toBe('completed')
})

test('names the first agent in a lab without a model', async () => {
  const lab = await openFlowLab()

  await expect(lab.start(FLOW, 'it')).rejects.toThrow(/line 2: .*No model is configured/)
})

test('reads a file from Windows as any other', async () => {
  const lab = await openFlowLab({ replies: [{ text: 'A plan' }] })

  await lab.start(`\ufeff${FLOW.replaceAll('\n', '\r\n')}`, 'it')

  expect((await lab.question()).body.document).toBe('A plan')
})

test('takes the example that a planner is shown', async () => {
  const lab = await openFlowLab({ replies: [{ text: '{"sharp":false,"z":1}' }] })

  await lab.start(FORMAT.replaceAll('scope', 'rig'))

  expect((await lab.question()).body.document).toMatch(/^The image at 1 is blurred/)
})
