import { expect, test } from 'vitest'
import { assistant, piece, received, sent, user } from '../conversation.ts'

test('calls count when the finish reason is `stop`', async () => {
  const reply = await received({ calls: [{ name: 'scope_read' }], finish: 'stop' })

  expect(reply.requests).toHaveLength(1)
  expect(reply.cutShort).toBeUndefined()
})

test.for([
  ['', '{}'],
  [null, '{}'],
  [undefined, '{}'],
  [{ z: 1.5 }, '{"z":1.5}'],
])('arguments of %j are stored as %s', async ([input, stored]) => {
  const reply = await received({ deltas: [piece('scope_set', input, { index: 0, id: 'a' })] })
  expect(reply.requests).toEqual([{ id: 'a', tool: 'scope.set', arguments: stored }])
})

test('null content, calls and deltas add nothing', async () => {
  const deltas = [{ content: null, tool_calls: null }, null, { content: 'Hi', tool_calls: [] }]
  expect(await received({ deltas })).toMatchObject({ text: 'Hi', requests: [] })
})

test('a refusal is shown as text', async () => {
  expect((await received({ deltas: [{ content: null, refusal: 'No.' }] })).text).toBe('No.')
})

test('an empty reply is left out of the next request', async () => {
  const { messages } = await sent([user('Go'), assistant(), user('Well?')])
  expect(messages.map(({ role }) => role)).toEqual(['system', 'user'])
})
