import { expect, it } from 'vitest'
import { exactDuration, millisecondsIn } from '../../common/duration.ts'

it.each([
  ['500ms', '500 ms'],
  ['5m', '5 min'],
  [' 5 MIN ', '5 min'],
  ['1.5h', '90 min'],
  ['1h30m', '90 min'],
  ['1 hour 30 seconds', '3630 s'],
  ['every 10 minutes', '10 min'],
  ['Every\u00a0hour', '1 h'],
  ['2 days', '2 d'],
])('reads "%s" as %s', (written, meant) => {
  expect(exactDuration(millisecondsIn(written))).toBe(meant)
})

it.each(['', '5', '1,5h', '-5m', '1h30', '5 months', 'every', 'every other hour', '1e3s'])(
  'makes no guess at "%s"',
  (written) => expect(millisecondsIn(written)).toBeNaN(),
)
