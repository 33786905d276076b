import { expect, onTestFinished, test, vi } from 'vitest'
import { endpointOf } from '../../../../main/assistant/models/endpoint.ts'
import { PRESETS, presetOf } from '../../../../main/assistant/models/presets.ts'
import { parseLab } from '../../../../main/lab/file/read-lab.ts'
import { scriptedModel } from '../../../support/model-server.ts'
import { impatient, requestFor, rounds, sent } from './conversation.ts'

const BEARER = { authorization: 'Bearer from-env' }

const HEADERS = {
  anthropic: { 'x-api-key': 'from-env', 'anthropic-version': '2023-06-01' },
  bedrock: { 'x-api-key': 'from-env' },
  'azure-openai': { 'api-key': 'from-env' },
  ollama: {},
  'openai-compatible': {},
}

test.for(PRESETS)(
  '$name sends its own key, and no other',
  async ({ name, protocol, keyVariable }) => {
    onTestFinished(() => vi.unstubAllEnvs())
    for (const preset of PRESETS) vi.stubEnv(preset.keyVariable ?? 'UNUSED', 'private')
    vi.stubEnv(keyVariable ?? 'UNUSED', 'from-env')
    const server = await scriptedModel([{ text: 'Hi' }], protocol)
    const config = { provider: name, model: 'm', baseUrl: server.config.baseUrl }

    const reply = await impatient(config).reply(requestFor(rounds(2)))

    expect(reply).toMatchObject({ text: 'Hi', provider: name })
    expect(server.headers[0]).toMatchObject(HEADERS[name] ?? BEARER)
    expect(JSON.stringify(server.headers)).not.toContain('private')
  },
)

test('OpenAI itself is asked over Responses, since its reasoning models take tools only there', () => {
  expect(endpointOf({ provider: 'openai', model: 'm' }).protocol).toBe('responses')
})

test('a missing key is named, and nothing is sent', async () => {
  const fetched = vi.fn(() => Promise.reject(new Error('No request may leave this test')))
  vi.stubGlobal('fetch', fetched).stubEnv('GROQ_API_KEY', '')
  onTestFinished(() => vi.unstubAllGlobals().unstubAllEnvs())

  const reply = impatient({ provider: 'groq', model: 'm' }).reply(requestFor())

  await expect(reply).rejects.toThrow('There is no key for Groq. Set GROQ_API_KEY')
  expect(fetched).not.toHaveBeenCalled()
})

test.for([
  ['anthropic', 'http://127.0.0.1/v1/', 'http://127.0.0.1'],
  ['bedrock', 'http://127.0.0.1/anthropic/v1/messages', 'http://127.0.0.1/anthropic'],
  ['ollama', 'http://127.0.0.1/v1/chat/completions', 'http://127.0.0.1/v1'],
  ['azure-openai', 'http://127.0.0.1/openai/v1/responses', 'http://127.0.0.1/openai/v1'],
])('%s takes an address that was copied whole: %s', ([provider, baseUrl, used]) => {
  expect(endpointOf({ provider, model: 'm', baseUrl }).baseUrl).toBe(used)
})

test("Gemini gets the signature that it demands on another model's call", async () => {
  const { messages } = await sent(rounds(1), { provider: 'gemini' })
  expect(messages[2].tool_calls[0]).toMatchObject(presetOf('gemini').foreignCall)
})

test.for([
  ['models: [{ provider: azure-openai, model: m }]', /needs a baseUrl, such as https:/],
  ['models: [{ provider: antropic, model: m }]', /anthropic/],
  ['models: [{ provider: groq, model: m, price: { input: 1 } }]', /output/],
  ['{ models: [{ provider: groq, model: m }], budget: { cost: 5 } }', /no price/],
  ['budget: { cost: $5 }', /bare number/],
])('the lab file `%s` is refused', async ([text, message]) => {
  await expect(parseLab(text)).rejects.toThrow(message)
})
