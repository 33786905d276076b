import { statSync } from 'node:fs'
import { expect, test } from 'vitest'
import { ContactLost } from '../../../common/errors.ts'
import { bytesOfExperiment } from '../../../main/store/frame-folder.ts'
import { moves, openLab, resultsIn, sweep } from '../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'

const loseContact = async () => {
  throw new ContactLost('The line went dead.')
}

test('a call is in the database as started before the instrument hears of it', async () => {
  const lab = await openLab()
  const seen = []
  once(lab.rig, 'write', async () => seen.push(...lab.store.calls.where('true')))

  await lab.call('rig.set', { z: 0 })
  expect(seen).toMatchObject([{ status: 'started', sent: { z: 0 }, authority: 'operator' }])
})

test.each([
  ['sticks', 0],
  ['clamps the target and reports success', 7],
])('a stage that %s has failed, with the measured position', async (_name, reached) => {
  const lab = await openLab()
  lab.rig.on.write = async (name) => Object.assign(lab.rig.values, { [name]: reached })
  const run = await lab.call('rig.set', { x: 10, z: 3 })

  expect(lab.outcomes(run)).toEqual(['failed'])
  expect(run.error).toBe(`rig.x: was sent to 10 um, but reads ${reached} um.`)
  expect(lab.rig.ledger).toEqual(['x=10'])
})

test('a set reports the measured value, not its target', async () => {
  const lab = await openLab()
  lab.rig.on.write = async (name, to) => Object.assign(lab.rig.values, { [name]: to + 0.004 })
  expect((await lab.call('rig.set', { z: 1 })).result).toEqual({ z: 1.004 })
})

test('a set that loses contact has succeeded if it is then read at its target', async () => {
  const lab = await openLab()
  once(lab.rig, 'write', async (name, target) => {
    lab.rig.values[name] = target
    await loseContact()
  })

  expect(await lab.call('rig.set', { z: 4 })).toMatchObject({
    status: 'completed',
    result: { z: 4 },
  })
  expect(lab.rig.ledger).toEqual(['z=4'])
})

test('a move that times out is stopped, is in doubt, and is not sent again', async () => {
  const lab = await openLab({ rig: makeRig({ timeoutMs: 20 }) })
  once(lab.rig, 'write', untilAborted)
  const run = await lab.call('rig.set', { z: 4 })

  expect(run.status).toBe('waiting')
  expect(lab.outcomes(run)).toEqual(['in-doubt'])
  expect(lab.rig).toMatchObject({ ledger: ['z=4'], stops: 1 })
})

test('a read that loses contact is simply repeated', async () => {
  const lab = await openLab()
  once(lab.rig, 'read', loseContact)
  expect((await lab.call('rig.read', { parameters: ['z'] })).result).toEqual({ z: 0 })
})

test.each([
  ['happened', 'completed', ['succeeded'], 1],
  ['retry', 'completed', ['in-doubt', 'succeeded'], 2],
  ['fail', 'failed', ['failed'], 1],
])('answering a doubt with "%s" leaves the run %s', async (choice, status, outcomes, sends) => {
  const lab = await openLab()
  once(lab.rig, 'expose', loseContact)
  const run = await lab.call('rig.dose', { amount: 1 })
  await lab.answer(choice)

  expect((await lab.settled(run)).status).toBe(status)
  expect(lab.outcomes(run)).toEqual(outcomes)
  expect(lab.rig.ledger).toHaveLength(sends)
})

test('a repeated relative move goes to the same absolute target', async () => {
  const lab = await openLab()
  once(lab.rig, 'write', async () => {
    lab.rig.values.z = 2
    await loseContact()
  })
  const run = await lab.call('rig.set', { z: { by: 5 } })
  await lab.answer('retry')

  await lab.settled(run)
  expect(lab.rig.ledger).toEqual(['z=5', 'z=5'])
})

test('"it happened" is no answer for an image that was lost', async () => {
  const lab = await openLab()
  once(lab.rig, 'expose', loseContact)
  await lab.call('rig.acquire_image')

  expect((await lab.question()).body.choices).toEqual(['retry', 'fail'])
  await expect(lab.answer('happened')).rejects.toThrow('Choose from retry, fail')
})

test('an instrument with a call in doubt takes acts from nobody but the operator', async () => {
  const keys = { approval: { '*': 'allow' } }
  const lab = await openLab({ keys, replies: [moves({ z: 1 }), { text: 'I see' }] })
  once(lab.rig, 'expose', loseContact)
  await lab.call('rig.dose', { amount: 1 })

  await lab.settled(await lab.chat())
  await lab.call('rig.set', { z: 2 })

  expect(resultsIn(lab.model.requests[1])[0]).toMatch(/^refused: .*in doubt/)
  expect(lab.rig.ledger).toEqual(['dose 1', 'z=2'])
})

test('a grant allows as many retakes as it says, and then the operator is asked', async () => {
  const lab = await openLab()
  once(lab.rig, 'expose', loseContact, 1)
  once(lab.rig, 'expose', loseContact, 3)
  const run = await lab.settled(await lab.approved('scan', sweep(2, { imager: 'rig', retakes: 1 })))

  expect(run.status).toBe('waiting')
  expect(lab.rig.ledger).toEqual(['z=1', 'image@0,0', 'image@0,0', 'z=2', 'image@0,0'])
})

test('resuming a failed run tries the failed call again, and nothing before it', async () => {
  const lab = await openLab()
  once(lab.rig, 'write', async () => {}, 2)
  const run = await lab.settled(await lab.approved('scan', sweep(3)))
  expect(run.error).toContain('was sent to 2 um, but reads 1 um')

  expect(await lab.resume(run)).toMatchObject({ status: 'completed', error: null })
  expect(lab.rig.ledger).toEqual(['z=1', 'z=2', 'z=2', 'z=3'])
})

test('the pixels of a frame that never got its row are gone once the lab has closed', async () => {
  const lab = await openLab()
  await lab.call('rig.acquire_image', {})
  const origin = { run: 1, step: 0, source: 'rig', settings: {}, parameters: {}, labels: {} }
  const frame = await lab.store.frames.load(1)
  await lab.store.frames.stage(frame, origin)
  await lab.engine.close()

  const inFiles = bytesOfExperiment(lab.database) - statSync(lab.database).size
  expect(inFiles).toBe(frame.channels[0].pixels.byteLength)
})
