import { expect, test } from 'vitest'
import { openLab } from '../../support/open-lab.ts'
import { once, untilAborted } from '../../support/rig.ts'

const visit = (z, more = { measure: 'rig.signal' }) => ({
  axes: [{ parameter: 'rig.z', from: z, to: z + 1, points: 2 }],
  ...more,
})

const lineUp = (lab, input) => lab.api.start({ workflow: 'scan', input, queue: true })
const statuses = (lab) => lab.store.runs.where(`workflow = 'scan'`).map(({ status }) => status)

function cardOf(lab, run) {
  const question = lab.store.questions.open().find((each) => each.run === run.id)
  return question.body.lines.join(' ')
}

async function answerFor(lab, run, kind) {
  const { id } = lab.store.questions.open().find((question) => question.run === run.id)
  await lab.api.answer({ question: id, answer: { kind } })
}

/** Scans from 10, 20 and 30 um, approved, in a queue that is held. */
async function heldQueue(lab) {
  const runs = [await lineUp(lab, visit(10))]
  await lab.api.queue.hold()
  runs.push(await lineUp(lab, visit(20)), await lineUp(lab, visit(30)))
  for (const run of runs) await answerFor(lab, run, 'approve')
  return runs
}

test('order and approvals survive a restart, and nothing begins until the queue is started', async () => {
  const before = await openLab()
  const [first, , third] = await heldQueue(before)
  await before.api.queue.move({ run: third.id, before: first.id })
  await before.api.queue.move({ run: first.id })

  const lab = await before.reopen()
  await lab.call('rig.set', { x: 1 })
  await lab.engine.idle()
  expect(statuses(lab)).toEqual(['queued', 'queued', 'queued'])
  expect(() => lab.engine.tasks.resume(first.id)).toThrow('Resume 3 to start the queue')

  await lab.api.resume({ run: third.id })
  await lab.engine.idle()
  expect(lab.rig.ledger).toEqual(['x=1', 'z=30', 'z=31', 'z=20', 'z=21', 'z=10', 'z=11'])
  expect(lab.store.questions.where('true')).toHaveLength(3)
})

test('no run overtakes one that waits for its approval, and a denied one drops out', async () => {
  const lab = await openLab()
  const first = await lineUp(lab, visit(10))
  await answerFor(lab, await lineUp(lab, visit(20)), 'approve')
  await lab.engine.idle()
  expect(lab.rig.ledger).toEqual([])

  await answerFor(lab, first, 'deny')
  await lab.engine.idle()
  expect(statuses(lab)).toEqual(['failed', 'completed'])
  expect(lab.rig.ledger).toEqual(['z=20', 'z=21'])
})

test('the queue waits for a run that was started directly, even while that one asks', async () => {
  const lab = await openLab()
  const direct = await lab.settled(await lab.api.start({ workflow: 'scan', input: visit(1) }))
  await answerFor(lab, await lineUp(lab, visit(10)), 'approve')
  await lab.engine.idle()
  expect(lab.rig.ledger).toEqual([])

  await answerFor(lab, direct, 'approve')
  await expect.poll(() => lab.rig.ledger).toEqual(['z=1', 'z=2', 'z=10', 'z=11'])
})

test.each([
  ['stopped', (lab) => lab.api.stop()],
  ['cancelled', (lab) => lab.api.cancel({ run: 1 })],
  ['paused', (lab, move) => lab.api.pause({}).then(move.resolve)],
  ['failed', (_lab, move) => move.reject(new Error('Stalled'))],
])('a run that is %s holds the rest, which keep their approvals', async (status, end) => {
  const lab = await openLab()
  await heldQueue(lab)
  const move = Promise.withResolvers()
  once(lab.rig, 'write', async (name, target, operation) => {
    await Promise.race([move.promise, untilAborted(operation)])
    lab.rig.values[name] = target
  })

  await lab.api.queue.start()
  await lab.sent('z=10')
  await end(lab, move)
  await lab.engine.idle()
  expect(statuses(lab)).toEqual([status, 'queued', 'queued'])

  await lab.api.queue.start()
  await lab.engine.idle()
  expect(lab.rig.ledger).toEqual(['z=10', 'z=20', 'z=21', 'z=30', 'z=31'])
})

test('after Stop, neither an approval nor a further run sets the queue going', async () => {
  const lab = await openLab()
  const first = await lineUp(lab, visit(10))
  await lab.api.stop()
  await answerFor(lab, first, 'approve')
  await answerFor(lab, await lineUp(lab, visit(20)), 'approve')
  await lab.api.cancel({ run: first.id })

  await lab.engine.idle()
  expect(statuses(lab)).toEqual(['cancelled', 'queued'])
  await expect(lab.api.queue.move({ run: first.id })).rejects.toThrow('is not in the queue')
})

test('the card of a field with no place names both axes at once', async () => {
  const lab = await openLab()
  const run = await lineUp(lab, visit(1, { imager: 'rig' }))

  expect(cardOf(lab, run)).toContain('with rig.x and rig.y wherever they then are, up to 2 times.')
})

test('a queued run images where the run before it left the stage', async () => {
  const lab = await openLab()
  const across = {
    axes: [{ parameter: 'rig.x', from: 5, to: 6, points: 2 }],
    measure: 'rig.signal',
  }
  const first = await lineUp(lab, across)
  const second = await lineUp(lab, visit(1, { imager: 'rig', field: { y: 0 } }))
  expect(cardOf(lab, second)).toContain('rig.x wherever it then is and rig.y at 0 um')
  await answerFor(lab, second, 'approve')
  await answerFor(lab, first, 'approve')

  await lab.engine.idle()
  expect(lab.store.runs.get(2).error).toBeNull()
  expect(lab.rig.ledger).toEqual(['x=5', 'x=6', 'z=1', 'image@6,0', 'z=2', 'image@6,0'])
})

test('what the lab file denies is refused at once, and what it allows needs no answer', async () => {
  const denying = await openLab({ keys: { approval: { scan: 'deny' } } })
  await expect(lineUp(denying, visit(1))).rejects.toThrow('The lab file denies scan')
  expect(statuses(denying)).toEqual([])

  const lab = await openLab({ keys: { approval: { scan: 'allow' } } })
  expect((await lab.settled(await lineUp(lab, visit(1)))).status).toBe('completed')
})

test('a queued run whose card gave a place asks again if the stage has left it', async () => {
  const lab = await openLab()
  const input = { imager: 'rig', parameter: 'rig.z', range: [-2, 2] }
  const run = await lab.api.start({ workflow: 'autofocus', input, queue: true })
  await lab.api.queue.hold()
  await answerFor(lab, run, 'approve')
  await lab.call('rig.set', { x: 40 })

  await lab.api.queue.start()
  await lab.engine.idle()
  expect(cardOf(lab, run)).toContain('Asked again, because rig.x has moved.')
  expect(lab.rig.ledger).toEqual(['x=40'])

  await answerFor(lab, run, 'approve')
  await lab.sent('image@40,0')
})

test('a queued run asks again if its instrument is now another, and is recorded in that lab', async () => {
  const before = await openLab()
  const [first] = await heldQueue(before)

  const lab = await before.reopen({
    keys: { instruments: { rig: { driver: 'other' } } },
    drivers: { other: async () => before.rig.driver },
  })
  await lab.api.queue.start()
  await lab.engine.idle()
  expect(cardOf(lab, first)).toContain('Asked again, because the lab file has changed rig.')
  expect(lab.rig.ledger).toEqual([])
  expect(lab.store.lab(lab.store.runs.get(first.id).lab).instruments.rig.driver).toBe('other')

  await answerFor(lab, first, 'approve')
  expect((await lab.settled(first)).error).toBeNull()
  await lab.sent('z=11')
})

test('cancelling a run that has waited since before a restart holds the queue', async () => {
  const before = await openLab()
  const direct = await before.settled(await before.api.start({ workflow: 'scan', input: visit(1) }))
  await heldQueue(before)

  const lab = await before.reopen()
  await lab.api.queue.start()
  await lab.api.cancel({ run: direct.id })
  await lab.engine.idle()
  expect(lab.engine.tasks.queue.heldBecause).toBe('Run 1 was cancelled.')
  expect(lab.rig.ledger).toEqual([])
})

test('an interlock that trips between two runs holds the queue, since its safe state stays', async () => {
  const interlocks = [{ parameter: 'rig.y', within: [-5, 5] }]
  const lab = await openLab({ keys: { interlocks } })
  await lineUp(lab, visit(10))

  lab.rig.values.y = -10
  await expect.poll(() => lab.engine.tasks.queue.heldBecause).toContain('An interlock tripped')
})
