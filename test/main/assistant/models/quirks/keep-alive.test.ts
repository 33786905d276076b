import { expect, test } from 'vitest'
import { received, requestFor } from '../conversation.ts'

const COMMENT = ': PROCESSING\n\n'
const PING = 'event: ping\ndata: {"type":"ping"}\n\n'

const KEEP_ALIVES = [
  ['chat-completions', COMMENT],
  ['chat-completions', '\n'],
  ['chat-completions', PING],
  ['chat-completions', 'event: ping\n\n'],
  ['chat-completions', 'data:\n\n'],
  ['chat-completions', 'data: {"choices":[{"delta":{"role":"assistant","content":""}}]}\n\n'],
  ['responses', COMMENT],
  ['responses', 'event: keepalive\ndata: {"type":"keepalive"}\n\n'],
  ['messages', COMMENT],
  ['messages', PING],
]

/** Each waits for a second or two, so they wait together. */
const outcomes = (ask) =>
  Promise.all(KEEP_ALIVES.map((row) => ask(...row).catch((error) => `${row}: ${error.message}`)))

test('a model that thinks behind keep-alives is waited for, and the operator is told', async () => {
  const seen = await outcomes(async (protocol, text) => {
    const request = requestFor()
    const reply = { text: 'Done', keepAlive: { text, ms: 2000 } }
    const { text: said } = await received(reply, request, { protocol, idleSeconds: 1 })
    return [said, ...request.waits]
  })

  const wait = 'scripted has sent only keep-alives for 1 s. Waiting up to 30 s.'
  expect(seen).toEqual(KEEP_ALIVES.map(() => ['Done', wait]))
})

test('keep-alives alone are given up on at the longer limit, and not asked for again', async () => {
  const seen = await outcomes((protocol, text) => {
    const reply = { text: 'Too late', keepAlive: { text, ms: 60_000 } }
    return received(reply, requestFor(), { protocol, idleSeconds: 0.2 })
  })

  const failure = expect.stringContaining('The server sent only keep-alives for 6 s.')
  expect(seen).toEqual(KEEP_ALIVES.map(() => failure))
})

test('keep-alives after a finished reply hold nothing up', async () => {
  const seen = await outcomes(async (protocol, text) => {
    const request = requestFor()
    const reply = { text: 'Done', ending: 'stall', keepAlive: { text, ms: 0 } }
    const { text: said } = await received(reply, request, { protocol, idleSeconds: 1 })
    return [said, ...request.waits]
  })

  expect(seen).toEqual(KEEP_ALIVES.map(() => ['Done']))
})
