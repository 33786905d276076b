import { expect, test } from 'vitest'
import { PROTOCOLS } from '../../../../../main/assistant/models/presets.ts'
import { received, requestFor, rounds } from '../conversation.ts'

const long = rounds(20, () => ['The stage is at rest. '.repeat(100)])
const counted = (tokens) => ({ text: 'Hi', usage: { input: tokens, output: 1 } })

test.for(PROTOCOLS)('%s: warns of far fewer tokens counted than sent', async (protocol) => {
  const reply = await received(counted(4096), requestFor(long), { protocol })
  expect(reply.warnings).toEqual([expect.stringMatching(/read only 4096 tokens.*contextTokens/)])
})

test.for([
  ['a plausible count', counted(11_000), long],
  ['a count of 0', counted(0), long],
  ['no count', { text: 'Hi' }, long],
  ['a short conversation', counted(1), rounds(1)],
])('%s gives no warning', async ([, reply, history]) => {
  expect((await received(reply, requestFor(history))).warnings).toBeUndefined()
})

test('setting contextTokens to match ends the warning', async () => {
  const reply = await received(counted(2000), requestFor(long), { contextTokens: 4096 })
  expect(reply.warnings).toBeUndefined()
})

test.for(PROTOCOLS)('%s: tokens read from a cache count as read', async (protocol) => {
  const reply = { text: 'Hi', usage: { input: 11_000, cacheRead: 10_900, output: 1 } }
  expect((await received(reply, requestFor(long), { protocol })).warnings).toBeUndefined()
})
