import { expect, test } from 'vitest'
import { RunTree } from '../../../main/cli/follow/run-tree.ts'
import { NO_ROWS } from '../../../main/store/feed.ts'

const root = { id: 1, parent: null, presentation: {} }
const call = (id, status) => ({ id, run: 1, status })

test('a command forgets each call once nothing can be asked about it', () => {
  const tree = new RunTree(root)
  const isKept = (id) => tree.callOf({ call: id }) !== undefined
  const question = { id: 1, run: 1, call: 3, status: 'open' }

  const calls = [call(1, 'succeeded'), call(2, 'in-doubt'), call(3, 'failed'), call(4, 'started')]
  tree.apply({ ...NO_ROWS, calls, questions: [question] })
  expect([1, 2, 3, 4].filter(isKept)).toEqual([2, 3, 4])

  tree.apply({
    ...NO_ROWS,
    calls: [call(4, 'succeeded'), call(2, 'failed')],
    questions: [{ ...question, status: 'answered' }],
  })
  expect([1, 2, 3, 4].filter(isKept)).toEqual([])
  expect(tree.lastCall).toEqual(call(4, 'succeeded'))
})
