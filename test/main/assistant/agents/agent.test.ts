import { expect, test } from 'vitest'
import { scriptedModel } from '../../../support/model-server.ts'
import { moves, openLab, resultsIn, sweep } from '../../../support/open-lab.ts'
import { ALLOW_ALL } from './team.ts'

const VERDICT = {
  type: 'object',
  properties: { verdict: { enum: ['pass', 'fail'] } },
  required: ['verdict'],
}

async function turn(lab, input) {
  return lab.settled(await lab.api.start({ workflow: 'agent', input: { prompt: 'Go', ...input } }))
}

test('asks the named model, at its own temperature and in its role', async () => {
  const [first, second] = [await scriptedModel([]), await scriptedModel([{ text: 'Hello' }])]
  const lab = await openLab({
    keys: { models: [first.config, { ...second.config, model: 'big' }] },
  })

  const run = await turn(lab, { model: 'big', temperature: 0.3, role: 'You check plans.' })

  expect(run.result).toEqual({ reply: 'Hello' })
  expect(first.requests).toEqual([])
  expect(second.requests[0]).toMatchObject({ model: 'big', temperature: 0.3 })
  expect(second.requests[0].messages[0].content).toContain('You check plans.')
})

test('refuses and records a tool or a workflow that it was not given', async () => {
  const replies = [
    { calls: [{ name: 'rig.set', arguments: { z: 1 } }] },
    { calls: [{ name: 'scan', arguments: sweep(2) }] },
    { calls: [{ name: 'agent', arguments: { prompt: 'Move z' } }] },
    { calls: [{ name: 'other_tools', arguments: { name: 'rig.set', input: { z: 1 } } }] },
    { calls: [{ name: 'other_tools', arguments: { name: 'rig_set', input: { z: 1 } } }] },
    { text: 'I cannot.' },
  ]
  const lab = await openLab({ replies, keys: ALLOW_ALL })

  const run = await turn(lab, { tools: ['*.read'] })

  expect(lab.model.requests[0].tools.map((tool) => tool.function.name)).toEqual(['rig_read'])
  expect(lab.calls(run)).toMatchObject([
    { status: 'refused', reason: 'This agent was not given rig.set. Nothing was sent.' },
    { status: 'refused', reason: 'This agent was not given scan. Nothing was sent.' },
    { status: 'refused', tool: 'agent' },
    { status: 'refused', reason: 'This agent was not given rig.set. Nothing was sent.' },
    { status: 'refused', reason: 'This agent was not given rig_set. Nothing was sent.' },
  ])
  expect(lab.store.runs.where('parent = ?', run.id)).toEqual([])
  expect(lab.rig.ledger).toEqual([])
})

test('lets a workflow that it was given make its own calls', async () => {
  const replies = [{ calls: [{ name: 'scan', arguments: sweep(2) }] }, { text: 'Done' }]
  const lab = await openLab({ replies, keys: ALLOW_ALL })

  await turn(lab, { tools: ['scan'] })

  expect(resultsIn(lab.model.requests[1])[0]).toMatch(/^succeeded: .*"points":2/)
})

test('loads only the skills that it was given', async () => {
  const load = (name) => ({ calls: [{ name: 'skill_load', arguments: { name } }] })
  const lab = await openLab({ replies: [load('tracking'), load('focusing'), { text: 'Done' }] })

  const run = await turn(lab, { tools: [], skills: ['Tracking'] })

  expect(lab.outcomes(run)).toEqual(['succeeded', 'refused'])
})

test('sends an answer that breaks the schema back, with the reason', async () => {
  const texts = ['It passes.', '{"verdict":"ok"}', 'So:\r\n```JSON\r\n{"verdict":"pass"}\r\n```']
  const lab = await openLab({ replies: texts.map((text) => ({ text })) })

  const run = await turn(lab, { output: VERDICT })

  expect(run.result.output).toEqual({ verdict: 'pass' })
  expect(JSON.stringify(lab.model.requests[1].messages)).toContain('it is not JSON')
  expect(JSON.stringify(lab.model.requests[2].messages)).toContain('verdict is wrong')
})

test('fails after three bad answers, or when its rounds run out', async () => {
  const stubborn = await openLab({ replies: () => ({ text: '{}' }) })
  const restless = await openLab({ replies: () => moves({ z: 1 }), keys: ALLOW_ALL })

  expect((await turn(stubborn, { output: VERDICT })).error).toMatch(/no usable answer in 3 tries/)
  expect((await turn(restless, { maxRounds: 2 })).error).toMatch(/not finished after 2 rounds/)
  expect([stubborn, restless].map(({ model }) => model.requests.length)).toEqual([3, 2])
})

test.each([
  [{ tools: ['rig.sett'] }, /"rig.sett" matches no tool or workflow.*rig.set/],
  [{ skills: ['trackng'] }, /no skill "trackng".*tracking/],
  [{ model: 'scriptd' }, /no model "scriptd".*scripted/],
  [{ output: { properties: { z: { type: 'float' } } } }, /output.properties.z.type is not valid/],
])('makes no run for %j', async (input, message) => {
  const lab = await openLab({ replies: [] })

  await expect(turn(lab, input)).rejects.toThrow(message)
  expect(lab.store.runs.where('true')).toEqual([])
})
