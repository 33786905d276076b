import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { requestMessages } from '../../../../../main/assistant/models/chat-completions/request-messages.ts'
import { fitContext } from '../../../../../main/assistant/models/context/fit-context.ts'
import { wordPrompt } from '../../../../../main/assistant/models/messages/request-messages.ts'
import { promptOf } from '../../../../../main/assistant/models/prompt.ts'
import { requestItems } from '../../../../../main/assistant/models/responses/request-items.ts'
import { showFrames } from '../../../../../main/assistant/models/show-frames.ts'
import { chatCompletionsProblems } from '../../../../support/model-service/chat-completions-rules.ts'
import { messagesProblems } from '../../../../support/model-service/messages-rules.ts'
import { responsesProblems } from '../../../../support/model-service/responses-rules.ts'
import {
  assistant,
  call,
  framesIn,
  offer,
  requestFor,
  result,
  rounds,
  sent,
  user,
} from '../conversation.ts'

const GAP = '[Fiducial: Earlier messages are left out here.]'

test('a short conversation is sent whole', async () => {
  const { messages } = await sent(rounds(2))

  const contents = messages.map(({ content }) => content)
  expect(contents).toEqual(['Run the microscope.', 'The goal', null, 'result 1', null, 'result 2'])
})

test('a long one keeps its goal and its end, and marks the gap', async () => {
  const { messages } = await sent(rounds(500))

  expect(messages[1].content).toBe(`The goal\n\n${GAP}`)
  expect(messages.at(-1).content).toBe('result 500')
  expect(messages).toHaveLength(202)
})

test('reads no more of 10,000 rounds than of 200', () => {
  const [short, long] = [200, 10_000].map((count) => requestFor(rounds(count)))

  fitContext(short, {})
  fitContext(long, {})

  expect(long.history.read).toBe(short.history.read)
})

test('tools and images leave less room for text', () => {
  const kept = (frames, changes) => {
    const history = rounds(60, (round) => ['x'.repeat(600), frames ? [round] : []])
    return fitContext(requestFor(history, changes), { contextTokens: 12_000 }).turns.length
  }
  const tools = [{ ...offer('big'), description: 'x'.repeat(9000) }]

  expect(kept(true)).toBeLessThan(kept(false) - 10)
  expect(kept(false, { tools })).toBeLessThan(kept(false) - 10)
})

test('a huge result keeps its start and its end', async () => {
  const { messages } = await sent(rounds(1, () => [`start${'🔬'.repeat(500_000)}end`]))

  expect(messages[3].content).toMatch(/^start.*\n\[Fiducial: \d+ characters are left out.*\n.*end$/)
  expect(Buffer.byteLength(messages[3].content)).toBeLessThan(24_100)
})

test("warns when the operator's message, or the tools, don't fit", () => {
  const warnings = (text, contextTokens) =>
    fitContext(requestFor([user(text)]), { contextTokens }).warnings

  expect(warnings('x'.repeat(99_000), 8000)).toEqual([expect.stringContaining('too long')])
  expect(warnings('Go', 200)).toEqual([expect.stringContaining('Raise contextTokens')])
  expect(warnings('Go', 8000)).toEqual([])
})

test('a call with no stored result gets one that claims nothing', async () => {
  const { messages } = await sent([
    user('Go'),
    assistant(call('a'), call('b')),
    result('a'),
    user('Hm'),
  ])

  expect(messages[4].tool_call_id).toBe('b')
  expect(messages[4].content).toContain('may or may not have run')
})

test("a notice goes in the user's role, marked, and after the results", async () => {
  const notice = { role: 'notice', text: 'scope.z has moved.' }

  const { messages } = await sent([user('Go'), assistant(call('a')), notice, result('a')])

  expect(messages.at(-1)).toEqual({ role: 'user', content: '[Fiducial: scope.z has moved.]' })
})

test('any conversation gives a valid request that fits and holds the goal and newest image', async () => {
  const text = fc.nat(9000).map((length) => 'x'.repeat(length))
  const frames = fc.uniqueArray(fc.nat(20), { maxLength: 3 })
  const exchange = fc
    .array(fc.tuple(text, frames, fc.boolean()), { maxLength: 4 })
    .map((calls) => [
      assistant(...calls.map((_, index) => call(`c${index}`))),
      ...calls.flatMap(([words, seen, kept], index) =>
        kept ? [result(`c${index}`, words, seen)] : [],
      ),
    ])
  const prompt = fc.tuple(text, frames).map(([words, seen]) => [user(words, seen)])
  const conversation = fc.array(fc.oneof(exchange, prompt), { maxLength: 40, size: 'max' })

  await fc.assert(
    fc.asyncProperty(
      conversation,
      fc.integer({ min: 4096, max: 40_000 }),
      async (turns, contextTokens) => {
        const bodies = [user('The goal'), ...turns.flat(), user('Go on')]
        const request = requestFor(bodies)
        const context = fitContext(request, { contextTokens })
        const { frames } = await showFrames(request, context.turns, true)
        const prompt = promptOf(request, context, { frames, wrote: () => false })
        const messages = requestMessages(prompt)

        const shown = framesIn({ messages })
        const newest = bodies.flatMap((body) => body.frames ?? []).slice(-1)
        expect(chatCompletionsProblems({ model: 'm', messages })).toEqual([])
        expect(responsesProblems({ model: 'm', input: requestItems(prompt) })).toEqual([])
        expect(messagesProblems({ model: 'm', max_tokens: 1, ...wordPrompt(prompt) })).toEqual([])
        expect(JSON.stringify(messages[1].content)).toContain('"The goal')
        expect(shown).toEqual(expect.arrayContaining(newest))
        expect(JSON.stringify(messages).length / 3 + shown.length * 1000).toBeLessThan(
          contextTokens,
        )
      },
    ),
    { seed: 1, numRuns: 200 },
  )
})
