import { expect, test } from 'vitest'
import { moves, openLab, sweep } from '../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'

const KEYS = { safeState: { 'rig.shutter': 'closed' }, approval: { '*': 'allow' } }
const IMAGE = { calls: [{ name: 'rig_acquire_image', arguments: {} }] }

function labThatOpensItsShutter() {
  const rig = makeRig()
  rig.values.shutter = 'closed'
  const replies = [moves({ shutter: 'open' }), IMAGE, { text: 'Done' }]
  return openLab({ rig, keys: KEYS, replies })
}

test('the watchdog knows of a shutter before the act that opens it is sent', async () => {
  const lab = await labThatOpensItsShutter()
  const risks = []
  const known = Promise.withResolvers()
  lab.engine.tasks.leftAlone.onRisk = (risk) => risks.push(risk)
  once(lab.rig, 'write', async () => known.resolve(risks.at(-1)))

  await lab.chat()
  expect(await known.promise).toEqual({ when: 'now', changes: { 'rig.shutter': null } })
})

test('a shutter that Stop closed before it had been read as open is asked about', async () => {
  const lab = await labThatOpensItsShutter()
  const stopped = Promise.withResolvers()
  once(lab.rig, 'write', (_name, target, operation) => {
    const moving = untilAborted(operation)
    lab.rig.values.shutter = target
    stopped.resolve(lab.engine.tasks.stop())
    return moving
  })

  const run = await lab.chat()
  await stopped.promise
  await lab.resume(run)

  expect(lab.rig.ledger).toEqual(['shutter=open', 'shutter=closed'])
  expect((await lab.question()).text).toContain('rig.shutter may have been open and is now closed')
})

test('a run that begins while a slow shutter is closing asks before it measures', async () => {
  const lab = await openLab({ keys: KEYS })
  const closing = Promise.withResolvers()
  once(lab.rig, 'write', async (name, target) => {
    await closing.promise
    lab.rig.values[name] = target
  })

  const stopping = lab.api.stop()
  await expect.poll(() => lab.rig.ledger).toContain('shutter=closed')
  await lab.aWhile()
  const run = await lab.api.start({ workflow: 'scan', input: sweep(2, { imager: 'rig' }) })
  closing.resolve()
  await stopping

  expect((await lab.settled(run)).status).toBe('waiting')
  expect((await lab.question()).text).toContain('rig.shutter was open and is now closed')
})
