import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { beamline } from '../../support/beamline.ts'
import { HOUR_MS } from '../../support/clock.ts'
import { openLab, sweep } from '../../support/open-lab.ts'
import { makeRig, once } from '../../support/rig.ts'

const ALLOW = { approval: { '*': 'allow' } }
const TIME_LAPSE = { imager: 'rig', sites: [{ x: 0, y: 0 }], times: 3, every: 0.01 }

/** A rig with further writable parameters, each given by its `read`. */
function rigWith(reads, unit = 'K') {
  const described = {
    kind: 'number',
    description: '',
    unit,
    limits: [0, 500],
    write: async () => {},
  }
  const more = Object.entries(reads).map(([name, read]) => {
    const reading = async () => ({ value: await read(), at: Date.now(), quality: 'good' })
    return [name, { ...described, read: reading }]
  })
  return makeRig({ more: Object.fromEntries(more) })
}

async function timeLapse(rig, duringSleep = () => {}) {
  const lab = await openLab({ rig, keys: ALLOW })
  const run = await lab.api.start({ workflow: 'survey', input: TIME_LAPSE })
  await expect.poll(() => lab.store.checkpoints.first(`label LIKE '%is due%'`)).toBeDefined()
  await duringSleep(lab)
  return { lab, run: await lab.settled(run) }
}

/** Goes round these values, a reading each. */
function cycling(...values) {
  let count = 0
  return () => values[count++ % values.length]
}

test('twelve hours of a time lapse on the simulator keep their pace', async () => {
  const instruments = { scope: { driver: 'simulated-microscope' } }
  const lab = await openLab({ keys: { instruments, ...ALLOW } })
  const input = { imager: 'scope', sites: [{ x: 0, y: 0 }], times: 49, every: 15 }
  const run = await lab.api.start({ workflow: 'survey', input })
  await expect.poll(() => lab.store.checkpoints.first(`label LIKE '%is due%'`)).toBeDefined()

  await lab.pass(12 * HOUR_MS)

  expect(await lab.settled(run)).toMatchObject({ status: 'completed', result: { images: 49 } })
  const starts = lab.store.calls.where(`tool = 'scope.acquire_image'`).map((call) => call.startedAt)
  const minutes = starts.map((at) => Math.round((at - starts[0]) / 60_000))
  expect(minutes).toEqual(Array.from({ length: 49 }, (_, round) => 15 * round))
})

test.each([
  ['a noisy heater', cycling(300, 311, 294, 306, 289), 'K'],
  ['a heater that creeps', () => 300 + Math.floor(performance.now() / 500) / 10, 'K'],
  ['a heater on a ramp', () => performance.now() / 20, 'K'],
  ['a piezo that jitters', cycling(10, 10.4, 9.7, 10.2, 9.6), 'um'],
])('a time lapse goes on beside %s', async (_name, read, unit) => {
  const { run } = await timeLapse(rigWith({ other: read }, unit))
  expect(run.status).toBe('completed')
})

test.each(['x', 'z'])('a move of %s during a short sleep is noticed', async (axis) => {
  const { lab } = await timeLapse(makeRig(), ({ rig }) => Object.assign(rig.values, { [axis]: 7 }))
  expect((await lab.question()).body.differences).toMatchObject([{ parameter: `rig.${axis}` }])
})

test('a setting that steps to another value during a sleep is noticed', async () => {
  let power = 100
  const { lab } = await timeLapse(rigWith({ power: () => power }, 'mW'), () => {
    power = 200
  })
  expect((await lab.question()).body.differences).toMatchObject([{ was: 100, now: 200 }])
})

test('no frame waits for a parameter that hangs', async () => {
  let asked = 0
  const hung = () => new Promise(() => asked++)
  const { lab, run } = await timeLapse(rigWith({ hung }))

  expect(run.status).toBe('completed')
  expect(lab.store.frames.get(3).parameters).toMatchObject({ 'rig.z': 0, 'rig.shutter': 'open' })
  expect(asked).toBe(1)
})

test('many slow parameters are read one at a time beside the frames, each with its age', async () => {
  let [reads, underWay, most] = [0, 0, 0]
  async function slowly() {
    most = Math.max(most, ++underWay)
    await sleep(10)
    underWay--
    return ++reads && 1
  }
  const slow = Array.from({ length: 200 }, (_, index) => [`p${index}`, slowly])
  const lab = await openLab({ rig: rigWith(Object.fromEntries(slow)), keys: ALLOW })
  const input = sweep(5, { imager: 'rig' })
  await lab.settled(await lab.api.start({ workflow: 'scan', input }))

  const frame = lab.store.frames.get(5)
  expect(reads).toBeLessThan(5 * 200)
  expect(most).toBe(1)
  expect(frame.parameters).toMatchObject({ 'rig.z': 5, 'rig.p0': 1 })
  expect(frame.ages['rig.p0']).toBeGreaterThan(0)
  expect(frame.ages).not.toHaveProperty(['rig.z'])
})

test("while a run's call hangs, the operator and a monitor reach another instrument", async () => {
  const lab = await beamline({ keys: ALLOW })
  const arrival = Promise.withResolvers()
  once(lab.rig, 'expose', () => arrival.promise)
  await lab.api.start({ workflow: 'scan', input: sweep(1, { imager: 'rig' }) })
  await lab.sent('image@0,0')

  expect((await lab.call('ring.set', { x: 3 })).result).toEqual({ x: 3 })
  const input = { measure: 'ring.x', interval: '100ms', count: 1 }
  const monitor = await lab.api.start({ workflow: 'monitor', input })
  expect((await lab.settled(monitor)).result).toMatchObject({ last: 3 })
  arrival.resolve()
})

test("runs' acts go one at a time, also on different instruments", async () => {
  const lab = await beamline({ keys: ALLOW })
  const arrival = Promise.withResolvers()
  once(lab.rig, 'expose', () => arrival.promise)
  await lab.api.start({ workflow: 'scan', input: sweep(1, { imager: 'rig' }) })
  await lab.sent('image@0,0')

  const axes = [{ parameter: 'ring.x', from: 1, to: 2, points: 2 }]
  const second = await lab.api.start({ workflow: 'scan', input: { axes, measure: 'ring.x' } })
  await lab.aWhile()
  expect(lab.ring.ledger).toEqual([])

  arrival.resolve()
  expect((await lab.settled(second)).status).toBe('completed')
})
