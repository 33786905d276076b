import { copyFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { ContactLost } from '../../../../common/errors.ts'
import { openLab, sweep } from '../../../support/open-lab.ts'
import { once, untilAborted } from '../../../support/rig.ts'
import { ALLOW_ALL, servedLab } from './agent-lab.ts'

const REQUESTS = [
  ['rig_set', { z: 3 }],
  ['scan', sweep(3)],
]

const statusOf = (lab, id = 1) => lab.store.runs.get(id).status

/** Tries every way in which an operator could take up what was asked for. */
async function expectNothingLeft(lab) {
  await expect.poll(() => lab.store.questions.open()).toEqual([])

  for (const { id } of lab.store.questions.where('true')) {
    await expect(lab.api.answer({ question: id, answer: { kind: 'approve' } })).rejects.toThrow()
  }
  for (const { id } of lab.store.runs.where('true')) await lab.resume({ id }).catch(() => {})
  const [{ id: checkpoint }] = lab.store.checkpoints.where('run = 1 ORDER BY id DESC')
  await expect(lab.api.resume({ from: checkpoint })).rejects.toThrow()

  await lab.engine.idle()
  expect(lab.store.questions.open()).toEqual([])
  expect(lab.rig.ledger).toEqual([])
}

test.for(REQUESTS)('with no console, %s comes back saying how to allow it', async (request) => {
  const lab = await servedLab()
  const { outcome, reason } = await (await lab.connect()).call(...request)

  expect(outcome).toBe('refused')
  expect(reason).toMatch(/nobody can be asked.*approval: \{ (rig\.set|scan): allow \}/)
  await expectNothingLeft(lab)
})

test('a waiting call comes back once the last console has gone', async () => {
  const lab = await servedLab()
  const closeConsole = lab.openConsole()
  const seen = []
  const { call } = await lab.connect()

  const waiting = call('rig_set', { z: 3 }, { onprogress: (each) => seen.push(each) })
  await expect.poll(() => seen.length).toBeGreaterThan(0)
  closeConsole()

  expect((await waiting).reason).toMatch(/nobody can be asked/)
  await expectNothingLeft(lab)
})

test.for(REQUESTS)('%s is withdrawn when its agent cancels, also while paused', async (request) => {
  for (const isPaused of [false, true]) {
    const lab = await servedLab()
    const cancel = new AbortController()
    lab.openConsole()

    const waiting = (await lab.connect()).call(...request, { signal: cancel.signal })
    await lab.question()
    if (isPaused) await lab.api.pause({})
    await expect.poll(() => statusOf(lab)).toBe(isPaused ? 'paused' : 'waiting')
    cancel.abort()

    await expect(waiting).rejects.toThrow()
    await expectNothingLeft(lab)
  }
})

test.for(REQUESTS)('%s does not outlive an engine that closes or dies', async (request) => {
  const lab = await servedLab()
  lab.openConsole()
  const waiting = (await lab.connect()).call(...request)
  await lab.question()

  const crashed = `${lab.database}.crashed`
  for (const suffix of ['', '-wal']) copyFileSync(lab.database + suffix, crashed + suffix)
  const afterCrash = await openLab({ database: crashed })
  expect(afterCrash.store.questions.where('true')).toHaveLength(1)
  await expectNothingLeft(afterCrash)

  await expectNothingLeft(await lab.reopen())
  expect((await waiting).outcome).toBe('skipped')
})

test('cancelling a running call stops its instrument, and the agent can go on', async () => {
  const lab = await servedLab({ keys: ALLOW_ALL })
  const { call } = await lab.connect()
  const cancel = new AbortController()
  once(lab.rig, 'expose', untilAborted)

  const dosing = call('rig_dose', { amount: 1 }, { signal: cancel.signal })
  await lab.sent('dose 1')
  cancel.abort()
  await expect(dosing).rejects.toThrow()

  expect((await call('rig_set', { z: 1 })).outcome).toBe('succeeded')
  expect(lab.calls({ id: 1 })[0]).toMatchObject({
    status: 'stopped',
    reason: 'The agent cancelled it.',
  })
  expect(lab.rig.stops).toBe(1)
})

test('an agent that vanishes in mid-action leaves the lab in its safe state', async () => {
  const lab = await servedLab({ keys: { ...ALLOW_ALL, safeState: { 'rig.shutter': 'closed' } } })
  const { call, client } = await lab.connect()
  once(lab.rig, 'expose', untilAborted)

  const dosing = call('rig_dose', { amount: 1 }).catch(() => {})
  await lab.sent('dose 1')
  await client.close()
  await dosing

  await lab.sent('shutter=closed')
  expect(lab.calls({ id: 1 })).toMatchObject([
    { status: 'stopped', reason: 'The agent went away.' },
  ])
})

test("the operator's Stop holds every agent until Resume, which repeats nothing", async () => {
  const lab = await servedLab({ keys: ALLOW_ALL })
  const { call } = await lab.connect()
  once(lab.rig, 'write', untilAborted)

  const moving = call('rig_set', { z: 1 })
  await lab.sent('z=1')
  await lab.api.stop()
  expect((await moving).outcome).toBe('stopped')

  expect((await call('rig_read')).outcome).toBe('succeeded')
  expect((await call('rig_set', { z: 2 })).reason).toMatch(/stopped run 1.*fiducial resume 1/)
  expect((await (await lab.connect('Other')).call('scan', sweep(2))).outcome).toBe('refused')

  await lab.resume({ id: 1 })
  expect((await call('rig_set', { z: 3 })).outcome).toBe('succeeded')
  expect(lab.rig.ledger).toEqual(['z=1', 'z=3'])
})

test('Stop between two calls holds the agent too, through a restart and its own stop', async () => {
  const before = await servedLab({ keys: ALLOW_ALL })
  await (await before.connect()).call('rig_set', { z: 1 })
  await before.api.stop()
  await before.engine.close()

  const lab = await servedLab({ keys: ALLOW_ALL, database: before.database })
  const { call } = await lab.connect()
  await call('stop')
  expect((await call('rig_set', { z: 2 })).outcome).toBe('refused')

  await lab.api.cancel({ run: 1 })
  expect((await call('rig_set', { z: 3 })).outcome).toBe('succeeded')
})

test("an agent's stop overtakes its running scan, which is never taken up again", async () => {
  const lab = await servedLab({ keys: ALLOW_ALL })
  const { call } = await lab.connect()
  once(lab.rig, 'write', untilAborted, 2)

  const scanning = call('scan', sweep(3))
  await lab.sent('z=2')
  expect((await call('stop')).outcome).toBe('succeeded')

  expect(await scanning).toMatchObject({
    outcome: 'stopped',
    reason: 'An outside agent called Stop.',
  })
  expect([statusOf(lab, 1), statusOf(lab, 2)]).toEqual(['completed', 'cancelled'])
  expect((await call('rig_set', { z: 9 })).outcome).toBe('succeeded')
  expect(lab.rig.ledger).toEqual(['z=1', 'z=2', 'z=9'])
})

test('a paused scan goes on at Resume while its agent is still waiting', async () => {
  const lab = await servedLab({ keys: ALLOW_ALL })
  once(lab.rig, 'write', async (name, target) => {
    lab.rig.values[name] = target
    await lab.api.pause({})
  })

  const scanning = (await lab.connect()).call('scan', sweep(3))
  await lab.sent('z=1')
  await expect.poll(() => statusOf(lab)).toBe('paused')
  expect(lab.rig.ledger).toEqual(['z=1'])

  await lab.api.resume({ run: 1 })
  expect(await scanning).toMatchObject({ outcome: 'succeeded', result: { points: 3 } })
})

test('giving a run up ends its call and its grants', async () => {
  const lab = await servedLab()
  const { call } = await lab.connect()
  const closeConsole = lab.openConsole()
  once(lab.rig, 'write', untilAborted)

  const moving = call('rig_set', { z: 1 })
  await lab.answer({ kind: 'approve', grant: [{ tool: 'rig.set', ranges: { 'rig.z': [0, 5] } }] })
  await lab.sent('z=1')
  await lab.api.cancel({ run: 1 })
  closeConsole()

  expect((await moving).outcome).toBe('stopped')
  expect(await call('rig_set', { z: 2 })).toMatchObject({ outcome: 'refused', run: 2 })
})

test('a call in doubt comes back at once, and blocks actions until the operator settles it', async () => {
  const lab = await servedLab({ keys: ALLOW_ALL })
  const { call } = await lab.connect()
  once(lab.rig, 'expose', () => Promise.reject(new ContactLost('The line went dead.')))

  expect((await call('rig_dose', { amount: 1 })).outcome).toBe('in-doubt')
  expect((await call('rig_dose', { amount: 1 })).reason).toMatch(/in doubt/)
  expect((await lab.question()).body.choices).toEqual(['happened', 'fail'])

  await lab.answer('happened')
  expect(statusOf(lab)).toBe('completed')
  expect((await call('rig_dose', { amount: 2 })).outcome).toBe('succeeded')
  expect(lab.rig.ledger).toEqual(['dose 1', 'dose 2'])
})
