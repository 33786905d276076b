import { expect, test } from 'vitest'
import { ALLOW_ALL, openFlowLab, promptIn, scanTask } from '../../../support/flows.ts'
import { moves } from '../../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../../support/rig.ts'

const agents = { a: {} }
const says = (name, more = {}) => ({ name, agent: 'a', prompt: name, ...more })
const parallel = (...tasks) => ({ agents, mode: 'parallel', tasks })

/** Two scans of one parameter. */
const RIVALS = {
  mode: 'parallel',
  tasks: [scanTask('low', { points: 3 }), scanTask('high', { from: 11, points: 3 })],
}
const IN_TURN = ['z=1', 'z=2', 'z=3', 'z=11', 'z=12', 'z=13']

/** Leaves out each scan's way back. */
const pointsOf = ({ ledger }) => ledger.filter((entry) => entry !== 'z=0')

/** A lab whose model keeps the agent `slow` waiting until `release`, and has `mover` move z. */
async function labWithSlowAgent(options = {}) {
  const { promise, resolve } = Promise.withResolvers<void>()
  async function replies(request) {
    if (promptIn(request) === 'slow') await promise
    const hasMoved = request.messages.some(({ role }) => role === 'tool')
    return promptIn(request) === 'mover' && !hasMoved ? moves({ z: 5 }) : { text: 'Done' }
  }
  return { ...(await openFlowLab({ replies, ...options })), release: resolve }
}

test('starts a task as soon as its own dependencies are done', async () => {
  const lab = await labWithSlowAgent()
  const run = await lab.start(
    parallel(
      says('join', { dependsOn: ['slow', 'next'] }),
      says('slow'),
      says('quick'),
      says('next', { dependsOn: 'quick' }),
    ),
  )

  await expect.poll(() => lab.tasksThat('completed', run)).toEqual(['quick', 'next'])
  lab.release()
  await lab.settled(run)
  expect(lab.tasksThat('completed', run)).toEqual(['quick', 'next', 'slow', 'join'])
})

test('is waiting only once nothing else can go on, and stays so over a restart', async () => {
  const lab = await labWithSlowAgent()
  const run = await lab.start(
    parallel(says('mover'), says('slow'), says('next', { dependsOn: 'slow' })),
  )

  await lab.question()
  expect(lab.store.runs.get(run.id).status).toBe('running')
  lab.release()
  expect((await lab.settled(run)).status).toBe('waiting')
  expect(lab.tasksThat('completed', run)).toEqual(['slow', 'next'])

  const later = await lab.reopen()
  await later.answer('approve')
  expect((await later.settled(run)).status).toBe('completed')
  expect(lab.rig.ledger).toEqual(['z=5'])
})

test('gives an instrument to one task at a time', async () => {
  const lab = await openFlowLab({ keys: ALLOW_ALL })

  expect((await lab.run(RIVALS)).status).toBe('completed')
  expect(pointsOf(lab.rig)).toEqual(IN_TURN)
})

test('leaves an instrument free when its task is done', async () => {
  const lab = await labWithSlowAgent({ keys: ALLOW_ALL })
  const run = await lab.start(parallel(scanTask('scan'), says('slow')))
  await expect.poll(() => lab.tasksThat('completed', run)).toEqual(['scan'])

  expect((await lab.call('rig.set', { z: 9 })).status).toBe('completed')
  lab.release()
})

test("keeps a task's instrument from other runs while another task waits for its own", async () => {
  const other = makeRig()
  const lab = await openFlowLab({
    drivers: { other: async () => other.driver },
    keys: { ...ALLOW_ALL, instruments: { rig: { driver: 'rig' }, other: { driver: 'other' } } },
  })
  const start = (task) => lab.api.start({ workflow: 'scan', input: task.input })
  const later = { ...scanTask('later', { parameter: 'other.z' }), dependsOn: 'ok' }
  const moving = Promise.withResolvers<void>()
  once(lab.rig, 'write', (name, target) =>
    moving.promise.then(() => (lab.rig.values[name] = target)),
  )

  const run = await lab.start({
    ...RIVALS,
    tasks: [RIVALS.tasks[0], { name: 'ok', gate: 'Go?' }, later],
  })
  await lab.sent('z=1')
  const rival = await start(RIVALS.tasks[1])
  await lab.answer('approve')
  await expect.poll(() => lab.childOf(run, 'later')).toBeDefined()
  moving.resolve()

  await Promise.all([lab.settled(run), lab.settled(rival)])
  expect(pointsOf(lab.rig)).toEqual(IN_TURN)
})

test.each(['paused', 'stopped'])(
  'goes on with the task that was midway when %s',
  async (status) => {
    const lab = await openFlowLab()
    const run = await lab.start({ ...RIVALS, tasks: RIVALS.tasks.toReversed() })
    await lab.settled(run)
    const approve = (task) => {
      const { id } = lab.store.questions
        .open()
        .find((each) => each.run === lab.childOf(run, task).id)
      return lab.api.answer({ question: id, answer: { kind: 'approve' } })
    }
    async function halt(name, target) {
      lab.rig.values[name] = target
      await approve('high')
      await expect.poll(() => lab.childOf(run, 'high').status).toBe('queued')
      if (status === 'paused') await lab.api.pause({})
      else void lab.api.stop()
    }
    once(lab.rig, 'write', halt, 2)

    await approve('low')
    await expect
      .poll(() => lab.store.runs.where('true').map((each) => each.status))
      .toEqual([status, status, status])

    expect((await lab.resume(run)).status).toBe('completed')
    expect([...new Set(pointsOf(lab.rig))]).toEqual(IN_TURN)
  },
)

test('keeps a task behind one whose call is in doubt, also over a restart', async () => {
  const lab = await openFlowLab({ rig: makeRig({ timeoutMs: 50 }), keys: ALLOW_ALL })
  once(lab.rig, 'write', untilAborted, 2)
  const run = await lab.start(RIVALS)

  await lab.question()
  expect((await lab.settled(run)).status).toBe('waiting')
  expect(lab.childOf(run, 'high').status).toBe('queued')

  const later = await lab.reopen()
  expect(later.store.runs.get(run.id).status).toBe('waiting')
  await later.answer('retry')
  expect((await later.settled(run)).status).toBe('completed')
  expect([...new Set(pointsOf(lab.rig))]).toEqual(IN_TURN)
})

test('pauses the other tasks when one fails, and resumes them all', async () => {
  const lab = await openFlowLab({ keys: ALLOW_ALL })
  once(lab.rig, 'write', () => Promise.reject(new Error('Stalled')), 2)

  const run = await lab.run(RIVALS)

  expect(run.error).toMatch(/^low: .*Stalled/)
  expect(lab.childOf(run, 'high').status).toBe('paused')
  expect(lab.rig.ledger).toEqual(['z=1', 'z=2'])
  expect((await lab.resume(run)).status).toBe('completed')
  expect([...new Set(pointsOf(lab.rig))]).toEqual(IN_TURN)
})

test('finishes the tasks that do not wait for a cancelled one', async () => {
  const lab = await labWithSlowAgent()
  const mover = says('mover', { retries: 1 })
  const run = await lab.start(parallel(mover, says('next', { dependsOn: 'mover' }), says('slow')))

  await lab.api.cancel({ run: (await lab.question()).run })
  lab.release()

  expect((await lab.settled(run)).error).toMatch(/^mover: Run \d was cancelled/)
  expect(lab.tasksThat('started', run)).toEqual(['mover', 'slow'])
  expect(lab.tasksThat('completed', run)).toEqual(['slow'])
})

test('cancels every task with the flow', async () => {
  const lab = await labWithSlowAgent()
  const run = await lab.start(parallel(says('mover'), says('slow'), { name: 'ok', gate: 'Go?' }))
  await expect.poll(() => lab.store.questions.open()).toHaveLength(2)

  await lab.api.cancel({ run: run.id })
  lab.release()

  expect(lab.store.runs.where(`status != 'cancelled'`)).toEqual([])
  expect(lab.store.questions.open()).toEqual([])
})
