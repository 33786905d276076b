import { execFileSync } from 'node:child_process'
import { LLMock } from '@copilotkit/aimock'
import { describe, expect, onTestFinished, test } from 'vitest'
import { ModelConfig } from '../../../../main/assistant/models/model-config.ts'
import { PROTOCOLS } from '../../../../main/assistant/models/presets.ts'
import { createModel } from '../../../../main/assistant/models/providers.ts'
import { impatient, requestFor, result, sent, user } from './conversation.ts'

async function aimock(protocol) {
  const mock = new LLMock({ host: '127.0.0.1', port: 0, chunkSize: 4 })
  await mock.start()
  onTestFinished(() => mock.stop())
  const baseUrl = `${mock.url}/v1`
  return { mock, config: { provider: 'openai-compatible', protocol, baseUrl, model: 'vlm' } }
}

test('a lab with no models has no model', () => {
  expect(createModel([])).toBeUndefined()
})

describe.for(PROTOCOLS)('%s', (protocol) => {
  test('streams a reply from aimock, giving all of the text so far', async () => {
    const { mock, config } = await aimock(protocol)
    mock.onMessage('Focus', { content: 'It is 3 µm off.' })
    const request = requestFor()

    const reply = await createModel([config]).reply(request)

    expect(reply).toMatchObject({ text: 'It is 3 µm off.', requests: [], model: 'vlm' })
    expect(reply.warnings).toBeUndefined()
    expect(request.texts).toEqual(['It i', 'It is 3 ', 'It is 3 µm o', 'It is 3 µm off.'])
  })

  test("takes aimock's calls and answers them", async () => {
    const { mock, config } = await aimock(protocol)
    mock.onToolResult('second', { content: 'In focus.' })
    mock.onMessage('Focus', {
      toolCalls: [
        { id: 'first', name: 'scope_set', arguments: '{"z":12.5}' },
        { id: 'second', name: 'scope_read', arguments: '{}' },
      ],
    })
    const model = createModel([config])

    const reply = await model.reply(requestFor())
    const history = [user('Focus'), reply, result('first'), result('second')]

    expect(reply.requests).toEqual([
      { id: 'first', tool: 'scope.set', arguments: '{"z":12.5}' },
      { id: 'second', tool: 'scope.read', arguments: '{}' },
    ])
    expect((await model.reply(requestFor(history))).text).toBe('In focus.')
  })

  test("aimock's reasoning is no part of the text, and the round after it is answered", async () => {
    const { mock, config } = await aimock(protocol)
    mock.onMessage('Focus', { content: 'Sharp.', reasoning: 'It looks sharp.' })
    mock.onMessage('Sure?', { content: 'Yes.' })
    const model = createModel([config])

    const reply = await model.reply(requestFor())

    expect(reply.text).toBe('Sharp.')
    expect((await model.reply(requestFor([user('Focus'), reply, user('Sure?')]))).text).toBe('Yes.')
  })

  test('gives no reply when aimock cuts the stream mid-call', async () => {
    const { mock, config } = await aimock(protocol)
    const toolCalls = [{ name: 'scope_set', arguments: '{"z": 12.5, "x": 100}' }]
    mock.onMessage('Focus', { toolCalls }, { truncateAfterChunks: 4, latency: 5 })

    await expect(impatient(config).reply(requestFor())).rejects.toThrow(/^vlm: The reply broke off/)
  })
})

test('sends the temperature only if it is set, and no empty list of tools', async () => {
  expect(await sent(undefined, { temperature: 0 })).toHaveProperty('temperature', 0)
  expect(Object.keys(await sent(undefined, {}, { tools: [] })).sort()).toEqual([
    'messages',
    'model',
    'stream',
    'stream_options',
  ])
})

test.for([
  ['a password', 'http://a:b@127.0.0.1/v1'],
  ['a user name', 'http://key@127.0.0.1/v1'],
  ['a user name after a third slash', 'http:///key@127.0.0.1/v1'],
])('refuses an address that holds %s', ([, baseUrl]) => {
  const config = { provider: 'openai-compatible', model: 'm', baseUrl }
  expect(ModelConfig.safeParse(config).error.message).toContain(
    'no user or password. Put the key in',
  )
})

test("loads a protocol's SDK at its first request, and no other", () => {
  const providers = new URL('../../../../main/assistant/models/providers.ts', import.meta.url)
  const script = `
    const loaded = new Set()
    require('node:module').registerHooks({
      resolve: (name, context, next) => (/^(openai|@anthropic-ai.sdk)$/.test(name) && loaded.add(name), next(name, context)),
    })
    import(${JSON.stringify(providers)}).then(async ({ createModel }) => {
      const model = createModel([{ provider: 'anthropic', baseUrl: 'http://127.0.0.1' }])
      await new Promise((resolve) => setTimeout(resolve, 100))
      const before = [...loaded]
      // With no history, the request fails before anything is sent.
      await model.reply({ signal: new AbortController().signal }).catch(() => {})
      console.log(JSON.stringify([before, [...loaded]]))
    })`

  expect(JSON.parse(execFileSync(process.execPath, ['-e', script]))).toEqual([
    [],
    ['@anthropic-ai/sdk'],
  ])
})
