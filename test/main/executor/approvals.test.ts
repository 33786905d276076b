import { expect, test } from 'vitest'
import { verdictFor } from '../../../main/executor/policy.ts'
import { moves, openLab, resultsIn, sweep } from '../../support/open-lab.ts'

const DONE = { text: 'Done' }

test("a model's act waits on a card that says from what to what, with units", async () => {
  const lab = await openLab({ replies: [moves({ z: 12.5 }), DONE] })
  const run = await lab.settled(await lab.chat())

  expect(run.status).toBe('waiting')
  expect((await lab.question()).text).toBe('Set rig.z 0 → 12.5 um')
  expect(lab.calls(run)[0].moves).toEqual([{ parameter: 'rig.z', unit: 'um', from: 0, to: 12.5 }])
  expect(lab.rig.ledger).toEqual([])

  await lab.answer('approve')
  expect((await lab.settled(run)).result).toEqual({ reply: 'Done' })
  expect(lab.rig.ledger).toEqual(['z=12.5'])
})

test('a read needs no approval, unless the lab file asks for one', async () => {
  const replies = (_body, index) => (index % 2 ? DONE : { calls: [{ name: 'rig_read' }] })
  const lab = await openLab({ replies })
  expect((await lab.settled(await lab.chat())).status).toBe('completed')

  const wary = await lab.reopen({ keys: { approval: { 'rig.read': 'ask' } } })
  expect((await wary.settled(await wary.chat())).status).toBe('waiting')
})

test('an approval is for one call, and can be given only once', async () => {
  const lab = await openLab({ replies: [moves({ z: 1 }, { z: 1 })] })
  const run = await lab.chat()
  const { id } = await lab.question()
  await lab.answer('approve')

  expect((await lab.settled(run)).status).toBe('waiting')
  await expect(lab.api.answer({ question: id, answer: { kind: 'approve' } })).rejects.toThrow(
    'already been answered',
  )
  expect(lab.rig.ledger).toEqual(['z=1'])
})

test('an approved relative move goes where the card said, though the stage has moved', async () => {
  const lab = await openLab({ replies: [moves({ z: { by: 2 } }), DONE] })
  const run = await lab.settled(await lab.chat())
  await lab.call('rig.set', { z: 30 })
  await lab.answer('approve')

  await lab.settled(run)
  expect(lab.rig.ledger).toEqual(['z=30', 'z=2'])
})

test('an edit is checked again, and the model is told of it', async () => {
  const lab = await openLab({ replies: [moves({ z: 40 }), DONE] })
  const run = await lab.chat()

  await expect(lab.answer({ kind: 'approve', input: { z: 99 } })).rejects.toThrow(
    'outside the limits',
  )
  await lab.answer({ kind: 'approve', input: { z: 4 } })
  await lab.settled(run)

  expect(lab.rig.ledger).toEqual(['z=4'])
  expect(resultsIn(lab.model.requests[1])[0]).toContain('changed the input to {"z":4}')
})

test('after a denial the model reads the reason, and the rest of its reply is skipped', async () => {
  const lab = await openLab({ replies: [moves({ z: 1 }, { z: 2 }, { z: 3 }), DONE] })
  const run = await lab.chat()
  await lab.answer({ kind: 'deny', reason: 'Too close to the lens' })
  await lab.settled(run)

  expect(lab.outcomes(run)).toEqual(['denied', 'skipped', 'skipped'])
  expect(resultsIn(lab.model.requests[1])).toEqual([
    expect.stringMatching(/^denied: .*Too close to the lens/),
    expect.stringMatching(/^skipped:/),
    expect.stringMatching(/^skipped:/),
  ])
  expect(lab.rig.ledger).toEqual([])
})

test('an approval survives a restart, and answering it goes on with the run', async () => {
  const first = await openLab({ replies: [moves({ z: 1 }), DONE] })
  const run = await first.settled(await first.chat())
  const lab = await first.reopen()
  expect(lab.store.runs.get(run.id).status).toBe('waiting')

  await lab.answer('approve')
  expect((await lab.settled(run)).status).toBe('completed')
  expect(lab.rig.ledger).toEqual(['z=1'])
  expect(lab.model.requests).toHaveLength(2)
})

test('a run whose engine died just after the answer is interrupted, not waiting for nothing', async () => {
  const first = await openLab({ replies: [moves({ z: 1 }), DONE] })
  const run = await first.settled(await first.chat())
  const dying = await first.reopen()
  dying.store.questions.answer((await dying.question()).id, { kind: 'approve' })

  const lab = await dying.reopen()
  expect(lab.store.runs.get(run.id).status).toBe('interrupted')
  expect(lab.rig.ledger).toEqual([])

  expect((await lab.resume(run)).status).toBe('completed')
  expect(lab.rig.ledger).toEqual(['z=1'])
})

test('limits that were narrowed while a call waited are checked before it is sent', async () => {
  const first = await openLab({ replies: [moves({ z: 30 }), DONE] })
  const run = await first.settled(await first.chat())
  const lab = await first.reopen({ keys: { limits: { 'rig.z': [-20, 20] } } })
  await lab.answer('approve')

  await lab.settled(run)
  expect(lab.outcomes(run)).toEqual(['refused'])
  expect(lab.rig.ledger).toEqual([])
})

test('a stage that lost its reference while a call waited is not moved', async () => {
  const lab = await openLab({ replies: [moves({ z: 3 }), DONE] })
  const run = await lab.settled(await lab.chat())
  lab.rig.quality.z = 'unreferenced'
  await lab.answer('approve')

  await lab.settled(run)
  expect(lab.outcomes(run)).toEqual(['refused'])
})

test.each([
  ['its range', [{ z: 2 }, { z: 6 }], ['z=1', 'z=2']],
  ['its parameters', [{ z: 2, x: 1 }], ['z=1']],
  ['its count', [{ z: 2 }, { z: 3 }, { z: 4 }], ['z=1', 'z=2', 'z=3']],
])('a grant lets calls through, and asks again beyond %s', async (_name, later, ledger) => {
  const lab = await openLab({ replies: [moves({ z: 1 }, ...later)] })
  const run = await lab.chat()
  const grant = [{ tool: 'rig.set', ranges: { 'rig.z': [0, 5] }, times: 2 }]
  await lab.answer({ kind: 'approve', grant })

  expect((await lab.settled(run)).status).toBe('waiting')
  expect(lab.rig.ledger).toEqual(ledger)
})

test('a grant is for its own run only, and never reaches past the limits', async () => {
  const lab = await openLab({ replies: [moves({ z: 1 }, { z: 60 }), DONE, moves({ z: 2 })] })
  const run = await lab.chat()
  await lab.answer({ kind: 'approve', grant: [{ tool: 'rig.*', ranges: { 'rig.z': [0, 99] } }] })
  await lab.settled(run)

  expect(lab.outcomes(run)).toEqual(['succeeded', 'refused'])
  expect((await lab.settled(await lab.chat())).status).toBe('waiting')
})

test('deny holds against a model, a workflow and the operator', async () => {
  const keys = { approval: { 'rig.set': 'deny' } }
  const replies = [{ calls: [{ name: 'rig_set', arguments: { z: 1 } }] }, DONE]
  const lab = await openLab({ keys, replies })

  const chat = await lab.settled(await lab.chat())
  const scan = await lab.settled(await lab.api.start({ workflow: 'scan', input: sweep(2) }))
  const byHand = await lab.call('rig.set', { z: 1 })

  expect(lab.outcomes(chat)[0]).toMatch(/denied|refused/)
  expect(scan.error).toContain('The lab file denies rig.set')
  expect(lab.outcomes(byHand)).toEqual(['denied'])
  expect(lab.rig.ledger).toEqual([])
})

test.each([
  [{ 'rig.set': 'allow', 'rig.*': 'deny' }, 'allow'],
  [{ 'rig.*': 'ask', 'rig.set': 'allow' }, 'ask'],
  [{ 'rig.*': 'allow', 'rig.set': 'deny' }, 'deny'],
  [{ 'rig.se': 'allow', rigXset: 'allow' }, undefined],
])('under the rules %j, rig.set is %s', (block, verdict) => {
  const rules = Object.entries(block).map(([pattern, each]) => ({ pattern, verdict: each }))
  expect(verdictFor(rules, 'rig.set')).toBe(verdict)
})
