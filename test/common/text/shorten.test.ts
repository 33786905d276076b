import { expect, test } from 'vitest'
import { shortened } from '../../../common/text/shorten.ts'
import { clip } from '../../../main/cli/text/layout.ts'

test.for([
  ['a text that just fits is left whole', 'ab🔬', 4, 'ab🔬'],
  ['a cut is marked', 'ab🔬c', 4, 'ab🔬…'],
  ['a character that the cut falls in is left out', 'ab🔬c', 3, 'ab…'],
] as const)('%s', ([, text, most, expected]) => {
  expect(shortened(text, most)).toBe(expected)
})

test("a terminal's cell holds no half of a character", () => {
  expect(clip(' ab🔬\n cd', 4)).toBe('ab…')
})
