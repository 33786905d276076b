import { inspect } from 'node:util'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { PROTOCOLS } from '../../../../../main/assistant/models/presets.ts'
import { scriptedModel } from '../../../../support/model-server.ts'
import { impatient, received, requestFor } from '../conversation.ts'

describe.for(PROTOCOLS)('%s', (protocol) => {
  test.for([undefined, '', 'lab-key\r\n'])(
    "with apiKey %j, no SDK's variable is sent",
    async (apiKey) => {
      onTestFinished(() => vi.unstubAllEnvs())
      for (const name of ['API_KEY', 'ADMIN_KEY', 'AUTH_TOKEN', 'ORG_ID', 'PROJECT_ID']) {
        vi.stubEnv(`OPENAI_${name}`, 'private').stubEnv(`ANTHROPIC_${name}`, 'private')
      }
      for (const sdk of ['OPENAI', 'ANTHROPIC'])
        vi.stubEnv(`${sdk}_CUSTOM_HEADERS`, 'X-Key: private')
      const server = await scriptedModel([{ text: 'Hi' }], protocol)

      await impatient({ ...server.config, apiKey }).reply(requestFor())

      const [{ authorization, 'x-api-key': bare }] = server.headers
      expect((authorization ?? bare)?.replace('Bearer ', '')).toBe(apiKey?.trim() || undefined)
      expect(JSON.stringify(server.headers)).not.toContain('private')
    },
  )

  test('a redirect does not take the key to another server', async () => {
    const other = await scriptedModel(() => ({ text: 'Hi' }), protocol)
    const moved = { status: 307, headers: { location: other.config.baseUrl } }

    await received(moved, requestFor(), { protocol, apiKey: 'hunter2' }).catch(() => undefined)

    expect(JSON.stringify(other.headers)).not.toContain('hunter2')
  })

  test.for([
    ['the server quotes it', 'hunter2-key', { status: 503, error: 'Bad key hunter2-key' }],
    ["a header can't hold it", 'hunter2\nkey', { text: 'Hi' }],
  ])('a failure leaves the key out when %s', async ([, apiKey, reply]) => {
    const request = requestFor()

    const error = await received(reply, request, { apiKey, protocol }).catch((thrown) => thrown)

    expect(error.message).toMatch(/^scripted: .*\[hidden\]/)
    expect(inspect([error, request.waits])).not.toContain('hunter2')
  })
})
