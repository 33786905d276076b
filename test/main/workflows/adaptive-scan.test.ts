import { expect, test } from 'vitest'
import { ironOxide } from '../../../instruments/simulated/spectrometer/iron-oxide.ts'
import { killAndResume } from '../../support/kill-and-resume.ts'
import { normalNoise } from '../../support/normal-noise.ts'
import { openLab } from '../../support/open-lab.ts'

/** Scans the rig's z from -40 to 40, with its x reading `signal(z)`. */
async function scan(signal, more = {}, prepare = (_rig) => {}) {
  const lab = await openLab()
  const { values, on } = lab.rig
  on.read = async (name) => (name === 'x' ? signal(values.z) : values[name])
  prepare(lab.rig)

  const input = { parameter: 'rig.z', range: [-40, 40], measure: 'rig.x', budget: 40, ...more }
  const run = await lab.approved('adaptive-scan', input)
  await lab.engine.idle()

  const { result, error } = await lab.settled(run)
  const targets = lab.rig.ledger.map((entry) => Number(entry.split('=')[1]))
  return { ...result, error, targets, lab }
}

const errorOf = ({ x, y }, truth) =>
  Math.hypot(...x.map((at, i) => y[i] - truth(at))) / x.length ** 0.5
const gapsOf = (x) => x.slice(1).map((at, index) => at - x[index])
const peak = (z) => 1 / (1 + (z - 11) ** 2)

test('puts its points on a peak, in sweeps, whatever the scale of the readings', async () => {
  const { x, y, curve, targets, lab } = await scan((z) => 1e-12 * (5 + peak(z)))

  expect(targets).toHaveLength(40)
  expect(x).toEqual(targets.toSorted((a, b) => a - b))
  expect(y).toEqual(x.map((z) => 1e-12 * (5 + peak(z))))
  expect(x.filter((z) => Math.abs(z - 11) < 5).length).toBeGreaterThan(14)
  expect(errorOf(curve, (z) => 1e-12 * (5 + peak(z)))).toBeLessThan(2e-15)
  expect(gapsOf(targets).reduce((sum, gap) => sum + Math.abs(gap), 0)).toBeLessThan(6 * 80)
  expect(lab.store.measurements.get(40)).toMatchObject({ series: 'spectrum', mark: null })
})

test('pins down a step without spending everything on it', async () => {
  const { x, curve } = await scan((z) => Number(z > 3.3))

  expect(x.find((z) => z > 3.3) - x.findLast((z) => z <= 3.3)).toBeLessThan(0.1)
  expect(Math.max(...gapsOf(x))).toBeLessThan(8)
  expect(Math.max(...curve.y.map((value) => Math.abs(value - 0.5)))).toBeLessThan(0.6)
})

test('covers a constant evenly', async () => {
  const { x, curve } = await scan(() => 3)
  expect(Math.max(...gapsOf(x))).toBeLessThan(4)
  expect(new Set(curve.y)).toEqual(new Set([3]))
})

test.for([1, 2, 3])('smooths noise, and does not chase it (seed %i)', async (seed) => {
  const noise = new Map()
  const normal = normalNoise(seed)
  const { x, curve } = await scan((z) => noise.get(z) ?? noise.set(z, normal()).get(z))

  expect(Math.min(...gapsOf(x))).toBeGreaterThan(0.4)
  expect(errorOf(curve, () => 0)).toBeLessThan(0.75)
})

test('leaves out and marks readings that are not numbers', async () => {
  const { x, curve, evaluations, lab } = await scan((z) => (z < -20 ? Number.NaN : peak(z)))
  const marked = lab.store.measurements.where('mark IS NOT NULL')

  expect(x.length + marked.length).toBe(evaluations)
  expect(marked.length).toBeLessThan(8)
  expect(errorOf(curve, peak)).toBeLessThan(0.005)
})

test('gives up after one pass with no good reading', async () => {
  const { error, targets } = await scan(() => Number.NaN)
  expect(error).toContain('None of 12 points gave a good reading')
  expect(targets).toHaveLength(12)
})

test.for([2, 3, 6, 13])('keeps to a budget of %i', async (budget) => {
  const { x, curve } = await scan((z) => 2 * z, { budget })
  expect(x).toHaveLength(budget)
  expect(errorOf(curve, (z) => 2 * z)).toBeLessThan(0.5)
})

test('stops early once a quantised parameter has no positions left', async () => {
  const quantise = ({ on, values }) => {
    on.write = async (name, target) => {
      values[name] = Math.round(target * 64) / 64
    }
  }
  const { x, evaluations } = await scan(Math.exp, { range: [0, 0.25] }, quantise)

  expect(x).toEqual(Array.from({ length: 17 }, (_, index) => index / 64))
  expect(evaluations).toBeLessThan(25)
})

test('begins at the nearer end, and goes back if asked', async () => {
  const startAt = ({ values }) => Object.assign(values, { z: 45 })
  const { targets } = await scan(peak, { budget: 3, returnToStart: true }, startAt)
  expect(targets).toEqual([40, 0, -40, 45])
})

test.for([
  [{ range: [0, 60] }, 'outside the limits'],
  [{ range: [5, 0] }, 'low below high'],
  [{ measure: 'rig.shutter' }, 'a choice, not a number'],
])('refuses %j before anything moves', async ([change, cause]) => {
  const lab = await openLab()
  const input = { parameter: 'rig.z', range: [0, 5], measure: 'rig.signal', budget: 9, ...change }

  await expect(lab.api.start({ workflow: 'adaptive-scan', input })).rejects.toThrow(cause)
  expect(lab.rig.ledger).toEqual([])
})

test('resumes after a kill to the same spectrum', { timeout: 60_000 }, async () => {
  const { curve } = await killAndResume({
    keys: { instruments: { xas: { driver: 'simulated-spectrometer', travelMs: false } } },
    workflow: 'adaptive-scan',
    input: { parameter: 'xas.energy', range: [7080, 7220], measure: 'xas.signal', budget: 36 },
  })
  expect(errorOf(curve, ironOxide.signalAt)).toBeLessThan(0.01)
})

test.each([5, 16, 25])(
  'a beam that is away from point %d is not taken for a dip',
  async (first) => {
    const truth = (z) => 2 + peak(z / 4)
    let rig = { ledger: [] }
    const isAway = () => rig.ledger.length >= first && rig.ledger.length < first + 3
    const signal = (z) => (isAway() ? 0 : truth(z))
    const { y, curve, lab } = await scan(signal, {}, (given) => (rig = given))

    expect(Math.min(...y)).toBeGreaterThan(2)
    expect(errorOf(curve, truth)).toBeLessThan(0.02)
    expect(lab.store.measurements.where('mark IS NOT NULL')).toHaveLength(3)
  },
)

test('a real dip to zero is taken again, and kept', async () => {
  const truth = (z) => 1 - Math.exp(-((z / 9) ** 8))
  const { y, lab } = await scan(truth)

  expect(Math.min(...y)).toBeLessThan(0.01)
  expect(lab.store.measurements.where('mark IS NOT NULL')).toEqual([])
})
