import { expect, test } from 'vitest'
import { beamline } from '../../support/beamline.ts'
import { openLab, sweep } from '../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'

const SAFE = { safeState: { 'rig.shutter': 'closed' } }
const IMAGES = sweep(2, { imager: 'rig' })
const IMAGE = { calls: [{ name: 'rig_acquire_image', arguments: {} }] }

/** Notes the shutter at each exposure. */
function lightOf(rig, shutter = rig) {
  const seen = []
  rig.on.expose = async () => void seen.push(shutter.values.shutter)
  return seen
}

/** A scan of two images, stopped in its second move. */
async function stoppedScan(lab, beforeStop = async () => {}) {
  once(lab.rig, 'write', untilAborted, 2)
  const run = await lab.approved('scan', IMAGES)
  await lab.sent('z=2')
  await beforeStop()
  await lab.api.stop()
  return run
}

test('a shutter with no readback is asked about and reopened, also after a restart', async () => {
  const first = await openLab({ rig: makeRig({ noReadback: true }), keys: SAFE })
  const light = lightOf(first.rig)
  const run = await stoppedScan(first)
  const lab = await first.reopen()
  await lab.resume(run)

  expect((await lab.question()).text).toBe(
    'The safe state has been sent: rig.shutter may have been open and is now closed.',
  )
  await lab.answer('restore')
  expect((await lab.settled(run)).status).toBe('completed')
  expect(light).toEqual(['open', 'open'])
})

test('a shutter that was opened by hand after the run began is asked about', async () => {
  const lab = await openLab({ keys: SAFE })
  lab.rig.values.shutter = 'closed'
  const light = lightOf(lab.rig)
  const run = await stoppedScan(lab, () => {
    lab.rig.values.shutter = 'open'
    return lab.aWhile()
  })

  await lab.resume(run)
  await lab.answer('restore')
  expect((await lab.settled(run)).status).toBe('completed')
  expect(light).toEqual(['closed', 'open'])
})

test('a run that had its shutter closed, or finds it open again, is not asked', async () => {
  for (const shutter of ['closed', 'open']) {
    const rig = makeRig()
    rig.values.shutter = shutter
    const lab = await openLab({ rig, keys: SAFE })
    const run = await stoppedScan(lab)
    rig.values.shutter = shutter
    expect((await lab.resume(run)).status).toBe('completed')
  }
})

test('to keep the shutter closed is asked once', async () => {
  const lab = await openLab({ keys: SAFE })
  const run = await stoppedScan(lab)
  await lab.resume(run)
  await lab.answer('keep')

  expect((await lab.settled(run)).status).toBe('completed')
  expect(lab.rig.values.shutter).toBe('closed')
})

test.each([
  ['reads', 'rig.signal'],
  ['takes images', { sharpness: 'rig' }],
])('a monitor that %s asks on resuming', async (_name, measure) => {
  const lab = await openLab({ keys: { ...SAFE, approval: { '*': 'allow' } } })
  const light = lightOf(lab.rig)
  const run = await lab.api.start({ workflow: 'monitor', input: { measure, interval: '100ms' } })
  const count = () => lab.store.measurements.where('true').length
  await expect.poll(count).toBeGreaterThan(0)
  await lab.api.stop()
  await lab.resume(run)

  const before = count()
  await lab.answer('restore')
  for (const { id } of lab.store.questions.open()) {
    await lab.api.answer({ question: id, answer: { kind: 'retry' } })
  }
  await expect.poll(count).toBeGreaterThan(before)
  expect(lab.rig.values.shutter).toBe('open')
  expect(light).not.toContain('closed')
})

test('an imaging monitor has its shutter back after an interlock', async () => {
  const lab = await beamline({ keys: { approval: { '*': 'allow' } } })
  const light = lightOf(lab.rig, lab.ring)
  const input = { measure: { sharpness: 'rig' }, interval: '100ms' }
  await lab.api.start({ workflow: 'monitor', input })
  await lab.dump()
  await lab.shutterIs('closed')

  const before = light.length
  lab.refill()
  await expect.poll(() => light.length).toBeGreaterThan(before)
  expect(light).not.toContain('closed')
})

test('an image that is approved after the shutter has closed asks about it first', async () => {
  const lab = await openLab({ keys: SAFE, replies: [IMAGE, IMAGE, { text: 'Done' }] })
  const light = lightOf(lab.rig)
  const run = await lab.chat()
  await lab.answer('approve')
  await lab.sent('shutter=closed')

  await lab.answer('approve')
  await lab.answer('restore')
  expect((await lab.settled(run)).status).toBe('completed')
  expect(light).toEqual(['open', 'open'])
})

test('a run that was lined up before the safe state asks as it begins', async () => {
  const lab = await openLab({ keys: { ...SAFE, approval: { '*': 'allow' } } })
  once(lab.rig, 'write', untilAborted)
  await lab.api.start({ workflow: 'scan', input: IMAGES, queue: true })
  const next = await lab.api.start({ workflow: 'scan', input: IMAGES, queue: true })
  await lab.api.stop()
  await lab.api.queue.start()

  expect(await lab.question()).toMatchObject({ run: next.id, body: { kind: 'moved' } })
})

test('the card of a run that would begin behind a closed shutter says so', async () => {
  const lab = await openLab({ keys: SAFE })
  await lab.api.stop()
  await lab.api.start({ workflow: 'scan', input: IMAGES })
  expect((await lab.question()).body.lines.at(-1)).toContain('rig.shutter is closed')
})
