import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { PROTOCOLS } from '../../../../../main/assistant/models/presets.ts'
import { scriptedModel } from '../../../../support/model-server.ts'
import { impatient, received, requestFor } from '../conversation.ts'

describe.for(PROTOCOLS)('%s', (protocol) => {
  test('the idle timer ends a stream that stalls', async () => {
    const reply = { calls: [{ name: 'scope_read' }], finish: null, ending: 'stall' }

    await expect(received(reply, requestFor(), { idleSeconds: 0.05, protocol })).rejects.toThrow(
      'scripted: The server sent nothing for 0.05 s.',
    )
  })

  test('the idle timer ends a wait for the first byte, and the request is tried again', async () => {
    const server = await scriptedModel(
      (_, index) => (index ? { text: 'Here' } : new Promise(() => {})),
      protocol,
    )

    const reply = await impatient({ ...server.config, idleSeconds: 0.5 }).reply(requestFor())

    expect(reply.text).toBe('Here')
  })

  test('a finished reply stands, though the server leaves the stream open', async () => {
    const reply = await received({ text: 'Done', ending: 'stall' }, requestFor(), {
      idleSeconds: 0.5,
      protocol,
    })
    expect(reply.text).toBe('Done')
  })
})

test('a slow reply may take longer than the idle time', async () => {
  async function* deltas() {
    for (const content of 'abcdefghijkl') yield sleep(100, { content })
  }

  const reply = await received({ deltas: deltas() }, requestFor(), { idleSeconds: 1 })

  expect(reply.text).toBe('abcdefghijkl')
})
