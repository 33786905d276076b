import { expect, test } from 'vitest'
import { NotSent } from '../../../main/executor/call-request.ts'

test.each(['It is offline', 'It is offline. Nothing was sent.'])(
  'the refusal "%s" says once that nothing was sent',
  (cause) => {
    expect(new NotSent('refused', cause).reason).toBe('It is offline. Nothing was sent.')
  },
)
