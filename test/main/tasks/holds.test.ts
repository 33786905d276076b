import { expect, test } from 'vitest'
import { WriteFailure } from '../../../main/store/connection.ts'
import { moves, openLab, resultsIn, sweep } from '../../support/open-lab.ts'
import { once, untilAborted } from '../../support/rig.ts'

const DONE = { text: 'Done' }
const scanOfX = { axes: [{ parameter: 'rig.x', from: 7, to: 8, points: 2 }], measure: 'rig.signal' }
const scanCall = (input) => ({ calls: [{ name: 'scan', arguments: input }] })

/** Holds up the rig's next move until the returned function is called. */
function holdUp(rig) {
  const { promise, resolve } = Promise.withResolvers()
  once(rig, 'write', async (name, target) => {
    await promise
    rig.values[name] = target
  })
  return resolve
}

test('two scans never interleave, and the second is approved while it is queued', async () => {
  const lab = await openLab()
  const release = holdUp(lab.rig)
  await lab.approved('scan', sweep(3))
  const second = await lab.approved('scan', scanOfX)
  await expect.poll(() => lab.store.runs.get(second.id).status).toBe('queued')
  release()

  expect((await lab.settled(second)).status).toBe('completed')
  expect(lab.rig.ledger).toEqual(['z=1', 'z=2', 'z=3', 'x=7', 'x=8'])
})

test('a move by hand during a scan is refused, not made an hour later', async () => {
  const lab = await openLab()
  const release = holdUp(lab.rig)
  const run = await lab.approved('scan', sweep(2))
  await lab.sent('z=1')

  expect((await lab.call('rig.set', { x: 3 })).error).toContain(`Run ${run.id} is using rig`)
  release()
  await lab.settled(run)
  expect(lab.rig.ledger).toEqual(['z=1', 'z=2'])
})

test('a run that waits for the operator holds nothing', async () => {
  const lab = await openLab({ keys: { approval: { scan: 'allow' } }, replies: [moves({ x: 1 })] })
  await lab.settled(await lab.chat())
  const scan = await lab.settled(await lab.api.start({ workflow: 'scan', input: sweep(1) }))
  expect(scan.status).toBe('completed')
})

test('a model runs a workflow as a child, which is approved once', async () => {
  const lab = await openLab({ replies: [scanCall(sweep(3)), DONE] })
  const run = await lab.settled(await lab.chat())
  expect(run.status).toBe('waiting')
  expect((await lab.question()).body.lines).toEqual(['Set rig.z within 1 to 3 um, up to 3 times.'])

  await lab.answer('approve')
  await lab.settled(run)
  expect(resultsIn(lab.model.requests[1])).toEqual([
    expect.stringMatching(/^succeeded: {"points":3,/),
  ])
  expect(JSON.stringify(lab.model.requests[1].messages)).not.toContain('from outside')
  expect(lab.store.runs.where('parent = ?', run.id)).toMatchObject([{ status: 'completed' }])
})

test("a child's approval survives a restart, and no second child is made", async () => {
  const first = await openLab({ replies: [scanCall(sweep(2)), DONE] })
  const run = await first.settled(await first.chat())
  const lab = await first.reopen()
  await lab.answer('approve')

  expect((await lab.settled(run)).status).toBe('completed')
  expect(lab.rig.ledger).toEqual(['z=1', 'z=2'])
  expect(lab.store.runs.where('true')).toHaveLength(2)
})

test.each([
  [3, 'completed'],
  [6, 'waiting'],
])("a parent's grant up to 5 um leaves a child's scan to %i um %s", async (points, status) => {
  const lab = await openLab({ replies: [moves({ z: 0.5 }), scanCall(sweep(points)), DONE] })
  const run = await lab.chat()
  await lab.answer({ kind: 'approve', grant: [{ tool: 'rig.set', ranges: { 'rig.z': [0, 5] } }] })
  expect((await lab.settled(run)).status).toBe(status)
})

test('a workflow with bad input from a model is refused, and makes no run', async () => {
  const lab = await openLab({ replies: [scanCall(sweep(60)), DONE] })
  await lab.settled(await lab.chat())

  expect(resultsIn(lab.model.requests[1])[0]).toMatch(/^refused: rig.z: 60 um is outside/)
  expect(lab.store.runs.where('true')).toHaveLength(1)
})

test('after Stop, a model is told that its child was stopped, and it does not go on', async () => {
  const lab = await openLab({ replies: [scanCall(sweep(2)), DONE] })
  const run = await lab.settled(await lab.chat())
  await lab.api.stop()
  await lab.resume(run)

  expect(resultsIn(lab.model.requests[1])[0]).toMatch(/^stopped:/)
  expect(lab.rig.ledger).toEqual([])
})

test('a full disk as a run joins the line for an instrument leaves no error uncaught', async () => {
  const lab = await openLab({ keys: { approval: { '*': 'allow' } } })
  once(lab.rig, 'expose', untilAborted)
  await lab.api.start({ workflow: 'scan', input: sweep(1, { imager: 'rig' }) })
  await lab.sent('image@0,0')

  const { update } = lab.store.runs
  lab.store.runs.update = function (id, fields) {
    if (fields.status === 'queued') throw new WriteFailure('The disk is full.')
    return update.call(this, id, fields)
  }
  const second = await lab.api.start({ workflow: 'scan', input: sweep(1) })
  expect((await lab.settled(second)).error).toBe('The disk is full.')
  await lab.aWhile()
})
