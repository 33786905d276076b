import { expect, test } from 'vitest'
import { assistant, call, framesIn, result, sent, user } from '../conversation.ts'

test('images follow all the results in one user message, each after its caption', async () => {
  const body = await sent([
    user('Look'),
    assistant(call('a'), call('b')),
    result('a', 'one', [1]),
    result('b', 'two', [2]),
  ])

  expect(body.messages.slice(3).map(({ role }) => role)).toEqual(['tool', 'tool', 'user'])
  expect(body.messages[5].content.slice(1).map((part) => part.text ?? part.type)).toEqual([
    'Frame 1',
    'image_url',
    'Frame 2',
    'image_url',
  ])
  expect(framesIn(body)).toEqual([1, 2])
  expect(JSON.stringify(body).split(btoa('pixels 1'))).toHaveLength(2)
})

test('an image pasted with no words is sent alone', async () => {
  const { messages } = await sent([user('', [7])])
  expect(messages[1].content).toMatchObject([{ text: 'Frame 7' }, { type: 'image_url' }])
})

test.for([
  ['responses', ({ input }) => input.at(-1).output, 'input_image'],
  ['messages', ({ messages }) => messages.at(-1).content[0].content, 'image'],
])('%s takes an image inside its result', async ([protocol, resultOf, type]) => {
  const body = await sent([user('Look'), assistant(call('a')), result('a', 'one', [1])], {
    protocol,
  })

  expect(resultOf(body)).toMatchObject([{ text: 'one' }, { text: 'Frame 1' }, { type }])
  expect(JSON.stringify(body).split(btoa('pixels 1'))).toHaveLength(2)
})
