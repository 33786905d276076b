import { describe, expect, test } from 'vitest'
import { empty, expectFocused, focus, oneDisc } from './focus.ts'
import { paintDisc, SCENE_SIDE } from './optics.ts'

describe('by the width of a line', () => {
  const method = 'line-width'

  test.for([
    ['a spot', oneDisc(2)],
    ['an edge', empty().map((_, index) => Number(index % SCENE_SIDE > 128))],
  ])('focuses on %s, and follows it', async ([_name, scene]) => {
    const options = { scene, depth: 2, start: -4, shift: { x: 3, y: 0 } }
    const { rig, result } = await focus(options, { method, line: { length: 80, step: 1 } })

    expectFocused({ rig, result }, 3, 1)
    expect(Math.abs(result.x - 10.5)).toBeLessThan(2)
    expect(result.acquisitions).toBeLessThanOrEqual(8)
    expect(result.confirmed).toBe(true)
  })

  test('confirms nothing, and says why, if the line crosses several features', async () => {
    const scene = paintDisc(oneDisc(2), { x: 140, y: 128, radius: 3 }, 0.8)
    const { result } = await focus({ scene }, { method, line: { length: 80, step: 1 } })
    expect(result).toMatchObject({
      confirmed: false,
      note: expect.stringContaining('more than one'),
    })
  })

  test('says no-focus on noise', async () => {
    const { result } = await focus({ scene: empty() }, { method, budget: 8 })
    expect(result).toMatchObject({ outcome: 'no-focus', value: 0 })
  })
})

describe('by least contrast', () => {
  const method = 'min-contrast'

  test.for([10, 40])('finds where a transparent sample fades, within ±%d', async (end) => {
    expectFocused(await focus({ blur: 'transparent', start: -7 }, { method, range: [-end, end] }))
  })

  test.for([-7, 0, 8])('is turned to unasked on a transparent sample, from %d', async (start) => {
    const { rig, result } = await focus({ blur: 'transparent', start })
    expectFocused({ rig, result })
    expect(result.method).toBe(method)
  })

  test('is not turned to if sharpness was asked for', async () => {
    const { result } = await focus({ blur: 'transparent' }, { method: 'sharpness' })
    expect(result.method).toBe('sharpness')
  })

  test('says no-focus on noise', async () => {
    const { result } = await focus({ scene: empty() }, { method, budget: 12 })
    expect(result).toMatchObject({ outcome: 'no-focus', value: 0 })
  })
})
