import { describe, expect, test } from 'vitest'
import { PROTOCOLS } from '../../../../../main/assistant/models/presets.ts'
import { received, requestFor } from '../conversation.ts'

const calls = [{ name: 'scope_set', arguments: { z: 1 } }]

describe.for(PROTOCOLS)('%s', (protocol) => {
  test.for([
    ['ends with no finish reason', { finish: null }, 'The reply ended unfinished'],
    ['loses its connection', { finish: null, ending: 'reset' }, 'The reply broke off'],
    ['finishes with an error', { finish: 'error' }, 'broke off'],
    ['is filtered', { finish: 'content_filter' }, /broke off the reply \((content_filter|refusal)/],
  ])('a stream that %s gives no reply, though its call looks whole', async ([, end, cause]) => {
    await expect(received({ calls, ...end }, requestFor(), { protocol })).rejects.toThrow(cause)
  })
})

test('a stream of something else gives no reply', async () => {
  await expect(received({ deltas: [{ tool_calls: 7 }] })).rejects.toThrow('other than a reply')
})
