import { describe, expect, test } from 'vitest'
import { piece, received } from '../conversation.ts'

async function inputs(deltas) {
  const { requests } = await received({ deltas, finish: 'tool_calls' })
  return requests.map((request) => request.arguments)
}

describe.for([
  ['no index', {}, true],
  ['index always 0', { index: 0 }, true],
  ['no index and no ids', {}, false],
  ['index always 0 and no ids', { index: 0 }, false],
])('with %s', ([, place, ids]) => {
  const opens = (id, input) => piece('scope_set', input, { ...place, ...(ids && { id }) })
  const goesOn = (input) => piece(undefined, input, place)

  test('whole calls stay apart, even equal ones', async () => {
    const deltas = [opens('a', '{"z":1}'), opens('b', '{"z":2}'), opens('c', '{"z":2}')]
    expect(await inputs(deltas)).toEqual(['{"z":1}', '{"z":2}', '{"z":2}'])
  })

  test('pieces join the call that they follow', async () => {
    const deltas = [opens('a', '{"z"'), goesOn(':1}'), opens('b', ''), goesOn('{"z":2}')]
    expect(await inputs(deltas)).toEqual(['{"z":1}', '{"z":2}'])
  })
})

test.for([
  ['index', { index: 0 }, { index: 1 }],
  ['id', { id: 'a' }, { id: 'b' }],
])('interleaved calls are told apart by %s', async ([, first, second]) => {
  const deltas = [
    piece('scope_set', '{"x"', first),
    piece('scope_set', '{"y"', second),
    piece(undefined, ':1}', first),
    piece(undefined, ':2}', second),
  ]
  expect(await inputs(deltas)).toEqual(['{"x":1}', '{"y":2}'])
})

test.for(['', '{"z":1}'])('a call that is closed by an echo (`%s`) is one call', async (echo) => {
  const deltas = ['{"z"', ':1}', echo].map((text) =>
    piece('scope_set', text, { index: 0, id: 'a' }),
  )
  expect(await inputs(deltas)).toEqual(['{"z":1}'])
})
