import { describe, expect, test } from 'vitest'
import { PROTOCOLS } from '../../../../../main/assistant/models/presets.ts'
import { received, requestFor, result, sent, user } from '../conversation.ts'

describe.for(PROTOCOLS)('%s', (protocol) => {
  const calling = (input, finish) =>
    received({ calls: [{ name: 'scope_set', arguments: input }], finish }, requestFor(), {
      protocol,
    })

  test.for(['{"z": 1', '{}', ''])('a call cut at `%s` is kept and marked', async (input) => {
    const reply = await calling(input, 'length')

    expect(reply.cutShort).toBe(true)
    expect(reply.requests).toMatchObject([{ tool: 'scope.set', arguments: input || '{}' }])
  })

  test('a cut call that is reported as complete is not repaired', async () => {
    expect((await calling('{"z": 1')).requests[0].arguments).toBe('{"z": 1')
  })

  test('a call counts when the finish reason is that of a plain reply', async () => {
    expect(await calling('', 'stop')).toMatchObject({ requests: [{ arguments: '{}' }] })
  })

  test.for(['{"z": 1', '[1]', 'null'])('the request after `%s` is valid', async (input) => {
    const reply = await calling(input)

    const body = await sent([user('Go'), reply, result(reply.requests[0].id)], { protocol })

    expect(JSON.stringify(body)).toContain('malformed_arguments')
  })
})
