import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { placeAlong, pointsAlong } from '../../../main/workflows/scan/axis.ts'
import { hutch } from '../../support/hutch.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'
import { bell } from '../analysis/scan-curves.ts'

const placesOf = (axis) => Array.from({ length: pointsAlong(axis) }, (_, i) => placeAlong(axis, i))
const region = (from, to, step, countTime) => ({ from, to, step, countTime })
const z = (more) => ({ parameter: 'rig.z', ...more })

const ratio = { ratio: 'io-1.det / io-1.i0' }
const centring = { shape: 'peak', moveTo: 'centre' }
const flat = () => ({ det: 10, i0: 5 })

/** A peak in the ratio, in a beam that flickers. */
const peakAt = (centre) => (at) => {
  const i0 = 1000 * (1 + 0.5 * Math.sin(at.nth))
  return { i0, det: i0 * (0.1 + bell(at.z, centre, 1.5)) }
}

test.for([
  [
    [region(0, 0.3, 0.1), region(0.3, 0.4, 0.05)],
    [0, 0.1, 0.2, 0.3, 0.35, 0.4],
  ],
  [
    [region(7112.3, 7112, 0.1), region(7112, 7110, -1)],
    [7112.3, 7112.2, 7112.1, 7112, 7111, 7110],
  ],
  [
    [region(0, 1, 0.4), region(2, 3, 5)],
    [0, 0.4, 0.8, 1, 2, 3],
  ],
  [
    [region(0, 1, 0.333), region(1, 1, 1)],
    [0, 0.333, 0.666, 1],
  ],
])('the regions %j are visited at %j', ([regions, places]) => {
  expect(placesOf({ regions })).toEqual(places)
})

test('regions that meet never repeat a place, pass their end or step too far', () => {
  const hundredths = (min, max) => fc.integer({ min, max })
  const parts = fc.array(fc.tuple(hundredths(1, 500), hundredths(1, 90)), { minLength: 1 })

  fc.assert(
    fc.property(hundredths(-1e6, 1e6), fc.constantFrom(1, -1), parts, (start, sign, all) => {
      let end = start
      const regions = all.map(([span, step]) => {
        end += sign * span
        return region((end - sign * span) / 100, end / 100, step / 100)
      })
      const places = placesOf({ regions })
      const steps = places.slice(1).map((place, index) => sign * (place - places[index]))

      expect([places[0], places.at(-1)]).toEqual([start / 100, end / 100])
      expect(steps.filter((step) => step < 0.009 || step > 0.91)).toEqual([])
      expect(places.filter((place) => place !== Number(place.toFixed(2)))).toEqual([])
    }),
    { seed: 1 },
  )
})

test('each region counts for its own time, and a derived signal can divide by it', async () => {
  const lab = await hutch({ rates: ({ seconds }) => ({ det: 10 * seconds, i0: 5 * seconds }) })
  const { result, title } = await lab.run('scan', {
    axes: [z({ regions: [region(0, 2, 1), region(2, 3, 0.5, 4), region(3, 5, 2)] })],
    countTime: 0.5,
    measure: 'io-1.det',
    derive: { ...ratio, rate: 'io-1.det/countTime', 'mu-x': '-log(ratio) + 0*rig.z' },
    sample: 'foil 3',
  })

  expect(title).toBe('Scan foil 3: rig.z 0 → 5 (6 points)')
  expect(lab.scaler.times).toEqual([0.5, 0.5, 0.5, 4, 4, 0.5])
  expect(result.data).toEqual({
    'rig.z': [0, 1, 2, 2.5, 3, 5],
    'io-1.det': [5, 5, 5, 40, 40, 5],
    'io-1.i0': [2.5, 2.5, 2.5, 20, 20, 2.5],
    ratio: Array(6).fill(2),
    rate: Array(6).fill(10),
    'mu-x': Array(6).fill(-Math.LN2),
    countTime: lab.scaler.times,
  })
  const units = lab.store.measurements.get(1).values.map(({ unit }) => unit)
  expect(units.slice(0, 4)).toEqual(['counts', 'counts', '', 'counts/s'])
})

test('repeats give the mean and its standard error, of a ratio too', async () => {
  const counts = [2, 4, 9, 6, 6, 6]
  const lab = await hutch({ rates: ({ nth }) => ({ det: 3 * counts[nth], i0: counts[nth] }) })
  const input = { axes: [z({ values: [5, -1] })], repeats: 3, derive: ratio }
  const { result } = await lab.run('scan', input)

  expect(lab.rig.ledger).toEqual(['z=5', 'z=-1'])
  expect(result.data).toMatchObject({ 'io-1.i0': [5, 6], ratio: [3, 3] })
  expect(result.errors).toMatchObject({ 'io-1.i0': [Math.sqrt(13 / 3), 0], ratio: [0, 0] })
})

test('a division by zero or a doubted reading marks its point, and derives no value', async () => {
  const lab = await hutch({
    rates({ nth }) {
      lab.scaler.quality.det = nth === 2 ? 'stale' : 'good'
      return { det: 6, i0: nth === 1 ? 0 : 3 }
    },
  })
  const derive = { ...ratio, inverse: '1 / ratio' }
  const { result } = await lab.run('scan', { axes: [z({ values: [1, 2, 3, 4] })], derive })

  expect(result).toMatchObject({
    data: { ratio: [2, null, null, 2], inverse: [0.5, null, null, 0.5] },
    marked: [1, 2],
  })
  expect(lab.store.measurements.get(2).mark).toContain('ratio has no value: it divides by zero.')
})

test('axes that move together end on the centre together, and may be one side of a map', async () => {
  const lab = await hutch({ rates: peakAt(1.3) })
  const twice = { parameter: 'rig.x', from: -8, to: 12, points: 21, together: true }
  const axes = [z({ from: -4, to: 6, points: 21 }), twice]
  const { result } = await lab.run('scan', { axes, derive: ratio, fit: centring })

  expect(result.data['rig.x']).toEqual(result.data['rig.z'].map((theta) => 2 * theta))
  expect(result.movedTo).toEqual({
    'rig.z': expect.closeTo(1.3, 6),
    'rig.x': expect.closeTo(2.6, 6),
  })

  lab.rig.ledger.length = 0
  const pair = [z({ values: [1, 2] }), { parameter: 'rig.x', values: [2, 4], together: true }]
  await lab.run('scan', { axes: [{ parameter: 'rig.y', values: [7, 8] }, ...pair], derive: ratio })
  expect(lab.rig.ledger.join(' ')).toBe('y=7 z=1 x=2 z=2 x=4 y=8 z=1 x=2')
})

test('an alignment ends on the peak, from below as its backlash asks', async () => {
  const lab = await hutch({ rates: peakAt(10.7), rig: makeRig({ overshoot: 2 }) })
  lab.rig.values.z = 10.1
  const axes = [z({ from: -3, to: 3, points: 21, relative: true })]
  const run = await lab.run('scan', { axes, derive: ratio, fit: centring, returnToStart: true })

  expect(run.result.fit).toMatchObject({
    reliable: true,
    signal: 'ratio',
    centre: expect.closeTo(10.7, 6),
    fwhm: expect.closeTo(1.5, 6),
  })
  expect(run.result.data['rig.z'].slice(0, 3)).toEqual([7.1, 7.4, 7.7])
  const last = lab.rig.ledger.slice(-2).map((entry) => Number(entry.slice(2)))
  expect(last).toEqual([expect.closeTo(8.7, 6), expect.closeTo(10.7, 6)])
})

test('with no reliable fit, a relative axis goes back and the run warns', async () => {
  const lab = await hutch({ rates: peakAt(7) })
  lab.rig.values.z = 4
  const axes = [z({ from: -3, to: 3, points: 21, relative: true })]
  const run = await lab.run('scan', { axes, derive: ratio, fit: centring })

  expect(run).toMatchObject({
    ending: 'warning',
    result: { fit: { reliable: false, centre: null } },
  })
  expect(run.result.warning).toContain('no whole peak')
  expect(lab.rig.values.z).toBe(4)
})

test.for(['io-1.det', 'ratio'])(
  'count times that differ put no step into a fit of %s',
  async (signal) => {
    const lab = await hutch({
      rates: (at) => ({ det: at.seconds * (5 + 9 * bell(at.z, 0.4, 2)), i0: at.seconds }),
    })
    const regions = [region(-5, 0, 0.5, 1), region(0, 2, 0.2, 5), region(2, 5, 0.5, 2)]
    const fit = { shape: 'peak', signal }
    const { result } = await lab.run('scan', { axes: [z({ regions })], derive: ratio, fit })

    expect(result.fit.centre).toBeCloseTo(0.4, 6)
    expect(lab.rig.values.z).toBe(5)
  },
)

test('a queued relative scan is about where the one before it ends', async () => {
  const lab = await hutch({ rates: peakAt(12) })
  const first = { axes: [z({ from: 8, to: 16, points: 17 })], derive: ratio, fit: centring }
  const second = { axes: [z({ values: [-1, 1], relative: true })], derive: ratio }

  const before = await lab.api.start({ workflow: 'scan', input: first })
  await lab.question()
  const queued = await lab.api.start({ workflow: 'scan', input: second, queue: true })
  const card = lab.store.questions.open().find(({ run }) => run === queued.id)
  expect(card.body.lines[0]).toContain('within -1 to 1 um from where it begins')

  await lab.api.answer({ question: card.id, answer: { kind: 'approve' } })
  await lab.answer('approve')
  await lab.settled(before)
  await expect.poll(() => lab.store.runs.get(queued.id).status).toBe('completed')

  const { data } = lab.store.runs.get(queued.id).result
  expect(data['rig.z']).toEqual([expect.closeTo(11, 6), expect.closeTo(13, 6)])
  expect(lab.rig.values.z).toBeCloseTo(12, 6)
})

test('a relative scan that would now pass a limit fails before it moves', async () => {
  const lab = await hutch({ rates: flat })
  const input = { axes: [z({ values: [-2, 2], relative: true })], derive: ratio }
  const run = await lab.api.start({ workflow: 'scan', input })
  await lab.question()
  lab.rig.values.z = 49
  await lab.answer('approve')

  expect((await lab.settled(run)).error).toContain('51 um is outside the limits')
  expect(lab.rig.ledger).toEqual([])
})

test('neither a restart nor a branch shifts a relative scan', async () => {
  const first = await hutch({ rates: flat })
  first.rig.values.z = 45
  const axes = [z({ from: -4, to: 4, points: 5, relative: true })]
  once(first.rig, 'write', untilAborted, 4)
  const run = await first.approved('scan', { axes, derive: ratio })
  await first.sent('z=47')
  await first.api.stop()

  const lab = await first.reopen()
  const resumed = await lab.resume(run)
  expect(resumed.result.data['rig.z']).toEqual([41, 43, 45, 47, 49])
  expect(lab.rig.values.z).toBe(45)

  await lab.call('rig.set', { z: 49 })
  const checkpoint = lab.store.checkpoints.first('run = ? AND step = 2', run.id).id
  const branch = await lab.api.resume({ run: run.id, from: checkpoint })
  expect((await lab.question()).body.lines[0]).toContain('Set rig.z within 41 to 49 um')
  await lab.answer('approve')
  expect((await lab.settled(branch)).result.data['rig.z']).toEqual([41, 43, 45, 47, 49])
  expect(lab.rig.values.z).toBe(45)
})

test('a relative stage axis carries its images along', async () => {
  const lab = await hutch({ rates: flat })
  const axes = [{ parameter: 'rig.x', values: [-1, 1], relative: true }]
  const run = await lab.api.start({ workflow: 'scan', input: { axes, imager: 'rig' } })
  await lab.question()
  lab.rig.values.x = 20
  await lab.answer('approve')

  expect((await lab.settled(run)).status).toBe('completed')
  expect(lab.rig.ledger).toEqual(['x=19', 'image@19,0', 'x=21', 'image@21,0', 'x=20'])
})

test('a long scan lists 1,000 points with both ends, and is fitted on all', async () => {
  const lab = await hutch({ rates: flat })
  const { id } = await lab.approved('scan', {
    axes: [z({ from: -21, to: 21, points: 2101 })],
    derive: { bell: '0.5 ^ (((rig.z - 3.3) / 0.2) ^ 2)' },
    fit: centring,
  })
  await expect.poll(() => lab.store.runs.get(id).status, { timeout: 60_000 }).toBe('completed')
  const { data, fit } = lab.store.runs.get(id).result

  expect([data.bell.length, data['rig.z'][0], data['rig.z'][999]]).toEqual([1000, -21, 21])
  expect(fit.centre).toBeCloseTo(3.3, 4)
}, 60_000)

const line = z({ from: 0, to: 1, points: 9 })

test.for([
  [{ axes: [z({ from: 0, to: 1 })] }, 'axes.0.points is missing'],
  [{ axes: [{ ...line, values: [1] }] }, 'axes.0 takes one of these'],
  [{ axes: [z({ regions: [region(0, 1, 0)] })] }, "step can't be 0"],
  [{ axes: [z({ regions: [region(0, 1, -1)] })] }, 'the region goes upward'],
  [{ axes: [z({ regions: [region(0, 1, 1e-300)] })] }, 'limit is 10000000 points'],
  [{ axes: [z({ regions: [region(0, 1, 1, 2), region(1, 2, 1)] })] }, 'give the scan a countTime'],
  [{ axes: [z({ values: [0, 99, 1] })] }, '99 um is outside the limits'],
  [{ axes: [line, { parameter: 'rig.x', values: [1], together: true }] }, 'has 9 and rig.x has 1'],
  [{ axes: [line, { parameter: 'rig.x', values: [1, 2] }], fit: centring }, 'needs one axis'],
  [{ fit: { ...centring, signal: 'ratoi' } }, 'no "ratoi". Did you mean ratio?'],
  [{ fit: { ...centring, moveTo: 'center' } }, 'expected "centre"'],
  [{ derive: { r: 'io-1.det / io-1.io' } }, 'no signal "io-1.io". Did you mean io-1.i0?'],
  [{ derive: { a: 'b', b: '1' } }, 'b must be derived before'],
  [{ derive: { 'rig.z': '1' } }, 'the name rig.z is taken'],
  [{ derive: { a: 'rig.shutter + 1' } }, 'is a choice'],
  [{ derive: { 'a b': '1' } }, "can't be a name"],
])('refuses %j before anything moves', async ([changed, message]) => {
  const lab = await hutch({ rates: flat })
  const input = { axes: [line], derive: ratio, ...changed }
  await expect(lab.api.start({ workflow: 'scan', input })).rejects.toThrow(message)
})

test('a derived signal is a measure for optimize, adaptive-scan and monitor', async () => {
  const lab = await hutch({ rates: peakAt(1) })
  const named = { measure: 'ratio', derive: ratio }

  const tuning = { parameters: { 'rig.z': [-1, 3] }, goal: 'max', budget: 12, minGain: 0 }
  const { result: best } = await lab.run('optimize', { ...tuning, ...named })
  expect(best.best['rig.z']).toBeCloseTo(1, 0.5)
  expect(lab.scaler.times).toHaveLength(12)

  const range = { parameter: 'rig.z', range: [-1, 3], budget: 8 }
  const { id } = await lab.run('adaptive-scan', { ...range, measure: ratio.ratio })
  for (const { position, values } of lab.store.measurements.where('run = ?', id)) {
    expect(values.map(({ name }) => name)).toEqual([ratio.ratio, 'io-1.det', 'io-1.i0'])
    expect(values[0].value).toBeCloseTo(0.1 + bell(position[0].value, 1, 1.5))
  }

  await lab.call('rig.set', { z: 1 })
  const { result } = await lab.run('monitor', { ...named, interval: '1s', count: 1, max: 1 })
  expect(result).toMatchObject({ last: expect.closeTo(1.1), anomaly: 'ratio read 1.1, above 1.' })
})
