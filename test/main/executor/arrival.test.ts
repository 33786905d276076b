import { expect, test } from 'vitest'
import { seededRandom } from '../../../common/random.ts'
import { openLab } from '../../support/open-lab.ts'
import { makeRig } from '../../support/rig.ts'
import { virtualTime } from '../../support/virtual-time.ts'

/** A lab whose rig.knob reads `respond(target, seconds since the write, where it began)`. */
async function knobLab(keys, respond = (target) => target, { start = 0, labKeys } = {}) {
  const time = virtualTime()
  const written = []
  let move = { from: start, at: 0 }

  const seconds = () => (time.clock.elapsed() - move.at) / 1000
  const value = () => (written.length > 0 ? respond(written.at(-1), seconds(), move.from) : start)
  const knob = {
    kind: 'number',
    description: 'A knob',
    unit: 'deg',
    timeoutMs: 3_600_000,
    read: async () => ({ value: value(), at: Date.now(), quality: 'good' }),
    async write(target) {
      move = { from: value(), at: time.clock.elapsed() }
      written.push(target)
    },
    ...keys,
  }
  const lab = await openLab({ rig: makeRig({ more: { knob } }), time, keys: labKeys })

  async function set(target) {
    const run = await lab.api.call({ tool: 'rig.set', input: { knob: target } })
    while (lab.store.runs.get(run.id).status === 'running') await lab.pass(200)
    return lab.calls(run)[0]
  }
  return { ...lab, set, written, seconds }
}

const ringing = (period, damping) => (target, t, from) => {
  const phase = (2 * Math.PI * t) / period
  return target + (from - target) * Math.exp(-damping * phase) * Math.cos(phase)
}

test.each([
  [1, 0.1, { canStop: false }],
  [4, 0.05, { canStop: false }],
  [60, 0.3, { canStop: false }],
  [2, 0.1, undefined],
  [20, 0.2, undefined],
])('ringing of period %d s and damping %d has died away when a set ends', async (...given) => {
  const [period, damping, follows] = given
  const respond = ringing(period, damping)
  const lab = await knobLab({ tolerance: 1, follows }, respond)
  expect((await lab.set(50)).status).toBe('succeeded')

  const later = Array.from({ length: 200 }, (_, i) => lab.seconds() + (i * period) / 100)
  expect(Math.max(...later.map((t) => Math.abs(respond(50, t, 0) - 50)))).toBeLessThanOrEqual(1)
})

test('a readback that never stops swinging leaves the set in doubt', async () => {
  const keys = { tolerance: 1, follows: { canStop: false }, timeoutMs: 20_000 }
  const lab = await knobLab(keys, ringing(2, 0))
  expect((await lab.set(50)).status).toBe('in-doubt')
})

test('a readback may flicker by its last digit while it holds', async () => {
  const keys = { tolerance: 0.05, resolution: 0.1, follows: { canStop: false } }
  const lab = await knobLab(keys, (target, t) => target + (Math.floor(t * 5) % 2) / 10)
  expect(await lab.set(50)).toMatchObject({ status: 'succeeded', result: { knob: 50 } })
})

test.each([
  [[-1e300, 1e300], 5],
  [[-1e6, 1e6], 5],
  [[-1e4, 1e4], 1],
  [[0, 5000], 0.2],
  [[-1, 1], 1e-5],
  [undefined, 1e-9],
])('within limits of %j, a stuck move to %d fails', async (limits, target) => {
  const lab = await knobLab({ limits }, () => 0)
  expect((await lab.set(target)).reason).toMatch(/was sent to .*, but reads 0 deg/)
  expect((await lab.set(target)).status).toBe('failed')
})

test('noise within the usual tolerance fails neither a small step nor none', async () => {
  const random = seededRandom('readback')
  const lab = await knobLab({ limits: [0, 5000] }, (target) => target + random.between(-0.1, 0.1))

  for (const target of [100, 100, 100.2, 100.21, 100.21]) {
    expect((await lab.set(target)).status).toBe('succeeded')
  }
})

test('a stage with coarse steps may be sent less than one of them', async () => {
  const stepped = (target) => Math.round(target / 0.005) * 0.005
  const lab = await knobLab({ limits: [-50, 50] }, stepped)

  for (const target of [1.0017, 1.0021, 1.0009]) {
    expect((await lab.set(target)).status).toBe('succeeded')
  }
})

test('a readback with a steady offset may be sent to where it already is', async () => {
  const lab = await knobLab({ limits: [0, 30] }, (target) => target + 0.0004, { start: 0.0004 })
  for (const target of [0, 0.001, 0]) expect((await lab.set(target)).status).toBe('succeeded')
})

/** Noise that is drawn afresh only every so many seconds, as a sensor updates. */
function noiseOf(deviation, everySeconds) {
  return (t) => {
    const random = seededRandom('noise', Math.floor(t / everySeconds))
    return deviation * [1, 2, 3].reduce((sum) => sum + random.between(-1, 1), 0)
  }
}

test.each([
  ['half the tolerance', { tolerance: 0.1 }, 0.05],
  ['a count of a register', { tolerance: 0.05, resolution: 0.1 }, 0.1],
  ['several digits, within wide limits', { limits: [-1e300, 1e300], resolution: 0.01 }, 0.05],
])('after a long ramp, noise of %s does not keep a set from ending', async (_, keys, deviation) => {
  const noise = noiseOf(deviation, 0.1)
  const ramp = (target, t) => target * Math.min(t / 30, 1) + noise(t)
  const lab = await knobLab({ ...keys, follows: { canStop: false }, timeoutMs: 90_000 }, ramp)

  expect((await lab.set(50)).status).toBe('succeeded')
  expect(lab.seconds()).toBeLessThan(80)
})

test('noise that is slow to show fails no small step', async () => {
  const noise = noiseOf(0.01, 0.5)
  const lab = await knobLab({ limits: [0, 500] }, (target, t) => target + 0.01 + noise(t))
  expect((await lab.set(0.01)).status).toBe('succeeded')
})

test.each([
  [{ limits: [-1e300, 1e300], resolution: 0.1 }, 0.1, 0, 'failed'],
  [{ limits: [-1e300, 1e300], resolution: 0.001 }, 100, 100.003, 'succeeded'],
  [{ limits: [-1e300, 1e300], resolution: 0.001 }, 100, 99.7, 'failed'],
  [{ limits: [-1e4, 1e4] }, 100, 98.5, 'failed'],
  [{ limits: [0, 500] }, 0.05, 0.04, 'succeeded'],
])('with %j, a move to %d that ends at %d has %s', async (keys, target, end, status) => {
  const lab = await knobLab(keys, () => end)
  expect((await lab.set(target)).status).toBe(status)
})

const encoder = (target) => (target - 0.001 + 3600) % 360
const table = (keys, options) => knobLab({ wraps: 360, tolerance: 0.01, ...keys }, encoder, options)

test('an axis that wraps turns the short way, as the card and maxStep both know', async () => {
  const lab = await table({}, { start: 359, labKeys: { maxStep: { 'rig.knob': 10 } } })

  expect((await lab.set(4)).summary).toBe('Set rig.knob 359 → 4 deg (turning by 5 deg)')
  expect((await lab.set(0)).result.knob).toBeCloseTo(359.999)
  expect((await lab.set(20)).reason).toContain('a step of 20')
  expect(lab.written).toEqual([364, 360])
})

test('it turns the long way where the limits bar the short one', async () => {
  const lab = await table({ limits: [0, 360] }, { start: 359 })
  await lab.set(4)
  expect(lab.written).toEqual([4])
})

test('at the end of several turns, it goes back by less than one', async () => {
  const lab = await knobLab({ wraps: 360, limits: [-720, 720] }, undefined, { start: 680 })
  await lab.set(130)
  expect(lab.written).toEqual([490])
})

test('optimize begins across the seam, and not by going round', async () => {
  const lab = await table({}, { start: 350 })
  const input = { parameters: { 'rig.knob': [-20, 20] }, maxStep: { 'rig.knob': 8 }, budget: 3 }
  await lab.settled(
    await lab.approved('optimize', { ...input, measure: 'rig.signal', goal: 'max' }),
  )

  expect(Math.min(...lab.written)).toBeGreaterThanOrEqual(340)
  expect(Math.max(...lab.written)).toBeLessThanOrEqual(380)
})

test('a relative turn is made in full, also when it is planned again from its record', async () => {
  const lab = await table({}, { start: 10 })
  const { sent } = await lab.set({ by: 700 })
  await lab.set({ exactly: 10 })
  await lab.set(sent.knob)
  expect(lab.written).toEqual([710, 10, 710])
})

test("a scan across the seam records each place on its target's turn", async () => {
  const lab = await table({})
  const axes = [{ parameter: 'rig.knob', from: 0, to: 360, points: 4 }]
  await lab.settled(await lab.approved('scan', { axes, measure: 'rig.signal' }))

  const places = lab.store.measurements.where('true').map(({ position }) => position[0].value)
  expect(places).toEqual([-0.001, 119.999, 239.999, 359.999].map((at) => expect.closeTo(at, 6)))
})
