import { expect, test } from 'vitest'
import { moves, openLab, sweep } from '../../support/open-lab.ts'

const checkpointAt = (lab, run, step) =>
  lab.store.checkpoints.first('run = ? AND step = ?', run.id, step).id

test('a branch sees its ancestor up to the checkpoint, asks afresh, and leaves it whole', async () => {
  const lab = await openLab()
  const run = await lab.settled(await lab.approved('scan', sweep(4)))
  const before = await lab.api.record({ run: run.id })

  const branch = await lab.api.resume({ run: run.id, from: checkpointAt(lab, run, 2) })
  expect((await lab.settled(branch)).status).toBe('waiting')
  await lab.answer('approve')
  expect((await lab.settled(branch)).result).toMatchObject({
    points: 4,
    data: { 'rig.z': [1, 2, 3, 4] },
  })

  const { measurements } = await lab.api.record({ run: branch.id })
  expect(measurements.map((each) => each.run)).toEqual([run.id, run.id, branch.id, branch.id])
  expect(lab.rig.ledger.slice(4)).toEqual(['z=3', 'z=4'])
  expect(await lab.api.record({ run: run.id })).toEqual({ ...before, seq: lab.store.seq })
})

test('a branch of a two-axis scan puts its slow axis back where that row was', async () => {
  const lab = await openLab()
  const axes = ['rig.y', 'rig.x'].map((parameter) => ({ parameter, from: 1, to: 2, points: 2 }))
  const run = await lab.settled(await lab.approved('scan', { axes, measure: 'rig.signal' }))
  lab.rig.ledger.length = 0

  const branch = await lab.api.resume({ from: checkpointAt(lab, run, 1) })
  await lab.answer('approve')
  await lab.settled(branch)
  expect(lab.rig.ledger).toEqual(['y=1', 'x=2', 'y=2', 'x=1'])
})

test('a branch asks about a stage that was moved, unless it will move that itself', async () => {
  const lab = await openLab()
  const run = await lab.settled(await lab.approved('scan', sweep(2, { imager: 'rig' })))
  await lab.call('rig.set', { x: 9, z: 9 })

  const branch = await lab.api.resume({ from: checkpointAt(lab, run, 1) })
  await lab.answer('approve')
  await lab.settled(branch)
  expect((await lab.question()).body.differences).toMatchObject([{ parameter: 'rig.x', was: 0 }])
})

test('a branch of a conversation forgets what came after, and inherits no grant', async () => {
  const replies = [moves({ z: 1 }), { text: 'First' }, { text: 'Second' }, moves({ z: 2 })]
  const lab = await openLab({ replies })
  const run = await lab.chat('One')
  await lab.answer({ kind: 'approve', grant: [{ tool: 'rig.set', ranges: { 'rig.z': [0, 9] } }] })
  await lab.settled(run)
  await lab.settled(await lab.api.send({ run: run.id, text: 'Two' }))

  const branch = await lab.settled(await lab.api.resume({ from: checkpointAt(lab, run, 2) }))
  expect(branch.result).toEqual({ reply: 'First' })
  const asked = await lab.settled(await lab.api.send({ run: branch.id, text: 'Three' }))

  const said = JSON.stringify(lab.model.requests[3].messages)
  expect(said).toMatch(/One.*First.*Three/)
  expect(said).not.toMatch(/Two|Second/)
  expect(asked.status).toBe('waiting')
})

test("refuses a checkpoint that is not in the named run's history", async () => {
  const lab = await openLab()
  const [first, second] = [await lab.call('rig.read'), await lab.call('rig.read')]
  const from = checkpointAt(lab, first, 0)
  await expect(lab.api.resume({ run: second.id, from })).rejects.toThrow('has no checkpoint')
})
