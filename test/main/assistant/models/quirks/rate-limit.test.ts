import { describe, expect, test } from 'vitest'
import { PROTOCOLS } from '../../../../../main/assistant/models/presets.ts'
import { scriptedModel } from '../../../../support/model-server.ts'
import { impatient, received, requestFor } from '../conversation.ts'

const limited = (wait) => ({ status: 429, headers: { 'retry-after': wait }, error: 'Slow down' })

describe.for(PROTOCOLS)('%s', (protocol) => {
  test.for([
    ['seconds', () => '90'],
    ['a date', () => new Date(Date.now() + 90_000).toUTCString()],
  ])('a long Retry-After in %s is waited for, visibly', async ([, wait]) => {
    const server = await scriptedModel(() => limited(wait()), protocol)
    const stop = new AbortController()
    const request = requestFor(undefined, { signal: stop.signal })

    const reply = impatient(server.config).reply(request)
    await expect.poll(() => request.waits).toHaveLength(1)
    stop.abort()

    await expect(reply).rejects.toThrow('aborted')
    expect(request.waits[0]).toMatch(/^scripted: Rate limited .* Trying again in (8\d|90) s\.$/)
    expect(server.requests).toHaveLength(1)
  })
})

test('the request is sent again no sooner than asked', async () => {
  const times = []
  const server = await scriptedModel(() =>
    times.push(Date.now()) > 1 ? { text: 'Hi' } : limited('0.3'),
  )

  await impatient(server.config).reply(requestFor())

  expect(times[1] - times[0]).toBeGreaterThanOrEqual(295)
})

test.for(PROTOCOLS)(
  '%s: the next model answers meanwhile, in later rounds too',
  async (protocol) => {
    const first = await scriptedModel([limited('90')], protocol)
    const second = await scriptedModel(() => ({ text: 'Hi' }))
    const model = impatient(first.config, { ...second.config, model: 'spare' })

    expect((await model.reply(requestFor())).model).toBe('spare')
    expect((await model.reply(requestFor())).warnings[0]).toMatch(/Rate limited.*spare answered/)
    expect(first.requests).toHaveLength(1)
  },
)

test('a wait of more than an hour fails the request', async () => {
  await expect(received(limited('7200'))).rejects.toThrow('It asks for a wait of 120 minutes.')
})

test('a spent quota is not retried', async () => {
  const error = { message: 'Quota exceeded', code: 'insufficient_quota' }
  const server = await scriptedModel(() => ({ status: 429, error }))

  await expect(impatient(server.config).reply(requestFor())).rejects.toThrow('Quota exceeded')
  expect(server.requests).toHaveLength(1)
})
