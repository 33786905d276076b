import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { flagAnswers } from '../../../main/cli/follow/flag-answers.ts'
import { understand } from '../../../main/cli/follow/prompt.ts'
import { startProgram } from '../../support/child-process.ts'
import { scriptedModel } from '../../support/model-server.ts'
import { MAIN, SCAN, workbench } from './workbench.ts'

const doubt = { kind: 'in-doubt', choices: ['retry', 'fail'] }
const began = { at: 100, seq: 10, calls: [] }

test('--approve all answers approvals and grants, and nothing else', () => {
  const answer = flagAnswers({ approve: 'all' }, began)
  const kinds = ['approval', 'grant', 'in-doubt', 'moved', 'diverged', 'text']

  expect(kinds.filter((kind) => answer({ body: { kind } }, { startedAt: 1 }))).toEqual([
    'approval',
    'grant',
  ])
})

test('--in-doubt gives only a choice that is offered, about an earlier call', () => {
  const answer = (inDoubt, startedAt) =>
    flagAnswers({ inDoubt }, began)({ body: doubt }, { seq: 5, startedAt })

  expect(answer('retry', 99)).toEqual({ kind: 'retry' })
  expect(answer('retry', 101)).toBeUndefined()
  expect(answer('happened', 99)).toBeUndefined()
})

test('--answer is used once', () => {
  const answer = flagAnswers({ answer: 'the left one' }, began)

  expect(answer({ body: { kind: 'text' } })).toEqual({ kind: 'text', text: 'the left one' })
  expect(answer({ body: { kind: 'text' } })).toBeUndefined()
})

test.each([
  [{ kind: 'approval' }, 'Y', { kind: 'approve' }],
  [{ kind: 'approval' }, 'no, too far', { kind: 'deny', reason: 'too far' }],
  [{ kind: 'approval' }, 'yes but only 2 um', undefined],
  [{ kind: 'approval' }, '', undefined],
  [{ kind: 'moved' }, 'r', { kind: 'restore' }],
  [doubt, 'r', { kind: 'retry' }],
  [doubt, 'happened', undefined],
])('to %j, the typed line %j means %j', (body, line, answer) => {
  expect(understand(body, line)).toEqual(answer)
})

test.for([
  ['yes\n', 0],
  ['\u0003', 130],
  ['\u0004', 3],
])('typing %j at the prompt of a real terminal exits with %i', async ([keys, code], context) => {
  needsTerminal(context)
  const terminal = inTerminal(`run scan --input "${SCAN}"`, workbench().env)
  await expect.poll(() => terminal.stdout).toContain('yes / no')

  terminal.child.stdin.write(keys)
  expect(await terminal.ended).toBe(code)
})

test('a prompt is put again if the stage was moved while it waited', async (context) => {
  needsTerminal(context)
  const move = { calls: [{ name: 'scope_set', arguments: { z: 1 } }] }
  const model = await scriptedModel([move, { text: 'Done' }])
  const { env, fiducial } = workbench({ models: [model.config] })
  const terminal = inTerminal('run chat --input "{ message: Go }"', env)
  await expect.poll(() => terminal.stdout).toContain('yes / no')

  await fiducial('call', 'scope.set', '--input', '{ z: 20 }')
  terminal.child.stdin.write('yes\n')
  await expect.poll(() => terminal.stdout).toMatch(/is now 20 um.*question.*20 → 1 um.*yes \/ no/s)
  terminal.child.stdin.write('yes\n')
  expect(await terminal.ended).toBe(0)
})

function needsTerminal(context) {
  const hasScript = spawnSync('script', ['--version']).stdout?.includes('util-linux')
  context.skip(!hasScript, "needs util-linux's `script` for a terminal")
}

function inTerminal(args, env) {
  const command = `exec "${process.execPath}" "${MAIN}" ${args}`
  return startProgram('script', ['-qec', command, '/dev/null'], { env })
}
