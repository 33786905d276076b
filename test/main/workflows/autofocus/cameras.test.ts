import { describe, expect, test } from 'vitest'
import { openLab } from '../../../support/open-lab.ts'
import { FLAW_NAMES } from './cameras.ts'
import { empty, expectFocused, focus, oneDisc } from './focus.ts'
import { makeFocusRig } from './focus-rig.ts'

describe('what belongs to the camera', () => {
  test.for(FLAW_NAMES)('does not hide a faint sample on a bright ground: %s', async (flaw) => {
    const { rig, result } = await focus({ flaws: [flaw], ground: 4, depth: 0.5 })
    expectFocused({ rig, result })
    expect(result).toMatchObject({ confirmed: true, method: 'sharpness' })
  })

  test('does not hide that a sample is transparent', async () => {
    const options = { flaws: FLAW_NAMES, ground: 2, blur: 'transparent', start: -7 }
    const { rig, result } = await focus(options)
    expectFocused({ rig, result })
    expect(result.method).toBe('min-contrast')
  })

  test('is not focused on when the field is blank, though the lamp flickers', async () => {
    const light = (frame) => 1 + 0.1 * Math.sin(2 * frame)
    const options = { scene: empty(), flaws: FLAW_NAMES, ground: 1, light }
    const { result } = await focus(options, { budget: 10 })
    expect(result).toMatchObject({ outcome: 'no-focus', value: 0 })
  })

  test('a line through a mosaic is focused on', async () => {
    const input = { method: 'line-width', line: { length: 80, step: 1 } }
    const options = { scene: oneDisc(2), depth: 2, flaws: ['bayer'], ground: 1, counts: 5000 }
    expectFocused(await focus(options, input), 3, 1)
  })

  test('a mosaic is followed by its own pixels as focusing moves the image', async () => {
    const { rig, result } = await focus({ flaws: ['bayer'], shift: { x: 4, y: 0 } })
    expectFocused({ rig, result })
    expect(Math.abs(result.x - 12)).toBeLessThan(2)
  })
})

describe('a camera that lags', () => {
  const elsewhere = { x: 40, y: -35, z: 3 }

  test.for([
    [1, {}],
    [1, { heldAt: elsewhere, start: 8, shift: { x: 1, y: 0 } }],
    [2, { start: -6 }],
    [2, { heldAt: elsewhere, backlash: 1 }],
    [3, { start: 2 }],
  ])('by %d is found out, and focused (%j)', async ([lag, options]) => {
    const { lab, rig, result } = await focus({ ...options, lag })

    expectFocused({ rig, result })
    expect(result).toMatchObject({ lag, acquisitions: rig.frames })
    expect(result.warning).toContain('rig lags')
    expect(rig.frames).toBeLessThanOrEqual(32)

    const points = lab.store.measurements.where(`series = 'autofocus, allowing for lag'`)
    const [sharpest] = points.toSorted((a, b) => b.values[0].value - a.values[0].value)
    expect(Math.abs(sharpest.position[0].value - 3)).toBeLessThan(1.5)
  })

  test('is allowed for by line-width too', async () => {
    const input = { method: 'line-width', line: { length: 80, step: 1 } }
    const { rig, result } = await focus({ scene: oneDisc(2), depth: 2, lag: 1 }, input)
    expectFocused({ rig, result }, 3, 1)
    expect(result.lag).toBe(1)
  })

  test('confirms nothing, and says that it may lag, if the budget is too small to tell', async () => {
    const { rig, result } = await focus({ lag: 1 }, { budget: 8 })
    expect(result).toMatchObject({ confirmed: false, note: expect.stringContaining('earlier') })
    expect(rig.frames).toBeLessThanOrEqual(8)
  })

  test('is not suspected of a beam that is lost at the focus', async () => {
    const { rig, result } = await focus({ light: (frame) => Number(frame !== 4) })
    expectFocused({ rig, result })
    expect(result).not.toHaveProperty('lag')
  })
})

describe('in a survey', () => {
  async function visitWith(options, focus = {}) {
    const lab = await openLab({ rig: makeFocusRig(options) })
    await lab.approved('survey', {
      imager: 'rig',
      sites: [{ x: 10, y: 5 }],
      focus: { parameter: 'rig.z', range: [-10, 10], ...focus },
    })
    await lab.engine.idle()

    const { values, mark } = lab.store.measurements.first(`series = 'survey'`)
    return { mark, ...Object.fromEntries(values.map(({ name, value }) => [name, value])) }
  }

  test("a site's image is as sharp through a camera that lags", async () => {
    const [prompt, late] = [await visitWith({}), await visitWith({ lag: 1 })]
    expect(late.mark).toBeNull()
    expect(late.sharpness / prompt.sharpness).toBeGreaterThan(0.9)
  })

  test('a focus that is not confirmed is used, and its image marked', async () => {
    const { mark, focus } = await visitWith({}, { budget: 3 })
    expect(mark).toContain('not confirmed')
    expect(Math.abs(focus - 3)).toBeLessThan(1)
  })
})

test('every flaw of the simulator at once is withstood', async () => {
  const names = ['dust', 'fieldStop', 'vignetting', 'pixelPattern', 'linePattern', 'bayer', 'lag']
  const flaws = Object.fromEntries(names.map((name) => [name, true]))
  const scope = { driver: 'simulated-microscope', travelMs: 0, bestFocus: 4, ...flaws }
  const lab = await openLab({ keys: { instruments: { scope } } })
  const run = await lab.approved('autofocus', {
    imager: 'scope',
    parameter: 'scope.z',
    range: [-20, 20],
    field: { width: 12.8, step: 0.1 },
    channel: 'transmission',
  })
  await lab.engine.idle()

  const { result } = lab.store.runs.get(run.id)
  expect(result).toMatchObject({ outcome: 'focused', lag: 1 })

  // The simulator blurs by a pixel at 2 um.
  expect(Math.abs(result.value - 4)).toBeLessThan(2)
})
