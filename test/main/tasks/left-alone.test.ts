import { expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'
import { ContactLost } from '../../../common/errors.ts'
import { callsLike } from '../../../main/tasks/grant-terms.ts'
import { defineWorkflow, done } from '../../../main/tasks/workflow.ts'
import { beamline } from '../../support/beamline.ts'
import { moves, openLab, sweep } from '../../support/open-lab.ts'
import { once, untilAborted } from '../../support/rig.ts'

const SAFE = { safeState: { 'rig.shutter': 'closed' } }
const ALLOW = { approval: { '*': 'allow' } }
const IMAGES = sweep(2, { imager: 'rig' })

const fail = () => Promise.reject(new Error('Jammed.'))
const loseContact = () => Promise.reject(new ContactLost('The line dropped.'))
const MINUTE_MS = 60_000

const openUp = defineWorkflow({
  name: 'open-up',
  description: 'Opens the shutter, and leaves it so',
  version: 1,
  input: z.object({}),
  state: z.null(),
  title: () => 'Open up',
  grant: async (_input, lab, folder) => [
    await callsLike(lab, { tool: 'rig.set', input: { shutter: 'open' }, folder }),
  ],
  start: () => null,
  step: (_state, run) => run.set('rig.shutter', 'open').then(() => done(null)),
})

/** Follows the engine as a console does. Returns the function that closes the window. */
async function openConsole({ api }) {
  const window = new AbortController()
  const events = await api.events({ after: 0, console: true }, { signal: window.signal })
  void Array.fromAsync(events).catch(() => {})
  onTestFinished(() => window.abort())
  return () => window.abort()
}

async function reasonOf(lab) {
  await lab.sent('shutter=closed')
  const call = () => lab.store.calls.first(`sent ->> 'shutter' = 'closed'`)
  await expect.poll(call).toBeDefined()
  return call().reason
}

test('a run that has acted and fails leaves the lab safe', async () => {
  const lab = await openLab({ keys: SAFE })
  once(lab.rig, 'expose', fail)
  await lab.approved('scan', IMAGES)
  expect(await reasonOf(lab)).toBe('The safe state: Run 1 failed.')
})

test('a run that is denied, a call that fails and a run that completes send nothing', async () => {
  const lab = await openLab({ keys: SAFE })
  const denied = await lab.api.start({ workflow: 'scan', input: IMAGES })
  await lab.answer('deny')
  await lab.settled(denied)

  once(lab.rig, 'expose', fail)
  await lab.call('rig.dose', { amount: 1 })
  await lab.settled(await lab.approved('scan', sweep(1)))
  await lab.engine.close()
  expect(lab.rig.ledger).toEqual(['dose 1', 'z=1'])
})

test("a model's scan that fails is the model's to deal with", async () => {
  const replies = [{ calls: [{ name: 'scan', arguments: IMAGES }] }, { text: 'It jammed' }]
  const lab = await openLab({ keys: { ...SAFE, ...ALLOW }, replies })
  once(lab.rig, 'expose', fail)

  expect((await lab.settled(await lab.chat())).status).toBe('completed')
  expect(lab.rig.values.shutter).toBe('open')
})

test('a feedback loop that runs out of rounds leaves the lab safe', async () => {
  const lab = await openLab({ keys: { ...SAFE, ...ALLOW }, replies: [moves({ z: 1 })] })
  await lab.api.start({ workflow: 'feedback-loop', input: { goal: 'Go', maxRounds: 1 } })
  expect(await reasonOf(lab)).toContain('ran out of rounds')
})

test('a feedback loop that ends with its exposures spent leaves the lab safe', async () => {
  const image = { calls: [{ name: 'rig_acquire_image', arguments: {} }] }
  const finish = { calls: [{ name: 'finish', arguments: { summary: 'No budget left' } }] }
  const keys = { ...SAFE, ...ALLOW, budget: { acquisitions: 1 } }
  const lab = await openLab({ keys, replies: [image, image, finish] })

  await lab.api.start({ workflow: 'feedback-loop', input: { goal: 'Go' } })
  expect(await reasonOf(lab)).toContain('ran out of its budget')
})

test('a run that waits is left alone while a console is open, and not once that closes', async () => {
  const lab = await openLab({ keys: SAFE })
  const closeConsole = await openConsole(lab)
  once(lab.rig, 'expose', loseContact)
  const run = await lab.settled(await lab.approved('scan', IMAGES))
  await lab.pass(MINUTE_MS)
  expect(lab.rig.values.shutter).toBe('open')

  closeConsole()
  expect(await reasonOf(lab)).toContain('waiting for the operator with nobody connected')
  expect(lab.store.runs.get(run.id).status).toBe('waiting')
})

test('an open console is no proof that anyone is there', async () => {
  const lab = await openLab({ keys: { ...SAFE, safeAfter: '10min' } })
  await openConsole(lab)
  once(lab.rig, 'expose', loseContact)
  await lab.settled(await lab.approved('scan', IMAGES))
  await lab.pass(9 * MINUTE_MS)
  expect(lab.rig.values.shutter).toBe('open')

  await lab.pass(2 * MINUTE_MS)
  expect(await reasonOf(lab)).toContain('waiting for the operator for 10 min')
})

test('a run that waits for its first approval is no reason to close a shutter', async () => {
  const lab = await openLab({ keys: { ...SAFE, safeAfter: '100ms' } })
  await lab.api.start({ workflow: 'scan', input: IMAGES })
  await lab.pass(60 * MINUTE_MS)
  await lab.engine.close()
  expect(lab.rig.ledger).toEqual([])
})

test('an engine that closes on a waiting run makes the lab safe, and leaves it waiting', async () => {
  const first = await openLab({ keys: SAFE })
  await openConsole(first)
  once(first.rig, 'expose', loseContact)
  const run = await first.settled(await first.approved('scan', IMAGES))
  const lab = await first.reopen()

  expect(await reasonOf(lab)).toContain('closed while run 1 was waiting')
  expect(lab.store.runs.get(run.id).status).toBe('waiting')
})

test('a shutter that was opened and left is closed, but not while anything runs', async () => {
  const lab = await openLab({ keys: { ...SAFE, safeAfter: '500ms' } })
  const exposure = Promise.withResolvers()
  once(lab.rig, 'expose', () => exposure.promise)
  await lab.call('rig.set', { shutter: 'open' })
  await lab.approved('scan', IMAGES)
  await lab.sent('image@0,0')
  await lab.pass(2000)
  expect(lab.rig.values.shutter).toBe('open')

  exposure.resolve()
  expect(await reasonOf(lab)).toContain('rig.shutter had been left for 500 ms')
})

test('a monitor that was there first keeps no shutter open, and marks its readings', async () => {
  const lab = await openLab({ keys: { ...SAFE, safeAfter: '300ms' } })
  await lab.api.start({ workflow: 'monitor', input: { measure: 'rig.signal', interval: '100ms' } })
  await lab.call('rig.set', { shutter: 'open' })
  await lab.sent('shutter=closed')

  const lastMark = () => lab.store.measurements.first('true ORDER BY id DESC')?.mark
  await expect.poll(lastMark).toBe('Taken in the safe state, with rig.shutter closed.')
  await lab.call('rig.set', { shutter: 'open' })
  await expect.poll(lastMark).toBeNull()
})

test("a closing engine shuts a workflow's shutter, and leaves the operator's", async () => {
  const first = await openLab({ keys: SAFE, workflows: [openUp] })
  await first.call('rig.set', { shutter: 'open' })
  const lab = await first.reopen()
  expect(lab.rig.values.shutter).toBe('open')

  await lab.settled(await lab.approved('open-up', {}))
  expect(await lab.engine.close()).toEqual([])
  expect(lab.rig.values.shutter).toBe('closed')
})

test("one run's failure spoils another's point, holds it, and holds the queue", async () => {
  const lab = await beamline({ keys: { interlocks: [], ...ALLOW } })
  const read = Promise.withResolvers()
  const { read: usual } = lab.rig.on
  lab.rig.on.read = (name) => {
    const isMeasuring = lab.outcomes({ id: 1 }).includes('succeeded')
    return isMeasuring ? read.promise.then(() => usual(name)) : usual(name)
  }
  const scan = await lab.api.start({ workflow: 'scan', input: sweep(1) })
  await lab.sent('z=1')

  once(lab.ring, 'expose', fail)
  const axes = [{ parameter: 'ring.x', from: 1, to: 2, points: 2 }]
  await lab.api.start({ workflow: 'scan', input: { axes, imager: 'ring' } })
  await lab.shutterIs('closed')
  read.resolve()

  expect(await lab.question()).toMatchObject({ run: scan.id, body: { kind: 'moved' } })
  expect(lab.calls(scan).at(-1)).toMatchObject({ spoiled: true, tool: 'rig.read' })
  expect(lab.engine.tasks.queue.isGoing).toBe(false)
})

test('an engine that closes with its safe state unconfirmed says so', async () => {
  const lab = await openLab({ keys: SAFE })
  once(lab.rig, 'expose', (operation) => {
    lab.rig.on.write = fail
    return untilAborted(operation)
  })
  await lab.approved('scan', IMAGES)
  await lab.sent('image@0,0')

  expect(await lab.engine.close()).toEqual([
    'The safe state of rig.shutter was not reached: Jammed.',
  ])
})
