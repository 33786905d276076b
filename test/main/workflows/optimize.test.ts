import { expect, test } from 'vitest'
import { centrePixelOf, distance, pixelToStage } from '../../../common/frames/geometry.ts'
import { seededRandom } from '../../../common/random.ts'
import { gaussian } from '../../bench/optimize/objectives.ts'
import { killAndResume } from '../../support/kill-and-resume.ts'
import { minimising, objectiveRig } from '../../support/objective-rig.ts'
import { openLab } from '../../support/open-lab.ts'

const SQUARE = [
  [-5, 5],
  [-5, 5],
]
const bowl = ([x, y]) => 2 + (x - 1) ** 2 + 4 * (y + 2) ** 2

async function finished(lab, input) {
  const { id } = await lab.approved('optimize', input)
  await lab.engine.idle()
  expect(lab.store.runs.get(id)).toMatchObject({ status: 'completed', error: null })
  return {
    result: lab.store.runs.get(id).result,
    rows: lab.store.measurements.where('run = ?', id),
  }
}

async function minimise(rig, ranges, more) {
  return finished(await openLab({ rig }), minimising(ranges, more))
}

test('begins where it is, keeps to the budget, and ends at the best point', async () => {
  const rig = objectiveRig(bowl, [4, 3])
  const { result, rows } = await minimise(rig, SQUARE, { budget: 20, minGain: 0 })

  expect(rig.readAt).toHaveLength(20)
  expect(rig.readAt[0]).toEqual([4, 3])
  expect(rig.at).toEqual([expect.closeTo(1, 1), expect.closeTo(-2, 1)])
  expect(result).toMatchObject({
    outcome: 'budget-spent',
    best: { 'rig.p0': rig.at[0], 'rig.p1': rig.at[1] },
    value: bowl(rig.at),
    estimate: expect.closeTo(2, 1),
    start: { 'rig.p0': 4, 'rig.p1': 3 },
    evaluations: 20,
  })

  expect(rows.map(({ position }) => position.map(({ value }) => value))).toEqual(rig.readAt)
  expect(rows[0].values.map(({ name }) => name)).toEqual(['rig.count.signal', 'best so far'])
  expect(rows[19].values).toMatchObject([
    { value: bowl(rig.readAt[19]) },
    { value: Math.min(...rig.readAt.map(bowl)) },
    { name: 'predicted', value: expect.closeTo(bowl(rig.readAt[19]), 0) },
    { name: 'uncertainty', value: expect.any(Number) },
  ])
})

test('maximises a parameter, up to the very end of its range', async () => {
  const lab = await openLab()
  const input = {
    parameters: { 'rig.z': [-50, 50] },
    measure: 'rig.signal',
    goal: 'max',
    budget: 8,
  }
  expect((await finished(lab, input)).result).toMatchObject({ best: { 'rig.z': 50 }, value: 100 })
})

test.for([1, 2, 3])('a budget of %i is kept', async (budget) => {
  const rig = objectiveRig(bowl, [4, 3])
  await minimise(rig, SQUARE, { budget })
  expect(rig.readAt).toHaveLength(budget)
})

test('the seed alone chooses the points', async () => {
  const rigs = [7, 7, 8].map((seed) => ({ seed, rig: objectiveRig(bowl, [4, 3]) }))
  for (const { seed, rig } of rigs) await minimise(rig, SQUARE, { budget: 8, seed })

  expect(rigs[1].rig.readAt).toEqual(rigs[0].rig.readAt)
  expect(rigs[2].rig.readAt).not.toEqual(rigs[0].rig.readAt)
})

test('stops early once nothing is left to gain, and sooner if little matters', async () => {
  const exact = await minimise(objectiveRig(bowl, [4, 3]), SQUARE, { budget: 200 })
  expect(exact.result).toMatchObject({ outcome: 'converged', value: expect.closeTo(2, 2) })
  expect(exact.result.evaluations).toBeLessThan(60)

  const rough = await minimise(objectiveRig(bowl, [4, 3]), SQUARE, { budget: 200, minGain: 1 })
  expect(rough.result.evaluations).toBeLessThan(exact.result.evaluations)
  expect(rough.result.value).toBeLessThan(3)
})

test('from outside the ranges, it measures only inside them', async () => {
  const rig = objectiveRig(bowl, [40, 3])
  const { result } = await minimise(rig, SQUARE, { budget: 8 })

  expect(rig.readAt[0]).toEqual([5, 3])
  expect(Math.max(...rig.readAt.flat().map(Math.abs))).toBeLessThanOrEqual(5)
  expect(result.start).toEqual({ 'rig.p0': 40, 'rig.p1': 3 })
})

test('no move is longer than its cap, on the way in or while searching', async () => {
  const rig = objectiveRig(bowl, [9, 3])
  await minimise(rig, SQUARE, { budget: 35, maxStep: { 'rig.p0': 1, 'rig.p1': 2 } })

  expect(Math.max(...rig.moves[0])).toBeCloseTo(1, 12)
  expect(Math.max(...rig.moves[1])).toBeCloseTo(2, 12)
  expect(rig.readAt[0]).toEqual([5, 3])
  expect(bowl(rig.at)).toBeLessThan(2.05)
})

test('with no reading at all, it goes back to the start within the cap', async () => {
  const rig = objectiveRig(() => Number.NaN, [8])
  const { result, rows } = await minimise(rig, [[-5, 5]], { budget: 9, maxStep: { 'rig.p0': 1 } })

  expect(result).toMatchObject({ outcome: 'no-reading', best: null, value: null, evaluations: 9 })
  expect(rows.map(({ mark }) => mark)).toEqual(
    Array(9).fill('rig.count.signal was not a finite number.'),
  )
  expect(rig.at).toEqual([8])
  expect(Math.max(...rig.moves[0])).toBeCloseTo(1, 12)
})

test('constant readings end where they began, and say so', async () => {
  const rig = objectiveRig(() => 5, [4, 3])
  const { result } = await minimise(rig, SQUARE, { budget: 10 })
  expect(result).toMatchObject({ outcome: 'flat', value: 5 })
  expect(rig.at).toEqual([4, 3])
})

test('a stale reading is not believed', async () => {
  const lab = await openLab()
  lab.rig.on.write = async (name, target) => {
    lab.rig.values[name] = target
    lab.rig.quality.signal = target > 5 ? 'stale' : 'good'
  }
  const input = { parameters: { 'rig.z': [0, 10] }, measure: 'rig.signal', goal: 'max', budget: 12 }
  const { result, rows } = await finished(lab, input)

  expect(rows.map(({ mark }) => mark)).toContain('rig.signal was stale.')
  expect(result.value).toBeLessThanOrEqual(10)
  expect(result.value).toBeGreaterThan(8)
})

test("under noise, it ends at the model's best and not at a lucky reading", async () => {
  const random = seededRandom('noise')
  const rig = objectiveRig(([x]) => x * x + gaussian(random), [4])
  const { result, rows } = await minimise(rig, [[-5, 5]], { budget: 40 })

  expect(result.value).toBeGreaterThan(rows.at(-1).values[1].value)
  expect(Math.abs(rig.at[0])).toBeLessThan(0.5)
  expect(Math.abs(result.estimate)).toBeLessThan(0.7)
})

test.for([
  [{ parameters: { 'rig.z': [0, 72] } }, 'rig.z: 72 um is outside the limits -50 to 50 um'],
  [{ parameters: { 'rig.z': [5, 0] } }, 'low below high'],
  [{ parameters: {} }, 'give 1 to 8 parameters'],
  [{ parameters: { 'rig.shutter': [0, 1] } }, 'rig.shutter is a choice'],
  [{ measure: 'rig.shutter' }, 'rig.shutter is a choice'],
  [{ maxStep: { 'rig.x': 1 } }, 'maxStep may name only what is in parameters'],
  [{ maxStep: { 'rig.z': 0.01 } }, 'maxStep must be more than 0.02 um'],
  [
    { parameters: { 'rig.x': [0, 49] }, measure: { sharpness: 'rig' } },
    "the field's edge at 53 um",
  ],
  [
    { parameters: { 'rig.x': [0, 9] }, measure: { sharpness: 'rig', field: { x: 1 } } },
    'would undo each move of rig.x',
  ],
  [{ parameters: { 'rig.x': [0, 9] }, track: { imager: 'rig' } }, 'Tracking moves rig.x'],
  [{ measure: { width: 'rig' } }, 'rig.line_scan'],
])('refuses %j before anything moves', async ([change, message]) => {
  const lab = await openLab()
  const usual = { parameters: { 'rig.z': [0, 5] }, measure: 'rig.signal', goal: 'max', budget: 5 }
  const input = { ...usual, ...change }

  await expect(lab.api.start({ workflow: 'optimize', input })).rejects.toThrow(message)
  expect(lab.rig.ledger).toEqual([])
})

const microscope = (effects = {}) => ({
  instruments: {
    scope: { driver: 'simulated-microscope', travelMs: false, bestFocus: 4, ...effects },
  },
})
const FIELD = { width: 12.8, height: 12.8, step: 0.2 }
const focusing = {
  parameters: { 'scope.z': [-15, 15] },
  measure: { sharpness: 'scope', field: FIELD },
  goal: 'max',
  budget: 12,
}

test('killed midway, it resumes to the same focus', async () => {
  const input = { ...focusing, budget: 9, track: { imager: 'scope', field: FIELD } }
  const result = await killAndResume({ keys: microscope(), workflow: 'optimize', input })
  expect(Math.abs(result.best['scope.z'] - 4)).toBeLessThan(1.5)
})

test('with tracking, the measure follows a feature that focusing moves out of the field', async () => {
  const focusShift = { x: 1.2, y: -0.5 }
  const lab = await openLab({ keys: microscope({ focusShift, drift: false, backlash: false }) })
  const field = { ...FIELD, x: -4.8, y: 2 }
  const { result, rows } = await finished(lab, {
    parameters: { 'scope.z': [-2, 12] },
    measure: { sharpness: 'scope', field: { ...field, x: field.x + 1 } },
    goal: 'max',
    budget: 8,
    track: { imager: 'scope', field },
  })

  const expectedAt = (z) => ({ x: field.x + focusShift.x * z, y: field.y + focusShift.y * z })
  expect(rows.map(({ mark }) => mark)).toEqual(Array(8).fill(null))

  for (const { position, frame } of rows) {
    const shape = lab.store.frames.get(frame)
    const { x, y } = pixelToStage(shape.geometry, centrePixelOf(shape))
    expect(distance({ x: x - 1, y }, expectedAt(position[0].value))).toBeLessThan(0.3)
  }
  expect(Math.abs(result.best['scope.z'] - 4)).toBeLessThan(1)
  expect(distance(result.tracked, expectedAt(result.best['scope.z']))).toBeLessThan(0.3)
})

test('a point at which the feature is lost is marked, and not measured', async () => {
  const lab = await openLab({ keys: microscope({ faults: [{ kind: 'beam-loss', from: 3 }] }) })
  const track = { imager: 'scope', field: FIELD, radius: 2 }
  const { result, rows } = await finished(lab, { ...focusing, budget: 3, track })

  expect(rows[2]).toMatchObject({ frame: null, mark: expect.stringContaining('was lost') })
  expect(result).toMatchObject({ best: { 'scope.z': 0 }, tracked: null })
})

test.each([
  ['a peak', 'max', ([x]) => Math.exp(-(((x - 0.4) / 0.2) ** 2)), 0],
  ['a peak', 'max', ([x]) => Math.exp(-(((x - 0.4) / 0.2) ** 2)), 2],
  ['a peak', 'max', ([x]) => Math.exp(-(((x - 0.4) / 0.2) ** 2)), 5],
  ['a valley', 'min', ([x]) => 1 + 20 * (x - 0.4) ** 2, 2],
  ['a valley', 'min', ([x]) => 1 + 20 * (x - 0.4) ** 2, 8],
])('%s is found (%s) though the beam drops out for three readings: %#', async (...given) => {
  const [, goal, f, first] = given
  const isAway = (index) => index >= first && index < first + 3
  const rig = objectiveRig((at) => (isAway(rig.readAt.length - 1) ? 0 : f(at)), [0.45])
  const lab = await openLab({ rig })

  const run = await lab.approved('optimize', minimising([[0, 1]], { goal, budget: 24 }))
  const { result } = await lab.settled(run)
  expect(result.best['rig.p0']).toBeCloseTo(0.4, 1)
  expect(result.value).toBeCloseTo(1, 1)

  const marked = lab.store.measurements.where('mark IS NOT NULL').map(({ id }) => id - 1)
  expect(marked).toEqual(expect.arrayContaining([first, first + 1, first + 2]))
})

test('a beam that never comes back is waited for, and the result says so', async () => {
  const peak = ([x]) => Math.exp(-(((x - 0.4) / 0.2) ** 2))
  const rig = objectiveRig((at) => (rig.readAt.length > 7 ? 0 : peak(at)), [0.1])
  const lab = await openLab({ rig })
  const began = lab.clock.elapsed()

  const { id } = await lab.approved('optimize', minimising([[0, 1]], { goal: 'max', budget: 20 }))
  while (!lab.store.runs.get(id).result) await lab.pass(10_000)

  expect(lab.store.runs.get(id).result.outcome).toBe('signal-lost')
  expect(lab.clock.elapsed() - began).toBeGreaterThan(60_000)
})

/** Optimises `f` of the place and the number of the reading, from 0.45. */
async function optimised(goal, f) {
  const rig = objectiveRig(([x]) => f(x, rig.readAt.length - 1), [0.45])
  const lab = await openLab({ rig })
  const { id } = await lab.approved('optimize', minimising([[0, 1]], { goal, budget: 22 }))
  while (!lab.store.runs.get(id).result) await lab.pass(10_000)

  const marks = lab.store.measurements.where('mark IS NOT NULL').map(({ mark }) => mark)
  return { ...lab.store.runs.get(id).result, marks }
}

test.each([2, 6])(
  'a spike at reading %d is neither the peak nor the last of the beam',
  async (at) => {
    const peak = (x) => Math.exp(-(((x - 0.6) / 0.2) ** 2))
    const { best, value, marks } = await optimised('max', (x, n) => (n === at ? 5 : peak(x)))

    expect([best['rig.p0'], value]).toEqual([expect.closeTo(0.6, 1), expect.closeTo(1, 1)])
    expect(marks).toEqual(['It was a spike, which a repeat did not show.'])
  },
)

test.each([1, 2, 3])('noise about a null is not taken for a lost beam: seed %d', async (seed) => {
  const random = seededRandom('null', seed)
  const dip = (x) => 1 - Math.exp(-(((x - 0.7) / 0.3) ** 2)) + random.between(-0.03, 0.03)
  const { best, outcome, marks } = await optimised('min', dip)

  expect(outcome).not.toBe('signal-lost')
  expect(best['rig.p0']).toBeCloseTo(0.7, 1)
  expect(marks.length).toBeLessThanOrEqual(1)
})

test('a dropout on the floor of a valley with high walls does not win', async () => {
  const valley = (x) => 0.5 + 60 * (x - 0.39) ** 2
  const { value } = await optimised('min', (x, n) => (n >= 10 && n < 13 ? 0.01 : valley(x)))
  expect(value).toBeCloseTo(0.5, 1)
})

test('a beam that falls to half for a while makes no valley deeper', async () => {
  const valley = (x) => 1 + 5 * (x - 0.39) ** 2
  const { value } = await optimised('min', (x, n) => valley(x) * (n >= 7 && n < 11 ? 0.52 : 1))
  expect(value).toBeCloseTo(1, 1)
})

test.each([1, 2, 3, 4])('mere noise is not waited for as a lost beam: seed %d', async (seed) => {
  const random = seededRandom('dark', seed)
  const noise = () => random.between(-1, 1) + random.between(-1, 1) + random.between(-1, 1)
  const { outcome, marks } = await optimised('max', noise)

  expect(outcome).not.toBe('signal-lost')
  expect(marks.length).toBeLessThanOrEqual(4)
})
