import { expect, test } from 'vitest'
import { piece, received, result, sent, user } from '../conversation.ts'

const signed = (signature) => ({ extra_content: { google: { thought_signature: signature } } })

const deltas = [
  { reasoning_content: 'Blurred, ' },
  { reasoning_content: 'so move z.' },
  piece('scope_set', '{"z":', { id: 'a', ...signed('Q2FsbA==') }),
  piece(undefined, '1}', { extra_content: null }),
  signed('VGV4dA=='),
]

async function resent(config) {
  const stored = JSON.parse(JSON.stringify(await received({ deltas })))
  return (await sent([user('Go'), stored, result('a')], config)).messages[2]
}

test('signatures and reasoning go back unchanged, from the stored message alone', async () => {
  expect(await resent({})).toMatchObject({
    ...signed('VGV4dA=='),
    content: null,
    reasoning_content: 'Blurred, so move z.',
    tool_calls: [{ id: 'a', ...signed('Q2FsbA==') }],
  })
})

test('another model is sent none of them', async () => {
  expect(await resent({ model: 'spare' })).toEqual({
    role: 'assistant',
    content: null,
    tool_calls: [
      { id: 'a', type: 'function', function: { name: 'scope_set', arguments: '{"z":1}' } },
    ],
  })
})

test("OpenRouter's reasoning goes back with each block whole", async () => {
  const thought = (more) => ({ type: 'reasoning.text', index: 0, ...more })
  const sealed = { type: 'reasoning.encrypted', index: 1, data: 'U2VhbA==' }
  const pieces = [
    thought({ text: 'Too ' }),
    thought({ text: 'dim' }),
    thought({ signature: 'S' }),
    sealed,
  ]
  const deltas = [...pieces.map((each) => ({ reasoning_details: [each] })), { content: 'Ok' }]

  const { messages } = await sent([user('Go'), await received({ deltas }), user('On')])

  expect(messages[2].reasoning_details).toEqual([
    thought({ text: 'Too dim', signature: 'S' }),
    sealed,
  ])
})

test("Gemini's thinking, which only its total counts, is output", async () => {
  const usage = { input: 100, output: 10, total_tokens: 400 }
  expect((await received({ text: 'Hi', usage })).usage).toMatchObject({ input: 100, output: 300 })
})
