import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { workbench } from '../../main/cli/workbench.ts'
import { needsPosix } from '../../support/child-process.ts'
import { bridgedHutch, isAlive } from './hutch.ts'

beforeEach(needsPosix)

const SCAN = { axes: [{ parameter: 'hutch.z', from: 1, to: 2, points: 2 }], measure: 'hutch.z' }

async function killedMidScan(hutch, sections) {
  const bench = workbench({ ...hutch.keys, ...sections })
  hutch.put('hold')
  const program = bench.start(['run', 'scan', '--input', JSON.stringify(SCAN), '--approve', 'all'])
  await expect.poll(hutch.sent).toEqual(['z=1'])

  program.child.kill('SIGKILL')
  await expect.poll(() => hutch.pids().filter(isAlive)).toEqual([])
  return bench
}

test('a bridge makes its own instrument safe, and what it sent is recorded', async (context) => {
  const hutch = bridgedHutch(context, { stop: 'halt' })
  hutch.put('stuck')
  const bench = await killedMidScan(hutch, { safeState: { 'hutch.shutter': 'closed' } })
  expect(hutch.sent()).toEqual(['z=1', 'halt', 'shutter=closed', 'shutter=closed'])

  const left = () =>
    readdirSync(join(bench.folder, 'engines')).filter((f) => /unsafe|report/.test(f))
  await expect.poll(left).toEqual([])
  expect(hutch.pids()).toHaveLength(1)

  const { json } = await bench.fiducial('show', '2', '--json')
  expect(json.calls.map(({ status, reason }) => [status, reason])).toEqual([
    ['failed', expect.stringMatching(/^Stuck. .*its bridge sent it/)],
    ['succeeded', expect.stringMatching(/its bridge sent it/)],
  ])
})

test('with no safe state, it still halts the move that was under way', async (context) => {
  const hutch = bridgedHutch(context, { stop: 'halt' })
  await killedMidScan(hutch)
  expect(hutch.sent()).toEqual(['z=1', 'halt'])
})

test('a read-only lab is sent nothing when its engine is killed', async (context) => {
  const hutch = bridgedHutch(context, { stop: 'halt' })
  const sections = { ...hutch.keys, readOnly: true, safeState: { 'hutch.shutter': 'closed' } }
  const { program } = await workbench(sections).serve()
  await expect.poll(hutch.pids).toHaveLength(1)

  program.child.kill('SIGKILL')
  await expect.poll(() => hutch.pids().filter(isAlive)).toEqual([])
  expect(hutch.sent()).toEqual([])
})
