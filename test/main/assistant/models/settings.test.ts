/** The server fails a test on any request that the named model would refuse. */
import { expect, test } from 'vitest'
import { PRESETS } from '../../../../main/assistant/models/presets.ts'
import { parseLab } from '../../../../main/lab/file/read-lab.ts'
import { scriptedModel } from '../../../support/model-server.ts'
import { framesIn, impatient, requestFor, rounds, sent } from './conversation.ts'

const RESPONSES = { provider: 'openai', protocol: 'responses' }
const CHAT = { provider: 'openai', protocol: 'chat-completions' }
const MESSAGES = { provider: 'anthropic', protocol: 'messages' }

const imaging = () => rounds(6, (round) => ['taken', [round]])

test.for([
  ['gpt-4o', false],
  ['gpt-4.1', false],
  ['gpt-4.1-mini-2025-04-14', false],
  ['ft:gpt-4.1:lab::a1', false],
  ['gpt-5-chat-latest', false],
  ['o3', true],
  ['gpt-5.5', true],
])('%s is asked for encrypted reasoning: %s', async ([model, isAsked]) => {
  const body = await sent(undefined, { ...RESPONSES, model, reasoningEffort: 'low' })
  expect(['include' in body, 'reasoning' in body]).toEqual([isAsked, isAsked])
})

test.for([
  ['openai', 'o3', 'max_completion_tokens'],
  ['azure-openai', 'my-deployment', 'max_completion_tokens'],
  ['asksage', 'gpt-4.1', 'max_completion_tokens'],
  ['openai-compatible', 'o4-mini', 'max_completion_tokens'],
  ['openai-compatible', 'gpt-oss-120b', 'max_tokens'],
  ['ollama', 'qwen3-vl', 'max_tokens'],
])('%s: %s is given maxReplyTokens as %s', async ([provider, model, field]) => {
  const body = await sent(undefined, { ...CHAT, provider, model, maxReplyTokens: 900 })
  expect(Object.entries(body).filter(([key]) => key.startsWith('max_'))).toEqual([[field, 900]])
})

test.for(['none', 'minimal'])('a lab file may have reasoningEffort: %s', async (effort) => {
  const text = `models: [{ provider: openai, model: m, reasoningEffort: ${effort} }]`
  expect(JSON.stringify(await parseLab(text))).toContain(`"reasoningEffort":"${effort}"`)
})

const adaptive = (effort) => ({ thinking: { type: 'adaptive' }, output_config: { effort } })

test.for([
  ['gpt-5.1', 'none', RESPONSES, { reasoning: { effort: 'none' } }],
  ['gpt-5.5', 'none', CHAT, { reasoning_effort: 'none' }],
  ['gpt-5', 'minimal', CHAT, { reasoning_effort: 'minimal' }],
  ['claude-sonnet-5', 'none', MESSAGES, { thinking: { type: 'disabled' } }],
  ['claude-sonnet-5-5', 'none', MESSAGES, { thinking: { type: 'between_tools' } }],
  ['claude-fable-5', 'none', MESSAGES, adaptive('low')],
  ['claude-sonnet-5', 'minimal', MESSAGES, adaptive('low')],
  ['claude-sonnet-4-6', 'high', MESSAGES, adaptive('high')],
  ['claude-haiku-4-5', 'max', MESSAGES, { thinking: { type: 'enabled' } }],
])('%s is told an effort of %s', async ([model, reasoningEffort, config, expected]) => {
  expect(await sent(undefined, { ...config, model, reasoningEffort })).toMatchObject(expected)
})

test.for([
  ['gpt-4.1', undefined, RESPONSES, 0.2],
  ['gpt-5.1', undefined, RESPONSES, 0.2],
  ['gpt-5.5', 'none', RESPONSES, 0.2],
  ['gpt-5.1', 'low', RESPONSES, undefined],
  ['gpt-5.5', undefined, RESPONSES, undefined],
  ['o3', undefined, CHAT, undefined],
  ['claude-sonnet-4-6', undefined, MESSAGES, 0.2],
  ['claude-sonnet-4-6', 'low', MESSAGES, undefined],
  ['claude-opus-4-7', undefined, MESSAGES, undefined],
  ['global.anthropic.claude-sonnet-5', undefined, MESSAGES, undefined],
])('%s at effort %s gets a temperature only if it takes one', async (row) => {
  const [model, reasoningEffort, config, expected] = row
  const body = await sent(undefined, { ...config, model, reasoningEffort, temperature: 0.2 })
  expect(body.temperature).toBe(expected)
})

test('the operator is told once of a setting that is not in force', async () => {
  const server = await scriptedModel(() => ({ text: 'Hi' }))
  const model = impatient({ ...server.config, model: 'o3', temperature: 0 })

  const first = await model.reply(requestFor())
  const second = await model.reply(requestFor())

  expect(first.warnings).toEqual(['o3 takes no temperature here, so none is sent.'])
  expect(second.warnings).toBeUndefined()
})

test.for(PRESETS)("$name's example takes a run with many images", async (preset) => {
  const { name: provider, protocol, exampleModel: model } = preset
  const frames = framesIn(await sent(imaging(), { provider, protocol, model }))

  expect(frames).toEqual(expect.arrayContaining([1, 5, 6]))
})

test('Groq gets three images, whatever the lab file asks for', async () => {
  const config = { provider: 'groq', model: 'qwen/qwen3.8-27b', firstImages: 4, lastImages: 9 }
  expect(framesIn(await sent(imaging(), config))).toEqual([1, 2, 6])
})

test.for([
  ['gpt-4.1', RESPONSES, { reasoningEffort: 'low' }, 2],
  ['gpt-5', RESPONSES, { temperature: 0 }, 1],
  ['o3', { protocol: 'chat-completions' }, { temperature: 0, maxReplyTokens: 900 }, 2],
  ['gpt-5.6-luna', CHAT, {}, 1],
  ['claude-sonnet-5', MESSAGES, { temperature: 0 }, 1],
  ['claude-haiku-4-5', MESSAGES, { reasoningEffort: 'high' }, 1],
  ['claude-sonnet-5-5', MESSAGES, { reasoningEffort: 'none' }, 1],
  ['claude-fable-5', MESSAGES, { reasoningEffort: 'none' }, 1],
  ['a model of vLLM', CHAT, {}, 1],
  ['qwen/qwen3.8-27b', CHAT, {}, 1],
  ['a model of Mistral', CHAT, { maxReplyTokens: 900 }, 2],
])('%s under another name refuses each thing only once', async (row) => {
  const [deployed, config, options, refusals] = row
  const server = await scriptedModel(() => ({ text: 'Hi' }), config.protocol, deployed)
  const model = impatient({ ...server.config, ...config, ...options })

  const ask = async () => (await model.reply(requestFor(imaging()))).text

  expect([await ask(), await ask()]).toEqual(['Hi', 'Hi'])
  expect(server.requests).toHaveLength(refusals + 2)
})

test('an effort that the model lacks fails with those that it has', async () => {
  const server = await scriptedModel([], 'responses', 'gpt-5')
  const reply = impatient({ ...server.config, reasoningEffort: 'none' }).reply(requestFor())

  await expect(reply).rejects.toThrow('Supported values are: minimal,low,medium,high')
  expect(server.requests).toHaveLength(1)
})

test('a service that refuses both names of the limit is not asked for ever', async () => {
  const error = 'Unknown parameter: max_tokens or max_completion_tokens'
  const server = await scriptedModel(() => ({ status: 400, error }))
  const reply = impatient({ ...server.config, maxReplyTokens: 9 }).reply(requestFor())

  await expect(reply).rejects.toThrow(error)
  expect(server.requests).toHaveLength(2)
})
