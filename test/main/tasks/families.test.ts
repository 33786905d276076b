import { describe, expect, test } from 'vitest'
import { moves, openLab, resultsIn, sweep } from '../../support/open-lab.ts'
import { once, untilAborted } from '../../support/rig.ts'

const DONE = { text: 'Done' }
const ALLOW_ALL = { approval: { '*': 'allow' } }
const calling = (name, input) => ({ calls: [{ name, arguments: input }] })
const SCAN = calling('scan', sweep(3))

describe('after Stop in the middle of a scan that a model started', () => {
  async function stopped(replies) {
    const lab = await openLab({ keys: ALLOW_ALL, replies })
    once(lab.rig, 'write', untilAborted, 2)
    const chat = await lab.chat()
    await lab.sent('z=2')
    await lab.api.stop()
    return { lab, chat, scan: lab.store.runs.first(`workflow = 'scan'`) }
  }

  test.each([
    ['a chat', [SCAN, DONE]],
    ['a subagent', [calling('delegate', { task: 'Scan' }), SCAN, DONE, DONE]],
  ])('resuming the scan of %s completes it, also after a restart', async (_name, replies) => {
    const { lab: before, scan } = await stopped(replies)
    const lab = await before.reopen()
    await lab.resume(scan)

    const statuses = lab.store.runs.where('true').map(({ status }) => status)
    expect(new Set(statuses)).toEqual(new Set(['completed']))
    expect(lab.rig.ledger).toEqual(['z=1', 'z=2', 'z=2', 'z=3'])
  })

  test('resuming the conversation alone tells the model, and sends nothing', async () => {
    const { lab, chat } = await stopped([SCAN, DONE])
    await lab.resume(chat)

    expect(resultsIn(lab.model.requests[1])[0]).toMatch(/^stopped/)
    expect(lab.rig.ledger).toEqual(['z=1', 'z=2'])
  })
})

test('a denied child is denied to the model too, and is not resumed behind its back', async () => {
  const lab = await openLab({ replies: [SCAN, DONE] })
  const chat = await lab.chat()
  await lab.answer({ kind: 'deny', reason: 'Too slow' })
  await lab.settled(chat)

  expect(lab.store.runs.get(2)).toMatchObject({ status: 'failed', ending: 'denied' })
  expect(resultsIn(lab.model.requests[1])).toEqual(['denied: The operator said no: Too slow'])
  await expect(lab.api.resume({ run: 2 })).rejects.toThrow('Run 1 has gone on without run 2')
})

test('a run has an ending only while it is true', async () => {
  const lab = await openLab({ keys: { approval: { 'rig.dose': 'deny' } } })
  expect((await lab.call('rig.set', { z: 99 })).ending).toBe('refused')
  expect((await lab.call('rig.dose', { amount: 1 })).ending).toBe('denied')

  const scan = await lab.api.start({ workflow: 'scan', input: sweep(1) })
  await lab.answer('deny')
  expect((await lab.settled(scan)).ending).toBe('denied')

  once(lab.rig, 'write', () => Promise.reject(new Error('Jammed')))
  await lab.resume(scan)
  await lab.answer('approve')
  expect(await lab.settled(scan)).toMatchObject({ status: 'failed', ending: null })
})

describe('a grant that is withdrawn', () => {
  const grant = [{ tool: 'rig.set', ranges: { 'rig.z': [0, 9] } }]

  test('no longer covers the very next call, and the run records it', async () => {
    const lab = await openLab({ replies: [moves({ z: 1 }, { z: 2 }, { z: 3 }), DONE] })
    once(lab.rig, 'write', withdrawing(lab), 2)
    const chat = await lab.chat()
    await lab.answer({ kind: 'approve', grant })

    expect((await lab.question()).text).toBe('Set rig.z 2 → 3 um')
    expect(lab.rig.ledger).toEqual(['z=1', 'z=2'])
    expect((await lab.api.overview()).grants).toEqual([])
    expect((await lab.api.record({ run: chat.id })).messages.at(-1).body.text).toBe(
      'You withdrew the grant: Set rig.z within 0 to 9 um.',
    )
    await expect(lab.api.withdraw({ grant: 1 })).rejects.toThrow('already ended')

    await lab.answer('approve')
    expect((await lab.settled(chat)).status).toBe('completed')
    expect(resultsIn(lab.model.requests[1])).toHaveLength(3)
  })

  test('pauses a scan that began unasked because of it, which then asks', async () => {
    const { lab, chat } = await withdrawnInScan()
    expect(lab.rig.ledger).toEqual(['z=5', 'z=1'])

    await lab.resume(chat)
    expect(await lab.question()).toMatchObject({ run: 2, body: { kind: 'grant' } })
    await lab.answer('approve')
    expect((await lab.settled(chat)).status).toBe('completed')
    expect(lab.rig.ledger).toEqual(['z=5', 'z=1', 'z=2', 'z=3'])

    const [own] = lab.store.grants.where('run = 2 AND NOT lapsed')
    await expect(lab.api.withdraw({ grant: own.id })).rejects.toThrow('is the approval of run 2')
  })

  test('and if that scan is then denied, its model hears that it had begun', async () => {
    const { lab, chat } = await withdrawnInScan()
    await lab.resume(chat)
    await lab.answer('deny')
    await lab.settled(chat)

    expect(resultsIn(lab.model.requests[2]).at(-1)).toMatch(/^denied: Ended part of the way/)
  })

  async function withdrawnInScan() {
    const lab = await openLab({ replies: [moves({ z: 5 }), SCAN, DONE] })
    once(lab.rig, 'write', withdrawing(lab), 2)
    const chat = await lab.chat()
    await lab.answer({ kind: 'approve', grant })
    await expect.poll(() => lab.store.runs.get(chat.id).status).toBe('paused')
    return { lab, chat }
  }

  /** A move in the middle of which the first grant is withdrawn. */
  function withdrawing({ api, rig }) {
    return async (name, target) => {
      await api.withdraw({ grant: 1 })
      rig.values[name] = target
    }
  }
})

test("a run's start covers all that it and its children moved, and nothing else", async () => {
  const scan = calling('scan', sweep(2, { imager: 'rig', field: { x: 20 } }))
  const replies = [moves({ shutter: 'closed' }), scan, DONE]
  const lab = await openLab({ keys: ALLOW_ALL, replies })
  await lab.call('rig.set', { x: 3, y: 4, z: 5 })
  const chat = await lab.settled(await lab.chat())
  await lab.call('rig.set', { y: 30 })

  const ofScan = { 'rig.x': 3, 'rig.z': 5 }
  expect(await lab.api.origin({ run: chat.id + 1 })).toEqual(ofScan)
  expect(await lab.api.origin({ run: chat.id })).toEqual({ ...ofScan, 'rig.shutter': 'open' })
})
