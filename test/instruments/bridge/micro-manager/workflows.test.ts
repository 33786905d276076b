import { expect, test } from 'vitest'
import { beads, openScope } from '../../../support/micro-manager.ts'

const limits = { 'scope.x': [-2000, 2000], 'scope.y': [-2000, 2000], 'scope.z': [-50, 50] }
const sharpness = { sharpness: 'scope' }

test("the workflows that search find the beads' focus", async (context) => {
  const lab = await openScope(context, beads(96), { keys: { limits } })
  await lab.set({ z: 9, exposure: 1 })

  const along = { parameter: 'scope.z', range: [-13, 20] }
  const focus = await lab.run('autofocus', { imager: 'scope', ...along })
  expect(focus.outcome).toBe('focused')
  expect(Math.abs(focus.value)).toBeLessThan(0.5)

  const axes = [{ parameter: 'scope.z', from: -4, to: 4, points: 3 }]
  expect(await lab.run('scan', { axes, imager: 'scope' })).toMatchObject({ points: 3 })

  const goal = { measure: sharpness, goal: 'max', budget: 8 }
  const { best } = await lab.run('optimize', { parameters: { 'scope.z': [-8, 12] }, ...goal })
  expect(Math.abs(best['scope.z'])).toBeLessThan(1.5)

  const curve = await lab.run('adaptive-scan', { ...along, measure: sharpness, budget: 9 })
  expect(Math.abs(curve.x[curve.y.indexOf(Math.max(...curve.y))])).toBeLessThan(2.5)

  await lab.set({ z: 10 })
  const watch = { measure: sharpness, min: Math.max(...curve.y) / 2, interval: '100ms', count: 2 }
  expect(await lab.run('monitor', watch)).toMatchObject({ readings: 2, anomalies: 1 })
}, 120_000)

test('the workflows that move agree with how the beads really move', async (context) => {
  const lab = await openScope(context, beads(160), { keys: { limits } })
  const { frame: reference } = await lab.call('acquire_image', { x: 0, y: 0 })

  const tracked = await lab.run('track', { imager: 'scope', field: { x: 37, y: -22 }, reference })
  expect(tracked.found).toBe(true)
  expect(Math.hypot(tracked.x, tracked.y)).toBeLessThan(1)

  const area = { x: [-120, 120], y: [-120, 120] }
  const survey = await lab.run('survey', { imager: 'scope', area, stitch: true })
  expect(survey).toMatchObject({ images: 4, overlaps: 4, matched: 4 })

  const search = { imager: 'scope', area: { x: [-20, 90], y: [-70, 30] } }
  const hit = await lab.run('roi-search', { ...search, target: { image: reference } })
  expect(hit).toMatchObject({ found: true })
  expect(Math.hypot(hit.x, hit.y)).toBeLessThan(1)

  const measured = await lab.run('calibrate', { imager: 'scope' })
  expect(measured).toMatchObject({ outcome: 'calibrated', flipped: false })
  expect(measured.matrix.perColumn.x).toBeCloseTo(1, 1)
  expect(measured.matrix.perRow.y).toBeCloseTo(1, 1)
}, 120_000)

test('a model sets a group with a space in its name, and is shown the image', async (context) => {
  const replies = [
    {
      calls: [
        { name: 'scope_set', arguments: { Light_path: 'Left', exposure: 2 } },
        { name: 'scope_acquire_image', arguments: { x: 30 } },
      ],
    },
    { calls: [{ name: 'finish', arguments: { summary: 'Beads.' } }] },
  ]
  const config = beads(64, 'ConfigGroup,Light path,Left,Filters,State,2')
  const lab = await openScope(context, config, {
    replies,
    keys: { approval: { 'scope.*': 'allow' } },
  })

  const run = await lab.api.start({ workflow: 'feedback-loop', input: { goal: 'Look' } })
  expect((await lab.ended(run)).result).toMatchObject({ outcome: 'finished' })
  expect(await lab.read()).toMatchObject({ 'Light path': 'Left', Channel: 'Cy5', x: 30 })
  expect(JSON.stringify(lab.model.requests[1])).toContain('data:image/')
}, 60_000)
