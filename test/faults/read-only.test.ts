import { dirname } from 'node:path'
import { expect, test } from 'vitest'
import { needsSandbox } from '../main/assistant/workspace/support.ts'
import { workbench } from '../main/cli/workbench.ts'
import { openLab } from '../support/open-lab.ts'
import { scratchFolder } from '../support/scratch.ts'
import { digestsIn, expectRefusal, startWithMounts } from './support.ts'

const MOVE = ['call', 'scope.set', '--input', '{ z: 2 }']

/** Runs a command on a closed database, with the path that `choose` picks write-protected. */
async function withReadOnly(context, choose, args) {
  needsSandbox(context)
  const bench = workbench()
  const { database, engine, call } = await openLab()
  await call('rig.acquire_image', {})
  await engine.close()
  const before = digestsIn(dirname(database))

  const path = choose({ database, home: bench.folder })
  const program = startWithMounts(bench, ['--ro-bind', path, path], [...args, '--db', database])
  const ended = await bench.finish(program)

  // The simulator would have saved any move in a file beside the database.
  const after = digestsIn(dirname(database))
  expect(after).toMatchObject(before)
  expect(Object.keys(after).filter((name) => name.endsWith('.json'))).toEqual([])
  return { ended, path }
}

test.for([
  ["the database's folder", ({ database }) => dirname(database), 'Make that folder writable'],
  ['the database', ({ database }) => database, 'See that you may write to it'],
  ['the folder of frames', ({ database }) => `${database}.frames`, 'See that you may write to it'],
  ['the data folder', ({ home }) => home, 'FIDUCIAL_HOME names another'],
])('if %s is read-only, it is named and nothing moves', async ([, choose, advice], context) => {
  const { ended, path } = await withReadOnly(context, choose, MOVE)
  expect(ended.code).toBeGreaterThan(0)
  expectRefusal(ended, ended.code, path, advice)
})

test('an export from a read-only folder says to copy it', async (context) => {
  const args = ['export', '1', '--out', scratchFolder()]
  const { ended, path } = await withReadOnly(context, ({ database }) => dirname(database), args)
  expectRefusal(ended, 2, path, 'copy the folder')
})
