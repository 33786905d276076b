import { expect, test } from 'vitest'
import { z } from 'zod'
import { drivers } from '../../../instruments/drivers.ts'
import { openLab, sweep } from '../../support/open-lab.ts'
import { makeRig, untilAborted } from '../../support/rig.ts'
import { virtualTime } from '../../support/virtual-time.ts'

const good = (value) => ({ value, at: Date.now(), quality: 'good' })
const gauge = (read, more) => ({ kind: 'number', description: 'A gauge', unit: '', read, ...more })

/** Each point's values, or its mark. Time passes meanwhile. */
async function scanned(lab, input) {
  const { id } = await lab.approved('scan', input)
  while (['running', 'waiting'].includes(lab.store.runs.get(id).status)) await lab.pass(1000)
  expect(lab.store.runs.get(id).error).toBe(null)

  const points = lab.store.measurements.where('run = ? ORDER BY id', id)
  return points.map(({ values, mark }) => mark ?? values[0].value)
}

/** A lab with the rig, and an instrument for each detector. */
function labWith(rig, detectors, options = {}) {
  const named = Object.entries(detectors).map(([name, counts]) => {
    const instrument = {
      description: 'A counter',
      parameters: {},
      detectors: { counts: { description: 'Counts', unit: '', ...counts } },
      stop: async () => {},
    }
    return [name, async () => ({ options: z.strictObject({}), connect: async () => instrument })]
  })
  const instruments = Object.fromEntries(
    ['rig', ...Object.keys(detectors)].map((driver) => [driver, { driver }]),
  )
  return openLab({ rig, drivers: Object.fromEntries(named), keys: { instruments, ...options } })
}

test('what an exposure produces is read after it', async () => {
  let total = 0
  const rig = makeRig({ more: { total: gauge(async () => good(total)) } })
  rig.on.expose = async () => {
    total = 10 * rig.values.z
  }
  const lab = await openLab({ rig })

  expect(await scanned(lab, sweep(3, { imager: 'rig', measure: 'rig.total' }))).toEqual([
    10, 20, 30,
  ])
  const measure = ['rig.total', { sharpness: 'rig' }]
  await scanned(lab, sweep(2, { measure }))
  expect(lab.store.measurements.first('true ORDER BY id DESC').values[0].value).toBe(20)
})

test("two instruments' detectors count at the same time, after the move", async () => {
  const rig = makeRig()
  let meeting = Promise.withResolvers()
  let arrived = 0

  // Neither count ends until the other has begun.
  const counter = (name) => ({
    setCountTime: async (seconds) => void rig.ledger.push(`${name} ${seconds} s`),
    async trigger() {
      const { promise, resolve } = meeting
      if (++arrived % 2 === 0) {
        meeting = Promise.withResolvers()
        resolve()
      }
      await promise
    },
    read: async () => good(10 * rig.values.z + arrived),
  })
  const lab = await labWith(rig, { a: counter('a'), b: counter('b') })

  const input = sweep(2, { measure: ['a.counts', 'b.counts'], countTime: 2 })
  expect(await scanned(lab, input)).toEqual([12, 24])
  expect(rig.ledger).toEqual(['z=1', 'a 2 s', 'b 2 s', 'z=2', 'a 2 s', 'b 2 s'])
})

test('a count is an exposure: it is granted, and not repeated unasked', async () => {
  let triggers = 0
  const trigger = async (operation) => ++triggers === 2 && untilAborted(operation)
  const counts = { trigger, setCountTime: async () => {}, read: async () => good(1) }
  const lab = await labWith(makeRig(), { a: counts })

  const input = sweep(4, { measure: 'a.counts', countTime: 2 })
  const run = await lab.api.start({ workflow: 'scan', input })
  expect((await lab.question()).body.lines).toContain('Count with a, up to 4 times.')
  await lab.answer('approve')

  await expect.poll(() => triggers).toBe(2)
  await lab.api.stop()
  expect((await lab.resume(run)).status).toBe('waiting')
  expect(triggers).toBe(2)

  await lab.answer('fail')
  await lab.settled(run)
  expect(lab.store.measurements.where('true')).toHaveLength(1)
})

test("count times are spent from the lab's budget", async () => {
  const counts = {
    trigger: async () => {},
    setCountTime: async () => {},
    read: async () => good(1),
  }
  const lab = await labWith(makeRig(), { a: counts }, { budget: { exposure: '7s' } })

  const run = await lab.approved('scan', sweep(4, { measure: 'a.counts', countTime: 2 }))
  expect((await lab.settled(run)).error).toContain('spent 6 s of its 7 s of exposure')
})

test.each([9.9e37, -9.9e37, 9.91e37, Math.fround(9.9e37)])('%d is a marked point', async (code) => {
  const rig = makeRig({ more: { meter: gauge(async () => good(rig.values.z === 2 ? code : 1)) } })
  const counts = { trigger: async () => {}, read: async () => good(rig.values.z === 2 ? code : 1) }
  const lab = await labWith(rig, { a: counts })

  for (const measure of ['rig.meter', 'a.counts']) {
    expect(await scanned(lab, sweep(3, { measure }))).toEqual([1, `${measure} was overloaded.`, 1])
  }
})

/** `arrange(rig, publish, clock)` sets up whatever updates rig.meter. */
async function meterLab(arrange) {
  const time = virtualTime()
  let last = { value: 0, at: time.clock.now() }
  const meter = gauge(async () => good(last.value), { updatedAt: async () => last.at })
  const rig = makeRig({ more: { meter } })

  const publish = (value) => {
    last = { value, at: time.clock.now() }
  }
  const stop = arrange(rig, publish, time.clock)
  return { ...(await openLab({ rig, time })), stop }
}

/** Each value is of z as it was when that count began. */
const runningFreely = (periodMs) => (rig, publish, clock) => {
  let begun = 0
  return clock.every(periodMs, () => {
    publish(begun)
    begun = 10 * rig.values.z
  })
}

const following = (lagMs) => (rig, publish, clock) => {
  rig.on.write = async (name, target) => {
    rig.values[name] = target
    if (lagMs === 0) publish(10 * target)
    else void clock.sleep(lagMs).then(() => publish(10 * target))
  }
}

test.each([
  ['runs freely, twice a second', runningFreely(500)],
  ['runs freely, every 10 s', runningFreely(10_000)],
  ['follows a move at once', following(0)],
  ['follows a move a second later', following(1000)],
])('a meter that %s is read after each move', async (_, arrange) => {
  const lab = await meterLab(arrange)
  expect(await scanned(lab, sweep(5, { measure: 'rig.meter' }))).toEqual([10, 20, 30, 40, 50])
})

test('each repeat reads another update of a meter that runs freely', async () => {
  const lab = await meterLab(runningFreely(500))
  const run = await lab.approved('scan', sweep(1, { measure: 'rig.meter', repeats: 4 }))
  await expect.poll(() => lab.store.runs.get(run.id).status, { timeout: 20_000 }).toBe('completed')

  const updates = lab
    .calls(run)
    .filter(({ tool }) => tool === 'rig.read')
    .map(({ endedAt }) => endedAt)
  expect(updates).toHaveLength(4)
  expect(updates[3] - updates[0]).toBeGreaterThan(1400)
})

test('once a value is known to follow moves, it is not waited for', async () => {
  const lab = await meterLab(following(0))
  await scanned(lab, sweep(3, { measure: 'rig.meter' }))

  const { sleep } = lab.clock
  const polls = []
  lab.clock.sleep = (ms, ...rest) => polls.push(ms) && sleep.call(lab.clock, ms, ...rest)
  const axes = [{ parameter: 'rig.z', from: 4, to: 9, points: 6 }]
  const run = await lab.settled(await lab.approved('scan', { axes, measure: 'rig.meter' }))
  expect(run.status).toBe('completed')
  expect(polls.filter((ms) => ms < 100)).toEqual([])
})

test('a meter that stops running gives marked points', async () => {
  const lab = await meterLab(runningFreely(500))
  await scanned(lab, sweep(2, { measure: 'rig.meter' }))
  lab.stop()

  const stale = 'rig.meter was stale.'
  expect(await scanned(lab, sweep(3, { measure: 'rig.meter' }))).toEqual([stale, stale, stale])
})

test('a driver that remembers its readings is waited for, by their times', async () => {
  let [last, begun] = [good(0), 0]
  const rig = makeRig({ more: { meter: gauge(async () => last) } })
  const timer = setInterval(() => {
    last = { ...good(begun), at: Date.now() - 1 }
    begun = 10 * rig.values.z
  }, 50)
  const lab = await openLab({ rig })

  await lab.settled(await lab.approved('scan', sweep(3, { measure: 'rig.meter' })))
  clearInterval(timer)
  const points = lab.store.measurements.where('true')
  expect(points.map(({ values }) => values[0].value)).toEqual([10, 20, 30])
})

test("the simulated spectrometer's ion chambers give its absorption", async () => {
  const xas = { driver: 'simulated-spectrometer', travelMs: false }
  const lab = await openLab({ keys: { instruments: { xas } }, drivers })
  const axes = [{ parameter: 'xas.energy', from: 7100, to: 7140, points: 3 }]
  await scanned(lab, { axes, measure: ['xas.i0', 'xas.it', 'xas.signal'], countTime: 1 })

  for (const { values } of lab.store.measurements.where('true')) {
    const [i0, it, signal] = values.map(({ value }) => value)
    expect(i0 / 1e7).toBeCloseTo(1, 2)
    expect(Math.log(i0 / it)).toBeCloseTo(signal, 1)
  }
})

test("the simulated microscope's counter sees the shutter", async () => {
  const scope = { driver: 'simulated-microscope' }
  const lab = await openLab({ keys: { instruments: { scope } }, drivers })
  const count = async () => (await lab.call('scope.count', { countTime: 0.01 })).result.counts

  expect(await count()).toBeGreaterThan(20)
  await lab.call('scope.set', { shutter: 'closed' })
  expect(await count()).toBe(0)
})

test('a monitor counts afresh for each reading', async () => {
  let triggers = 0
  const counts = { trigger: async () => void triggers++, read: async () => good(triggers) }
  const lab = await labWith(makeRig(), { a: counts })

  const run = await lab.approved('monitor', { measure: 'a.counts', interval: '100ms', count: 3 })
  await expect.poll(() => lab.store.runs.get(run.id).result).toMatchObject({ last: 3 })
})

test('a pause during a count lets every detector finish, and repeats none', async () => {
  const rig = makeRig()
  const ending = Promise.withResolvers()
  const counter = (name) => ({
    async trigger() {
      rig.ledger.push(name)
      await ending.promise
    },
    read: async () => good(rig.values.z),
  })
  const lab = await labWith(rig, { a: counter('a'), b: counter('b') })
  const run = await lab.approved('scan', sweep(2, { measure: ['a.counts', 'b.counts'] }))

  await lab.sent('b')
  await lab.api.pause({ run: run.id })
  ending.resolve()
  expect((await lab.settled(run)).status).toBe('paused')
  expect((await lab.resume(run)).status).toBe('completed')
  expect(rig.ledger).toEqual(['z=1', 'a', 'b', 'z=2', 'a', 'b'])
})
