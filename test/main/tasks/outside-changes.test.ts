import { expect, test } from 'vitest'
import { ContactLost } from '../../../common/errors.ts'
import { moves, openLab, sweep } from '../../support/open-lab.ts'
import { once, untilAborted } from '../../support/rig.ts'

/** A scan of z through 1, 2 and 3, paused between its move to 2 and its reading there. */
async function pausedScan() {
  const lab = await openLab()
  const pauseOnArrival = async (name, target) => {
    await lab.api.pause({})
    lab.rig.values[name] = target
  }
  once(lab.rig, 'write', pauseOnArrival, 2)
  return { lab, run: await lab.settled(await lab.approved('scan', sweep(3))) }
}

const signalsOf = (lab) => lab.store.measurements.where('true').map(({ values }) => values[0].value)

test('a run waits if the stage was moved meanwhile, and can put it back before it measures', async () => {
  const { lab, run } = await pausedScan()
  await lab.call('rig.set', { z: 20 })

  expect((await lab.resume(run)).status).toBe('waiting')
  expect((await lab.question()).body.differences).toEqual([
    { parameter: 'rig.z', unit: 'um', was: 2, now: 20 },
  ])
  await lab.answer('restore')
  await lab.settled(run)

  expect(lab.rig.ledger).toEqual(['z=1', 'z=2', 'z=20', 'z=2', 'z=3'])
  expect(signalsOf(lab)).toEqual([2, 4, 6])
})

test('a move that the operator says happened is asked about if the stage is elsewhere', async () => {
  const lab = await openLab()
  const arriveAndBeMoved = async () => {
    lab.rig.values.z = 20
    throw new ContactLost('The line dropped.')
  }
  once(lab.rig, 'write', arriveAndBeMoved, 2)
  const run = await lab.settled(await lab.approved('scan', sweep(3)))
  await lab.answer('happened')

  expect((await lab.settled(run)).status).toBe('waiting')
  expect((await lab.question()).body.differences).toEqual([
    { parameter: 'rig.z', unit: 'um', was: 2, now: 20 },
  ])
  await lab.answer('restore')
  await lab.settled(run)

  expect(signalsOf(lab)).toEqual([2, 4, 6])
})

test('keeping a change moves nothing back', async () => {
  const { lab, run } = await pausedScan()
  lab.rig.values.x = 7
  await lab.resume(run)
  await lab.answer('keep')

  expect((await lab.settled(run)).status).toBe('completed')
  expect(lab.rig.ledger).toEqual(['z=1', 'z=2', 'z=3'])
})

test('a move made while the question waited is asked about too', async () => {
  const { lab, run } = await pausedScan()
  lab.rig.values.x = 7
  await lab.resume(run)
  lab.rig.values.y = 9
  await lab.answer('keep')

  expect((await lab.settled(run)).status).toBe('waiting')
  expect((await lab.question()).body.differences).toMatchObject([{ parameter: 'rig.y' }])
})

test('what its own stopped call was moving is not a difference', async () => {
  const lab = await openLab()
  once(lab.rig, 'write', (name, _target, operation) => {
    lab.rig.values[name] = 0.5
    return untilAborted(operation)
  })
  const run = await lab.approved('scan', sweep(1))
  await lab.sent('z=1')
  await lab.api.stop()

  expect((await lab.resume(run)).status).toBe('completed')
})

test('a run waits if the limits of the lab have changed, but not for a new approval rule', async () => {
  const { lab: first, run } = await pausedScan()
  const narrowed = await first.reopen({ keys: { limits: { 'rig.z': [-9, 9] } } })
  await narrowed.resume(run)
  expect((await narrowed.question()).body).toMatchObject({ kind: 'moved', labChanged: true })

  const lab = await narrowed.reopen({ keys: { approval: { 'rig.dose': 'deny' } } })
  expect((await lab.resume(run)).status).toBe('completed')
})

test('a model is told what was moved between its turns, and not what it moved itself', async () => {
  const replies = [moves({ z: 1 }), { text: 'Done' }, { text: 'Noted' }]
  const lab = await openLab({ keys: { approval: { '*': 'allow' } }, replies })
  const run = await lab.settled(await lab.chat())
  await lab.call('rig.set', { x: 8 })
  await lab.settled(await lab.api.send({ run: run.id, text: 'And now?' }))

  const told = JSON.stringify(lab.model.requests[2].messages)
  expect(told).toContain('rig.x was 0 um and is now 8 um')
  expect(told).not.toContain('rig.z was')
})

test('a call that a model chose before the stage was moved is skipped on resuming', async () => {
  const replies = [moves({ z: 1 }, { z: 2 }), { text: 'I see' }]
  const lab = await openLab({ keys: { approval: { '*': 'allow' } }, replies })
  once(lab.rig, 'write', async (name, target) => {
    await lab.api.pause({})
    lab.rig.values[name] = target
  })
  const run = await lab.settled(await lab.chat())
  lab.rig.values.x = 30
  await lab.resume(run)

  expect(lab.outcomes(run)).toEqual(['succeeded', 'skipped'])
  expect(JSON.stringify(lab.model.requests[1].messages)).toContain('is now 30 um')
})
