import { expect, test } from 'vitest'
import { assistant, call, piece, received, result, sent, user } from '../conversation.ts'

test.for([undefined, null, '', 'same'])('calls whose ids are all %j get their own', async (id) => {
  const deltas = [0, 1, 2].map((index) => piece('scope_set', '{"z":1}', { index, id }))

  const { requests } = await received({ deltas })

  expect(new Set(requests.map((request) => request.id).filter(Boolean)).size).toBe(3)
})

test('an id that every reply uses is sent once, and each result stays with its call', async () => {
  const round = (text) => [assistant(call('call_0')), result('call_0', text)]

  const { messages } = await sent([user('Go'), ...round('first'), ...round('second')])

  expect(messages[3]).toMatchObject({ tool_call_id: 'call_0', content: 'first' })
  expect(messages[5]).toMatchObject({
    tool_call_id: messages[4].tool_calls[0].id,
    content: 'second',
  })
})

test("another model's long id is shortened", async () => {
  const id = 'x'.repeat(200)

  const { messages } = await sent([
    user('Go'),
    { ...assistant(call(id)), model: 'other' },
    result(id),
  ])

  expect(messages[3].tool_call_id).toHaveLength(9)
})
