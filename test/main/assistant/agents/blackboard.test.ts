import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { exportRun } from '../../../../main/export/export-run.ts'
import { wholeRecord } from '../../../../main/store/rows.ts'
import { defineWorkflow, done, next } from '../../../../main/tasks/workflow.ts'
import { openLab, resultsIn } from '../../../support/open-lab.ts'
import { scratchFolder } from '../../../support/scratch.ts'
import { byTask, calls, lastRequest, offeredIn, wrecksOf } from './team.ts'

const read = (key) => calls(['blackboard_read', { key }])
const write = (key, value, version) => calls(['blackboard_write', { key, value, version }])
const toldTo = (lab, task) => resultsIn(lastRequest(lab, task))

/** The least of a flow: each stage is a step, whose agents run side by side. */
const stages = defineWorkflow({
  name: 'stages',
  description: 'Runs agents.',
  version: 1,
  input: z.any(),
  state: z.any(),
  title: () => 'Stages',
  blackboard: ({ keys }) => keys,
  start: ({ keys = {} }) => ({ keys, at: 0 }),

  async step(state, run) {
    const { names, tools } = run.input
    const turn = (name) => run.named(name).child('agent', { name, prompt: name, tools })
    await Promise.all(names[state.at].map(turn))
    return state.at + 1 < names.length ? next({ ...state, at: state.at + 1 }) : done(null)
  },
})

const open = (scripts) => openLab({ replies: byTask(scripts), workflows: [stages] })
const start = async (lab, input) => lab.settled(await lab.api.start({ workflow: 'stages', input }))

async function boardOf(lab, { id }) {
  const { boardWrites } = await wholeRecord(await lab.api.pages({ run: id }))
  return boardWrites.map(({ key, version, value, author }) => [key, version, value, author])
}

test('of two agents that replace one version, the second is refused and told the value', async () => {
  const lab = await open({ a: [write('z', 1, 0)], b: [write('z', 2, 0)], c: [read('z')] })

  const run = await start(lab, { names: [['a', 'b'], ['c']], tools: [] })

  const [[, , value, author], ...others] = await boardOf(lab, run)
  expect(others).toEqual([])
  expect(toldTo(lab, author)).toEqual(['succeeded: {"version":1}'])
  expect(toldTo(lab, author === 'a' ? 'b' : 'a')[0]).toContain(
    `refused: z is at version 1, not 0. ${author} wrote ${value}.`,
  )
  expect(toldTo(lab, 'c')).toEqual([`succeeded: ${JSON.stringify({ version: 1, value, author })}`])
  expect(lab.store.questions.where('true')).toEqual([])
})

test('holds a write to the declared keys, their schemas and the size limit', async () => {
  const attempts = [
    write('focus', { z: 'high' }, 0),
    write('focsu', { z: 1 }, 0),
    write('log', 'x'.repeat(16_000), 0),
    write('log', undefined, 0),
    write('log', null, 3),
    write('focus', { z: 1 }, 0),
  ]
  const lab = await open({ a: attempts })
  const focus = {
    description: 'The best height',
    schema: { properties: { z: { type: 'number' } } },
  }

  const run = await start(lab, { names: [['a']], keys: { focus, log: null } })

  expect(toldTo(lab, 'a')).toEqual(
    [
      /z is wrong/,
      /no key "focsu".*focus/,
      /limit is 16000/,
      /value is missing/,
      /give version 0/,
      /^succeeded/,
    ].map((pattern) => expect.stringMatching(pattern)),
  )
  expect(JSON.stringify(lab.model.requests[0].messages)).toContain('The best height')
  expect(await boardOf(lab, run)).toEqual([['focus', 1, { z: 1 }, 'a']])
})

test('takes a hundred keys', async () => {
  const writes = Array.from({ length: 101 }, (_, key) => write(`k${key}`, 0, 0).calls[0])
  const lab = await open({ a: [{ calls: writes }] })

  const run = await start(lab, { names: [['a']] })

  expect(await boardOf(lab, run)).toHaveLength(100)
  expect(toldTo(lab, 'a').at(-1)).toMatch(/^refused: The blackboard is full/)
})

test('is neither offered nor served outside a flow', async () => {
  const lab = await open({ Go: [calls(['blackboard.read', { key: 'z' }])] })

  await lab.settled(await lab.chat())

  expect(offeredIn(lastRequest(lab, 'Go')).join()).not.toContain('blackboard')
  expect(toldTo(lab, 'Go')[0]).toMatch(/^refused: Only a flow has a blackboard/)
})

test("an agent that may only read can't write through a subagent", async () => {
  const lab = await open({
    a: [calls(['delegate', { name: 'b', task: 'b', tools: [] }])],
    b: [read('z'), calls(['blackboard.write', { key: 'z', value: 1, version: 0 }])],
  })

  await start(lab, { names: [['a']], tools: ['blackboard.read', 'delegate'] })

  expect(toldTo(lab, 'b')).toEqual([
    'succeeded: {"version":0,"value":null}',
    'refused: This agent was not given blackboard.write. Nothing was sent.',
  ])
})

test('a branch sees the board as it was, and leaves the original alone', async () => {
  const values = ['original', 'branch of the flow', 'branch of the turn']
  const lab = await open({ a: [write('z', 'first', 0)], b: [() => write('z', values.shift(), 1)] })
  const run = await start(lab, { names: [['a'], ['b']] })
  const turn = lab.store.runs.first('parent = ? ORDER BY id DESC', run.id)

  async function branch({ id }, step) {
    const checkpoint = lab.store.checkpoints.first('run = ? AND step = ?', id, step).id
    return lab.settled(lab.engine.tasks.branch(checkpoint))
  }
  const runs = [run, await branch(run, 1), await branch(turn, 0)]

  const boards = await Promise.all(runs.map((each) => boardOf(lab, each)))
  expect(boards.map((board) => board.map(([, , value]) => value))).toEqual([
    ['first', 'original'],
    ['first', 'branch of the flow'],
    ['first', 'branch of the turn'],
  ])
})

test('a crash after any commit leaves a write made once, and reported as made', async () => {
  const lab = await open({ a: [write('z', 1, 0)] })
  const wrecks = wrecksOf(lab)
  const run = await start(lab, { names: [['a']] })

  expect(wrecks.length).toBeGreaterThan(5)
  for (const wreck of wrecks.slice(0, -1)) {
    const after = await openLab({ ...wreck, model: lab.model, workflows: [stages] })

    expect((await after.resume(run)).status).toBe('completed')
    expect(await boardOf(after, run)).toEqual([['z', 1, 1, 'a']])
    expect(after.store.calls.where('true')).toMatchObject([{ status: 'succeeded' }])
  }
}, 60_000)

test('the export holds every version, as text', async () => {
  const lab = await open({ a: [write('z', '<b>', 0), write('z', 2, 1)] })
  const run = await start(lab, { names: [['a']] })
  const folder = scratchFolder()

  await exportRun(lab.database, run.id, folder)

  const lines = readFileSync(join(folder, 'record.jsonl'), 'utf8').trim().split('\n')
  expect(
    lines.map((line) => JSON.parse(line)).filter(({ type }) => type === 'blackboard'),
  ).toMatchObject([
    { key: 'z', version: 1, value: '<b>', author: 'a' },
    { key: 'z', version: 2, value: 2, author: 'a' },
  ])
  const report = readFileSync(join(folder, 'report.html'), 'utf8')
  expect(report).toContain('z, version 2')
  expect(report).toContain('&#60;b&#62;')
  expect(report).toContain('<td>Run 1</td><td class="text">a</td>')
})
