/** The checkers must be able to fail, or every test that leans on them is empty. */
import { expect, test } from 'vitest'
import { chatCompletionsProblems } from '../../../support/model-service/chat-completions-rules.ts'
import { toolProblems } from '../../../support/model-service/common-rules.ts'
import { messagesProblems } from '../../../support/model-service/messages-rules.ts'
import { modelProblems } from '../../../support/model-service/model-rules.ts'
import { responsesProblems } from '../../../support/model-service/responses-rules.ts'

const url = 'data:image/png;base64,AAAA'

const asks = (name = 'set', input = '{}') => ({
  role: 'assistant',
  tool_calls: [{ id: 'a', type: 'function', function: { name, arguments: input } }],
})
const answer = { role: 'tool', tool_call_id: 'a', content: 'ok' }

test.for([
  ['no result follows', [asks()]],
  ['no result follows', [asks(), { role: 'user', content: 'Wait' }, answer]],
  ['has no call', [answer]],
  ['duplicate call id', [asks(), answer, asks(), answer]],
  ['invalid tool name', [asks('scope.set'), answer]],
  ['must be a JSON object', [asks('set', '{"z":'), answer]],
  ['only in user', [asks(), { ...answer, content: [{ type: 'image_url', image_url: { url } }] }]],
  ['content may not be empty', [{ role: 'assistant', content: null }]],
])('Chat Completions rejects: %s', ([problem, messages]) => {
  expect(chatCompletionsProblems({ model: 'm', messages }).join()).toContain(problem)
})

const call = { type: 'function_call', call_id: 'a', name: 'set', arguments: '{}' }
const output = { type: 'function_call_output', call_id: 'a', output: 'ok' }
const reasoning = { type: 'reasoning', id: 'rs_1', summary: [] }

test.for([
  ['no result follows', [call]],
  ['has no call', [output]],
  ['invalid tool name', [{ ...call, name: 'scope.set' }, output]],
  ['was not stored', [reasoning, call, output]],
  ['invalid encrypted content', [{ ...reasoning, encrypted_content: 'x' }, call, output]],
  ['without its following item', [reasoning]],
  ['without its reasoning item', [{ ...call, id: 'fc_1' }, output]],
  ['not allowed', [{ role: 'assistant', content: [{ type: 'input_image', image_url: url }] }]],
])('Responses rejects: %s', ([problem, input]) => {
  expect(responsesProblems({ model: 'm', store: false, input }).join()).toContain(problem)
})

const user = (...content) => ({ role: 'user', content })
const claude = (...content) => ({ role: 'assistant', content })
const words = { type: 'text', text: 'Go' }
const use = { type: 'tool_use', id: 'a', name: 'set', input: {} }
const result = { type: 'tool_result', tool_use_id: 'a', content: [words] }

test.for([
  ['no result follows', [claude(use), user(words, result)]],
  ['has no call', [user(result)]],
  ['invalid call id', [claude({ ...use, id: 'functions.set:0' })]],
  ['invalid tool name', [claude({ ...use, name: 'scope.set' }), user(result)]],
  ['may not be blank', [user({ type: 'text', text: ' ' })]],
  ['must end with a user', [user(words), claude(words)]],
  ['image is not allowed', [claude({ type: 'image' }), user(words)]],
  ['unknown role', [{ role: 'system', content: [words] }]],
  ['Invalid signature', [claude({ type: 'thinking', thinking: 'Hm', signature: 'x' })]],
  ['cache marks', [user(...Array(5).fill({ ...words, cache_control: {} }))]],
])('Messages rejects: %s', ([problem, messages]) => {
  expect(messagesProblems({ model: 'm', max_tokens: 9, messages }).join()).toContain(problem)
})

const taking = (a) => ({ type: 'object', properties: { a } })

test.for([
  ['anyOf at the top', { type: 'object', anyOf: [{}] }],
  ['not at the top', { type: 'object', not: {} }],
  ['invalid key', { type: 'object', properties: { 'time (s)': {} } }],
  ['missing items', taking({ type: 'array' })],
  ['draft 2020-12', taking({ type: 'double' })],
  ['draft 2020-12', taking({ minimum: 0, exclusiveMinimum: true })],
  ['Python', taking({ pattern: '\\p{L}' })],
  ['reference to nothing', taking({ $ref: '#/$defs/gone' })],
])('every protocol rejects a schema: %s', ([problem, schema]) => {
  expect([...toolProblems([{ name: 'set', schema }])].join()).toContain(problem)
})

test('every protocol rejects a dotted name, and too many tools', () => {
  const tools = Array.from({ length: 129 }, (_, n) => ({ name: `a.${n}`, schema: taking({}) }))
  expect([...toolProblems(tools)].join()).toMatch(/more than 128.*invalid tool name/)
})

const offering = (a) => ({ tools: [{ function: { name: 'set', parameters: taking(a) } }] })

test.for([
  ['gpt-4.1', 'Encrypted content', { include: ['reasoning.encrypted_content'] }],
  ['gpt-4.1', 'reasoning_effort', { reasoning_effort: 'low' }],
  ['o3', 'max_completion_tokens', { max_tokens: 9 }],
  ['o3', 'temperature', { temperature: 0 }],
  ['claude-sonnet-5', 'deprecated', { temperature: 0 }],
  ['claude-haiku-4-5', 'adaptive', { thinking: { type: 'adaptive' } }],
  ['qwen/qwen3.8-27b', 'up to 3 images', { messages: Array(4).fill({ type: 'image_url' }) }],
  ['meta-llama/llama-4-scout-17b-16e-instruct', 'decommissioned', {}],
  ['gemini-flash-latest', 'unknown name const', offering({ const: 1 })],
  ['gemini-flash-latest', 'bad enum', offering({ type: 'integer', enum: [1, 2] })],
])('%s rejects: %s', ([model, problem, body]) => {
  expect(modelProblems({ model, ...body }).join()).toContain(problem)
})
