import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { defineWorkflow, done } from '../../../main/tasks/workflow.ts'
import { moves, openLab, resultsIn, sweep } from '../../support/open-lab.ts'
import { once, untilAborted } from '../../support/rig.ts'

const DONE = { text: 'Done' }
const FOCUS = { imager: 'rig', parameter: 'rig.z', range: [-2, 2] }

/** A lab whose `rig` is a simulator, and a function that reloads it with a real one. */
async function rehearsal(options = {}) {
  const before = await openLab(options)
  const { driver } = before.rig
  const connect = async (...args) => ({ ...(await driver.connect(...args)), simulated: true })
  const as = (name, more = {}) => ({
    keys: { instruments: { rig: { driver: name } }, ...more },
    drivers: { simulator: async () => ({ ...driver, connect }) },
  })

  const lab = await before.reopen(as('simulator'))
  return { lab, goReal: () => lab.reopen(as('rig')), as }
}

const cardIn = async (lab) => (await lab.question()).body.lines.join(' ')

test('a call whose card waited while its instrument was redefined is asked for again', async () => {
  const { lab: simulated, goReal } = await rehearsal({
    replies: [moves({ z: 5 }), moves({ z: 5 }), DONE],
  })
  const run = await simulated.settled(await simulated.chat())
  const lab = await goReal()
  await lab.answer('approve')
  await lab.settled(run)

  expect(lab.rig.ledger).toEqual([])
  expect(lab.outcomes(run)).toEqual(['skipped', 'awaiting-approval'])
  expect(resultsIn(lab.model.requests[1])[0]).toContain('The lab file has changed rig')

  await lab.answer('approve')
  await lab.sent('z=5')
})

test('a card outlasts a change to the rest of the lab file', async () => {
  const { lab: before, as } = await rehearsal({ replies: [moves({ z: 5 }), DONE] })
  await before.settled(await before.chat())
  const lab = await before.reopen(as('simulator', { limits: { 'rig.z': [0, 9] } }))

  await lab.answer('approve')
  await lab.sent('z=5')
})

test("a conversation's grant ends when its instrument is redefined", async () => {
  const { lab: simulated, goReal } = await rehearsal({
    replies: [moves({ z: 1 }), DONE, moves({ z: 2 }), DONE],
  })
  const run = await simulated.chat()
  const grant = [{ tool: 'rig.*', ranges: { 'rig.z': [0, 9] } }]
  await simulated.answer({ kind: 'approve', grant })
  await simulated.settled(run)

  const lab = await goReal()
  await lab.api.send({ run: run.id, text: 'Once more' })
  expect((await lab.settled(run)).status).toBe('waiting')
  expect(lab.rig.ledger).toEqual(['z=1'])
})

test('a run whose card waited while its simulator became real asks again, as a real run', async () => {
  const { lab: simulated, goReal } = await rehearsal()
  const run = await simulated.api.start({ workflow: 'scan', input: sweep(2) })
  expect((await simulated.settled(run)).simulated).toBe(true)

  const lab = await goReal()
  await lab.answer('approve')
  expect(await lab.settled(run)).toMatchObject({ status: 'waiting', simulated: false })
  expect(await cardIn(lab)).toContain('Asked again, because the lab file has changed rig.')
  expect(lab.rig.ledger).toEqual([])
})

test('so does one that was approved, and still waiting for its instrument', async () => {
  const { lab: simulated, goReal } = await rehearsal()
  once(simulated.rig, 'write', untilAborted)
  await simulated.approved('scan', sweep(2))
  await simulated.sent('z=1')
  const run = await simulated.approved('scan', sweep(3))
  await expect.poll(() => simulated.store.runs.get(run.id).status).toBe('queued')

  const lab = await goReal()
  expect((await lab.resume(run)).status).toBe('waiting')
  expect(lab.rig.ledger).toEqual(['z=1'])
})

test.each(['autofocus', 'track'])(
  '%s asks again if the stage was jogged while its card waited',
  async (workflow) => {
    const lab = await openLab()
    const { result } = await lab.call('rig.acquire_image', { width: 16, height: 16, step: 0.25 })
    const field = { width: 16, height: 16, step: 0.25 }
    const input = workflow === 'track' ? { imager: 'rig', reference: result.frame, field } : FOCUS
    const run = await lab.settled(await lab.api.start({ workflow, input }))
    await lab.call('rig.set', { x: 40 })
    await lab.answer('approve')

    expect(await lab.settled(run)).toMatchObject({ status: 'waiting', error: null })
    expect(await cardIn(lab)).toContain('Asked again, because rig.x has moved.')
    expect(lab.rig.ledger).toEqual(['image@0,0', 'x=40'])

    await lab.answer('approve')
    await lab.sent('image@40,0')
  },
)

test('a run asks again if the run that it waited behind has moved the stage', async () => {
  const lab = await openLab()
  const exposure = Promise.withResolvers()
  once(lab.rig, 'expose', () => exposure.promise)
  const axes = [{ parameter: 'rig.x', from: 0, to: 40, points: 2 }]
  await lab.approved('scan', { axes, imager: 'rig' })
  await lab.sent('image@0,0')

  const run = await lab.approved('autofocus', FOCUS)
  await expect.poll(() => lab.store.runs.get(run.id).status).toBe('queued')
  exposure.resolve()

  expect(await lab.settled(run)).toMatchObject({ status: 'waiting', error: null })
  expect(await cardIn(lab)).toContain('Asked again, because rig.x has moved.')
})

test('a grant on one parameter does not cover setting another to where it already is', async () => {
  const lab = await openLab({ replies: [moves({ z: 1 }, { x: 0 }), DONE] })
  const run = await lab.chat()
  await lab.answer({ kind: 'approve', grant: [{ tool: 'rig.set', ranges: { 'rig.z': [0, 9] } }] })

  expect((await lab.settled(run)).status).toBe('waiting')
  expect(lab.rig.ledger).toEqual(['z=1'])
})

describe('a card that waits while the stage is moved', () => {
  const approve = (lab, { id }, seen) =>
    lab.api.answer({ question: id, answer: { kind: 'approve' }, seen })

  async function approveWhilePaused(lab, { id }) {
    await lab.api.pause({})
    await expect.poll(() => lab.store.runs.get(id).status).toBe('paused')
    await lab.answer('approve')
  }

  test('follows it, and its call is recorded as it was last shown', async () => {
    const lab = await openLab({ replies: [moves({ z: { by: 2 } }), DONE] })
    const run = await lab.settled(await lab.chat())
    await lab.call('rig.set', { z: 30 })
    await expect.poll(async () => (await lab.question()).text).toBe('Set rig.z 30 → 2 um')

    await lab.answer('deny')
    await lab.settled(run)
    expect(lab.calls(run)).toMatchObject([{ status: 'denied', moves: [{ from: 30, to: 2 }] }])
  })

  test('refuses a yes to what it showed before a knob was turned', async () => {
    const image = { calls: [{ name: 'rig_acquire_image', arguments: {} }] }
    const lab = await openLab({ replies: [image, DONE] })
    const run = await lab.settled(await lab.chat())
    const question = await lab.question()
    lab.rig.values.x = 40

    await expect(approve(lab, question, { 'rig.x': 0, 'rig.y': 0 })).rejects.toThrow(
      'rig.x is now 40 um, and not 0 um as its card showed',
    )
    expect(lab.rig.ledger).toEqual([])
    expect(lab.calls(run)[0].moves[0]).toMatchObject({ from: 40, to: 0 })

    await approve(lab, question, { 'rig.x': 40, 'rig.y': 0 })
    await lab.sent('image@0,0')
  })

  test('does not stretch a yes over a move that grew before the run was resumed', async () => {
    const lab = await openLab({ replies: [moves({ z: 1 }), DONE] })
    const run = await lab.settled(await lab.chat())
    await approveWhilePaused(lab, run)
    await lab.call('rig.set', { z: 40 })
    await lab.resume(run)

    expect(lab.rig.ledger).toEqual(['z=40'])
    expect(resultsIn(lab.model.requests[1])[0]).toMatch(/^skipped: rig.z is now 40 um, and not 0/)
  })

  test("asks again about a workflow's call in that case", async () => {
    const nudge = defineWorkflow({
      name: 'nudge',
      description: 'Makes one move, and asks for it.',
      policy: { ledBy: 'workflow', approval: 'each-call', lease: 'call' },
      version: 1,
      input: z.strictObject({}),
      state: z.null(),
      title: () => 'Nudge',
      start: () => null,
      step: async (_state, run) => done(await run.set('rig.z', 1)),
    })
    const lab = await openLab({ workflows: [nudge] })
    const run = await lab.settled(await lab.api.start({ workflow: 'nudge' }))
    await approveWhilePaused(lab, run)
    await lab.call('rig.set', { z: 40 })
    await lab.resume(run)

    expect((await lab.question()).text).toBe('Set rig.z 40 → 1 um')
    expect(lab.rig.ledger).toEqual(['z=40'])
  })

  test('takes a yes if the move has only become shorter', async () => {
    const lab = await openLab({ replies: [moves({ z: 20 }), DONE] })
    await lab.settled(await lab.chat())
    lab.rig.values.z = 12

    await approve(lab, await lab.question(), { 'rig.z': 0 })
    await lab.sent('z=20')
  })

  test('tells what has changed from outside as it is now, and asks only once', async () => {
    const lab = await openLab()
    once(lab.rig, 'write', untilAborted)
    const run = await lab.approved('scan', sweep(2))
    await lab.sent('z=1')
    await lab.api.stop()
    await lab.call('rig.set', { x: 5 })
    await lab.resume(run)
    const text = async () => (await lab.question()).text

    await lab.call('rig.set', { x: 0 })
    await expect.poll(text).toContain('is back as the run left it')
    await lab.call('rig.set', { x: 9 })
    await expect.poll(text).toContain('rig.x was 0 um and is now 9 um')

    await lab.answer('keep')
    expect((await lab.settled(run)).status).toBe('completed')
  })

  test('warns of a closed shutter only while it is closed', async () => {
    const lab = await openLab({ keys: { safeState: { 'rig.shutter': 'closed' } } })
    await lab.api.stop()
    await lab.api.start({ workflow: 'scan', input: sweep(2) })
    expect(await cardIn(lab)).toContain('rig.shutter is closed')

    await lab.call('rig.set', { shutter: 'open' })
    await expect.poll(() => cardIn(lab)).not.toContain('rig.shutter')
  })
})
