import { expect, test } from 'vitest'
import { scriptedModel } from '../../../../support/model-server.ts'
import { moves, openLab } from '../../../../support/open-lab.ts'
import { received, requestFor, result, sent, user } from '../conversation.ts'

const protocol = 'messages'
const thought = { thinking: 'Too blurred', text: 'Moving', calls: [{ id: 'a', name: 'scope_set' }] }
const typesIn = ({ messages }) => messages[1].content.map(({ type }) => type)

async function history() {
  return [user('Focus'), await received(thought, requestFor(), { protocol }), result('a')]
}

test('thinking goes back unchanged and in its place, also after a restart', async () => {
  const thinks = { ...moves({ z: 1 }), thinking: 'Too blurred', redacted: 'opaque' }
  const model = await scriptedModel([thinks, { text: 'Ok' }], protocol)
  const first = await openLab({ model })
  const run = await first.settled(await first.chat())

  const lab = await first.reopen()
  await lab.answer('approve')
  await expect.poll(() => lab.store.runs.get(run.id).status).toBe('completed')

  expect(model.requests[1].messages[1].content).toEqual([
    { type: 'thinking', thinking: 'Too blurred', signature: expect.any(String) },
    { type: 'redacted_thinking', data: 'opaque' },
    { type: 'tool_use', id: 'toolu_0_0', name: 'rig_set', input: { z: 1 } },
  ])
})

test.for([
  ['nothing has changed', {}, {}, ['thinking', 'text', 'tool_use']],
  ['the instructions have changed', {}, { instructions: 'Other.' }, ['text', 'tool_use']],
  ['the tools have changed', {}, { tools: [] }, ['text', 'tool_use']],
  ['another model is asked', { model: 'spare' }, {}, ['text', 'tool_use']],
])('thinking is sent only where it is valid: %s', async ([, config, changes, types]) => {
  expect(typesIn(await sent(await history(), { protocol, ...config }, changes))).toEqual(types)
})

test('reasoningEffort turns adaptive thinking on', async () => {
  expect(await sent(undefined, { protocol, reasoningEffort: 'low' })).toMatchObject({
    thinking: { type: 'adaptive' },
    output_config: { effort: 'low' },
  })
})
