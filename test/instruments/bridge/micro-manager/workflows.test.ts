import { expect, test } from 'vitest'
import { beads, openScope } from '../../../support/micro-manager.ts'

const limits = { 'scope.x': [-2000, 2000], 'scope.y': [-2000, 2000], 'scope.z': [-50, 50] }

test('every numerical workflow runs on the beads', async (context) => {
  const lab = await openScope(context, beads(192), { keys: { limits } })
  const sharpness = { sharpness: 'scope' }
  await lab.set({ z: 9, exposure: 1 })

  const focus = await lab.run('autofocus', {
    imager: 'scope',
    parameter: 'scope.z',
    range: [-13, 20],
  })
  expect(focus.outcome).toBe('focused')
  expect(Math.abs(focus.value)).toBeLessThan(0.5)

  const { frame: reference } = await lab.call('acquire_image', { x: 0, y: 0 })
  const tracked = await lab.run('track', { imager: 'scope', field: { x: 37, y: -22 }, reference })
  expect(tracked.found).toBe(true)
  expect(Math.hypot(tracked.x, tracked.y)).toBeLessThan(1)

  const area = { x: [-170, 170], y: [-170, 170] }
  const survey = await lab.run('survey', { imager: 'scope', area, stitch: true })
  expect(survey).toMatchObject({ images: 4, overlaps: 4, matched: 4 })

  const axes = [{ parameter: 'scope.z', from: -4, to: 4, points: 5 }]
  await lab.run('scan', { axes, imager: 'scope' })

  const parameters = { 'scope.z': [-8, 12] }
  console.log(
    await lab.run('optimize', { parameters, measure: sharpness, goal: 'max', budget: 10 }),
  )

  const curve = await lab.run('adaptive-scan', {
    parameter: 'scope.z',
    range: [-10, 10],
    measure: sharpness,
    budget: 7,
  })
  expect(curve.x[curve.y.indexOf(Math.max(...curve.y))]).toBeCloseTo(0, 0)

  await lab.run('monitor', { measure: sharpness, interval: '100ms', count: 2 })

  await lab.set({ x: 0, y: 0, z: 0 })
  await lab.run('calibrate', { imager: 'scope' })
}, 180_000)
