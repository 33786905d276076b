import { appendFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { needsPosix } from '../../support/child-process.ts'
import { SCAN, workbench } from './workbench.ts'

const RUN_SCAN = ['run', 'scan', '--input', SCAN, '--json']

/** A bench whose scan has hung in its second move. */
async function midScan(...args) {
  const bench = workbench({ scope: { faults: [{ kind: 'hung-move', from: 2, count: 1 }] } })
  const scan = bench.start([...RUN_SCAN, '--approve', 'all', ...args])
  await expect.poll(() => scan.stderr).toMatch(/succeeded/)

  const calls = async () => (await bench.fiducial('show', '1', '--json', ...args)).json.calls
  await expect
    .poll(async () => (await calls()).at(-1))
    .toMatchObject({
      tool: 'scope.set',
      status: 'started',
    })
  return { ...bench, scan, calls }
}

test('commands started together all work, on one engine at a time', async () => {
  const { fiducial } = workbench()
  const results = await Promise.all(
    [1, 2, 3, 4].map((z) => fiducial('call', 'scope.set', '--input', `{ z: ${z} }`, '--json')),
  )

  expect(results.map(({ code }) => code)).toEqual([0, 0, 0, 0])
  expect(results.map(({ json }) => json.run).sort()).toEqual([1, 2, 3, 4])
})

test.for(['SIGINT', 'SIGTERM'])('%s is Stop', async (signal, context) => {
  needsPosix(context)
  const { scan, finish, calls } = await midScan()

  scan.child.kill(signal)
  expect(await finish(scan)).toMatchObject({ code: 130, json: { status: 'stopped' } })
  expect((await calls()).at(-1).status).toBe('stopped')
})

test.for([[], ['--db', 'x.db'], ['--lab', 'lab.yaml']])(
  'stop, given choice %$ of flags, reaches a run in another terminal though the lab file is broken',
  async (args) => {
    const { scan, finish, fiducial, lab } = await midScan('--db', 'x.db')
    writeFileSync(lab, 'limits: [')

    expect(await fiducial('stop', ...args, '--json')).toMatchObject({
      code: 0,
      json: { stopped: true, problems: [] },
    })
    expect(await finish(scan)).toMatchObject({ code: 130, json: { status: 'stopped' } })
  },
)

test('after kill -9, --approve all settles no doubt, and --in-doubt retry goes on', async () => {
  const { scan, fiducial, calls } = await midScan()
  scan.child.kill('SIGKILL')
  await scan.ended

  expect((await fiducial('stop', '--json')).json.stopped).toBe(false)
  expect((await fiducial('runs', '--json')).json).toMatchObject([{ status: 'interrupted' }])

  const asked = await fiducial('resume', '--approve', 'all', '--json')
  expect(asked).toMatchObject({ code: 3, json: { questions: [{ body: { kind: 'in-doubt' } }] } })

  expect(await fiducial('resume', '--in-doubt', 'retry', '--json')).toMatchObject({
    code: 0,
    json: { run: 1, result: { points: 3 } },
  })
  const firstMoves = (await calls()).filter(
    ({ tool, sent }) => tool === 'scope.set' && sent.z === 0,
  )
  expect(firstMoves).toHaveLength(1)
})

test('--in-doubt retry is spent on the old call, and does not loop', async () => {
  const scope = { timeoutMs: 100, faults: [{ kind: 'hung-acquisition' }] }
  const { fiducial } = workbench({ scope })

  expect(await fiducial('call', 'scope.acquire_image', '--json')).toMatchObject({
    code: 3,
    json: { status: 'waiting', outcome: 'in-doubt' },
  })
  expect((await fiducial('resume', '--in-doubt', 'retry')).code).toBe(3)
  expect((await fiducial('show', '1', '--json')).json.calls).toHaveLength(2)
})

test('waits while a console could answer, and no longer', async () => {
  const { serve, start, finish } = workbench()
  const { api } = await serve()
  const window = new AbortController()
  await (await api.events({ after: 0, console: true }, { signal: window.signal })).next()

  const answered = start(RUN_SCAN)
  await expect.poll(() => answered.stderr).toContain('at the console')
  const [{ id }] = (await api.overview()).questions
  await api.answer({ question: id, answer: { kind: 'approve' } })
  expect((await finish(answered)).code).toBe(0)

  const abandoned = start(RUN_SCAN)
  await expect.poll(() => abandoned.stderr).toContain('at the console')
  window.abort()
  expect((await finish(abandoned)).code).toBe(3)
})

test.for([
  ['SIGKILL', 1, 'interrupted'],
  ['SIGINT', 130, 'stopped'],
])('when its engine gets %s, a command exits with %i', async ([signal, code, status], context) => {
  needsPosix(context)
  const { serve, start, finish } = workbench({ scope: { faults: [{ kind: 'hung-move' }] } })
  const { api, program } = await serve()
  const move = start(['call', 'scope.set', '--input', '{ z: 9 }', '--json'])
  await expect.poll(async () => (await api.overview()).calls).toHaveLength(1)

  program.child.kill(signal)
  expect(await finish(move)).toMatchObject({ code, json: { run: 1, status } })
})

test('nothing acts through an engine whose lab file has since been edited', async () => {
  const { serve, fiducial, lab } = workbench()
  const { address } = await serve()
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/)
  expect((await fiducial('check')).code).toBe(0)
  expect(await fiducial('serve')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(address),
  })

  appendFileSync(lab, '\n# tighter limits')
  expect(await fiducial('call', 'scope.set', '--input', '{ z: 1 }')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has changed'),
  })
  expect(await fiducial('runs', '--json')).toMatchObject({ code: 0, json: [] })
})
