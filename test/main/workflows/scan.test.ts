import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { snakePoint } from '../../../main/workflows/scan/snake.ts'
import { killAndResume } from '../../support/kill-and-resume.ts'
import { openLab, sweep } from '../../support/open-lab.ts'

const axis = (name, from, to, points) => ({ parameter: `rig.${name}`, from, to, points })

test('a snake visits every point once, and moves one axis by one step at a time', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 1, maxLength: 3 })

  fc.assert(
    fc.property(sizes, (counts) => {
      const axes = counts.map((points) => axis('z', 0, points - 1, points))
      const length = counts.reduce((product, count) => product * count)
      const path = Array.from({ length }, (_, index) => snakePoint(axes, index))

      expect(new Set(path.map(String)).size).toBe(length)
      for (const [index, point] of path.slice(1).entries()) {
        const travel = point.map((value, depth) => Math.abs(value - path[index][depth]))
        expect(travel.reduce((sum, each) => sum + each)).toBe(1)
      }
    }),
    { seed: 1 },
  )
})

test('targets are as a person would write them', () => {
  const targets = [0, 1, 2, 3, 4].map((index) => snakePoint([axis('z', -0.1, 0.3, 5)], index)[0])
  expect(targets).toEqual([-0.1, 0, 0.1, 0.2, 0.3])
})

test('records each measure with its position and unit', async () => {
  const lab = await openLab()
  const measure = ['rig.signal', { tool: 'rig.dose', input: { amount: 3 }, path: 'given' }]
  const run = await lab.settled(await lab.approved('scan', sweep(2, { measure })))

  expect(run.result).toEqual({
    points: 2,
    data: { 'rig.z': [1, 2], 'rig.signal': [2, 4], 'rig.dose.given': [3, 3] },
  })
  expect(lab.store.measurements.get(2)).toMatchObject({
    position: [{ name: 'rig.z', unit: 'um', value: 2 }],
    values: [
      { name: 'rig.signal', unit: 'V', value: 4 },
      { name: 'rig.dose.given', value: 3 },
    ],
    mark: null,
  })
})

test('marks a point whose reading was stale', async () => {
  const lab = await openLab()
  lab.rig.quality.signal = 'stale'
  await lab.settled(await lab.approved('scan', sweep(1)))
  expect(lab.store.measurements.get(1).mark).toBe('rig.signal was stale.')
})

test('a scanned stage carries the field with it, and frames know where they were taken', async () => {
  const lab = await openLab()
  const field = { x: 0, y: 5, width: 4, height: 2, step: 1 }
  await lab.settled(
    await lab.approved('scan', { axes: [axis('x', 1, 2, 2)], imager: 'rig', field }),
  )

  expect(lab.rig.ledger).toEqual(['x=1', 'image@1,5', 'x=2', 'image@2,5'])
  expect(lab.store.frames.get(2)).toMatchObject({
    width: 4,
    height: 2,
    geometry: { unit: 'um', origin: { x: 0.5, y: 4.5 } },
    parameters: { 'rig.x': 2, 'rig.shutter': 'open' },
    role: 'data',
    index: { point: 1 },
  })
})

test.each([
  [sweep(51), /51 um is outside the limits/],
  [{ axes: [axis('x', 0, 49, 2)], imager: 'rig' }, /edge at 53 um is outside/],
  [{ axes: [axis('zz', 0, 1, 2)], measure: 'rig.signal' }, /Did you mean rig\.z\?/],
  [{ axes: [axis('signal', 0, 1, 2)], measure: 'rig.z' }, /read-only/],
  [{ axes: [axis('z', 0, 1, 2), axis('z', 0, 1, 2)], measure: 'rig.z' }, /of its own/],
  [{ axes: [axis('z', 0, 1, 1e12)], measure: 'rig.z' }, /limit is 10000000 points/],
  [sweep(2, {}), /give a measure or an imager/],
  [sweep(2, { mesure: 'rig.z' }), /no key "mesure"/],
])('refuses %j before a run is made', async (input, message) => {
  const lab = await openLab()
  await expect(lab.api.start({ workflow: 'scan', input })).rejects.toThrow(message)
  expect(lab.store.runs.where('true')).toEqual([])
})

test("a focus sweep of the simulator is sharpest at the simulator's hidden focus", async () => {
  const scope = { driver: 'simulated-microscope', travelMs: 0, bestFocus: 4, backlash: false }
  const lab = await openLab({ keys: { instruments: { scope } } })
  const axes = [{ parameter: 'scope.z', from: -4, to: 12, points: 9 }]
  await lab.settled(await lab.approved('scan', { axes, imager: 'scope' }))

  const sharpness = ({ values }) => values.find(({ name }) => name === 'sharpness').value
  const [best] = lab.store.measurements.where('true').sort((a, b) => sharpness(b) - sharpness(a))
  expect(best.position[0].value).toBeCloseTo(4)
})

test('killed midway, it resumes to see what an unbroken scan would', async () => {
  const keys = { instruments: { scope: { driver: 'simulated-microscope', travelMs: 0 } } }
  const axes = [{ parameter: 'scope.z', from: 0, to: 3, points: 4 }]
  const input = { axes, imager: 'scope', field: { width: 6, step: 0.1 } }
  expect(await killAndResume({ keys, workflow: 'scan', input })).toMatchObject({ points: 4 })
})

test('killed among its repeats, it resumes to the same means and the same fit', async () => {
  const keys = { instruments: { scope: { driver: 'simulated-microscope', travelMs: 0 } } }
  const input = {
    axes: [{ parameter: 'scope.z', from: -4, to: 4, points: 9, relative: true }],
    imager: 'scope',
    field: { width: 3, step: 0.1 },
    repeats: 3,
    derive: { bell: 'exp(-(scope.z - 0.5)^2 / 4) + 0 * sharpness' },
    fit: { shape: 'peak', moveTo: 'centre' },
  }
  const { movedTo } = await killAndResume({ keys, workflow: 'scan', input })
  expect(movedTo['scope.z']).toBeCloseTo(0.5, 1)
})

test('going back also puts back the stage that its images aimed', async () => {
  const lab = await openLab()
  const input = sweep(2, { imager: 'rig', field: { x: 5, y: -5 }, returnToStart: true })

  expect((await lab.settled(await lab.approved('scan', input))).status).toBe('completed')
  expect(lab.rig.values).toMatchObject({ x: 0, y: 0, z: 0 })
})
