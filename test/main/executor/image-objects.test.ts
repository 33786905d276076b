import { describe, expect, test } from 'vitest'
import { distance, pixelToStage } from '../../../common/frames/geometry.ts'
import { objectField, score } from '../../support/object-fields.ts'
import { openLab, resultsIn } from '../../support/open-lab.ts'

const ORIGIN = { run: null, step: null, settings: {}, parameters: {} }

/** Turned by 30 degrees and mirrored, with pixels of 0.5 by 0.25 um. */
const ASKEW = {
  unit: 'um',
  origin: { x: 10, y: 20 },
  perColumn: { x: 0.25 * Math.sqrt(3), y: 0.25 },
  perRow: { x: 0.125, y: -0.125 * Math.sqrt(3) },
}

const upright = (step, origin = { x: 0, y: 0 }, unit = 'um') => {
  return { unit, origin, perColumn: { x: step, y: 0 }, perRow: { x: 0, y: step } }
}

const SCOPE = { scope: { driver: 'simulated-microscope', travelMs: false } }

async function labWith({ width, height, pixels, dtype = 'uint16' }, geometry, options = {}) {
  const lab = await openLab({ ...options, keys: { instruments: SCOPE, ...options.keys } })
  const channels = [
    { name: 'empty', pixels: pixels.map(() => 7) },
    { name: 'cells', pixels },
  ]
  const frame = { width, height, geometry, dtype, channels }
  const { frames } = lab.store
  const { id } = frames.insert(await frames.stage(frame, { ...ORIGIN, source: 'scope' }))

  async function ask(tool, input) {
    const run = await lab.api.call({ tool, input: { image: id, channel: 'cells', ...input } })
    await expect
      .poll(() => lab.store.runs.get(run.id).status, { timeout: 120_000 })
      .not.toBe('running')
    const { result, error } = lab.store.runs.get(run.id)
    return result ?? error
  }
  return { ...lab, ask }
}

/** Discs of radius 5 on a ground of 100. */
function discsAt(width, height, centres) {
  const pixels = new Uint16Array(width * height).fill(100)
  for (const { x, y } of centres) {
    for (let row = Math.max(y - 5, 0); row <= y + 5; row++) {
      for (let column = Math.max(x - 5, 0); column <= x + 5; column++) {
        if (Math.hypot(column - x, row - y) <= 5) pixels[row * width + column] = 900
      }
    }
  }
  return { width, height, pixels }
}

describe('image.objects', () => {
  test('gives places, areas and shapes on the stage, through any geometry', async () => {
    const field = objectField({ side: 160, count: 5, aspect: [2, 2], diameter: [10, 20] }, 3)
    const lab = await labWith(field, ASKEW)
    const { count, unit, objects, sites } = await lab.ask('image.objects')
    expect({ count, unit }).toEqual({ count: 5, unit: 'um' })

    for (const { radius, long, angle, height, ...pixel } of field.truth) {
      const object = objects.find((each) => distance(each, pixelToStage(ASKEW, pixel)) < 0.1)
      expect(object.area / (Math.PI * radius * long * 0.125)).toBeCloseTo(1, 0.7)
      expect(object.mean / (200 + height)).toBeCloseTo(0.95, 0.8)
      expect(object.edge).toBe(false)

      // The tip of the true ellipse lies on the one that is given.
      const tip = { x: pixel.x + long * Math.cos(angle), y: pixel.y + long * Math.sin(angle) }
      const { x, y } = pixelToStage(ASKEW, tip)
      const turn = Math.atan2(y - object.y, x - object.x) - (object.angle * Math.PI) / 180
      const reach = Math.hypot(Math.cos(turn) / object.length, Math.sin(turn) / object.width)
      expect(2 * reach * distance({ x, y }, object)).toBeCloseTo(1, 0.7)
    }
    expect(sites).toEqual(objects.map(({ x, y }, i) => ({ name: `object ${i + 1}`, x, y })))

    const [, minArea, , maxArea] = objects.map(({ area }) => area).sort((a, b) => a - b)
    expect((await lab.ask('image.objects', { minArea, maxArea })).count).toBe(3)
    expect((await lab.ask('image.objects', { channel: undefined })).count).toBe(0)
    expect(await lab.ask('image.objects', { channel: 'DAPI' })).toContain('empty, cells')
    await expect(lab.ask('image.objects', { minArea: 9, maxArea: 2 })).rejects.toThrow(
      'above maxArea',
    )
  })

  test('with no scale gives pixels, and no sites for a stage to go to', async () => {
    const lab = await labWith(
      discsAt(64, 64, [
        { x: 2, y: 20 },
        { x: 40, y: 30 },
      ]),
      null,
    )

    expect(await lab.ask('image.objects')).toMatchObject({
      unit: 'px',
      objects: [
        { y: 20, edge: true },
        { x: 40, y: 30, edge: false },
      ],
      sites: [],
      note: expect.stringContaining('no scale'),
    })
  })

  test("keeps sites within the limits and in the imager's unit, so that survey takes them", async () => {
    const centres = [20, 100, 130, 180].map((x) => ({ x, y: 30 }))
    const geometry = upright(0.0002, { x: 0, y: 0 }, 'mm')
    const keys = { limits: { 'scope.x': [-50, 30] } }
    const lab = await labWith(discsAt(200, 64, centres), geometry, { keys })
    const { count, sites, note } = await lab.ask('image.objects')

    // The field is 25.6 um wide, so the one at 26 um shares the site of that at 20.
    expect(count).toBe(4)
    expect(sites).toEqual([
      { name: 'object 1', x: 4, y: 6 },
      { name: 'object 2', x: 17.2, y: 6 },
    ])
    expect(note).toMatch(/leave 2 with no site.*keep 1 off the middle/)
    const survey = await lab.settled(await lab.approved('survey', { imager: 'scope', sites }))
    expect(survey.status).toBe('completed')
  })

  test('counts each object of a large image once, and tells a model only of the first', async () => {
    // It is worked through in two pieces, which meet at column 1500.
    const centres = [0, 1, 2, 3, 4].flatMap((row) => {
      return Array.from({ length: 120 }, (_, i) => ({
        x: 10 + 24 * i + [0, 1, 2, 8, 18][row],
        y: 16 + 24 * row,
      }))
    })
    const replies = [
      { calls: [{ name: 'image_objects', arguments: { image: 1, channel: 'cells' } }] },
      { text: 'Done' },
    ]
    const lab = await labWith(discsAt(3000, 128, centres), upright(0.1), { replies })
    const { objects } = await lab.ask('image.objects')

    const truth = centres.map(({ x, y }) => ({ x, y, radius: 1 }))
    const inPixels = objects.map(({ x, y }) => ({ x: 10 * x, y: 10 * y }))
    expect(score(truth, inPixels)).toMatchObject({ missed: 0, spurious: 0 })
    expect(objects.filter(({ edge }) => edge)).toEqual([])

    await lab.chat()
    await expect.poll(() => lab.model.requests.length, { timeout: 60_000 }).toBe(2)
    const [told] = resultsIn(lab.model.requests[1])
    expect(told).toMatch(/"count":600.*100 of 600 sites/)
    expect(told.length).toBeLessThan(7000)
  })
})

describe('image.measure', () => {
  const ramp = (Pixels, change = (value) => value) => {
    return { width: 20, height: 10, pixels: Pixels.from({ length: 200 }, (_, i) => change(i)) }
  }

  test.for([0, 25])(
    'takes just the pixels in a region of a turned frame, at %i degrees',
    async (angle) => {
      const lab = await labWith({ ...ramp(Uint32Array, (i) => 4e9 + i), dtype: 'uint32' }, ASKEW)
      const region = { x: 14.5, y: 21.31, width: 4.1, height: 1.9, angle }
      const [cos, sin] = [Math.cos, Math.sin].map((of) => of((angle * Math.PI) / 180))
      const inside = [...Array(200).keys()].filter((i) => {
        const place = pixelToStage(ASKEW, { x: i % 20, y: Math.floor(i / 20) })
        const [x, y] = [place.x - region.x, place.y - region.y]
        return Math.abs(x * cos + y * sin) < 2.05 && Math.abs(y * cos - x * sin) < 0.95
      })
      const mean = inside.reduce((sum, i) => sum + i, 0) / inside.length
      const sd = Math.sqrt(inside.reduce((sum, i) => sum + (i - mean) ** 2, 0) / inside.length)

      expect(await lab.ask('image.measure', { region })).toEqual({
        mean: expect.closeTo(4e9 + mean, 4),
        sd: expect.closeTo(sd, 5),
        min: 4e9 + inside[0],
        max: 4e9 + inside.at(-1),
        saturated: 0,
        pixels: inside.length,
      })
      expect(await lab.ask('image.measure', { region: { ...region, x: 90 } })).toContain('no pixel')
    },
  )

  test("tells the share that a 12-bit camera clipped, and takes a crop's pixels", async () => {
    const lab = await labWith(
      ramp(Uint16Array, (i) => (i < 50 ? 4095 : i)),
      null,
    )
    const region = { x: 5, y: 2, width: 4, height: 2 }

    expect(await lab.ask('image.measure')).toMatchObject({ saturated: 0.25, max: 4095 })
    expect(await lab.ask('image.measure', { region })).toMatchObject({ saturated: 1, pixels: 8 })
  })

  test('leaves out what is no number', async () => {
    const image = ramp(Float32Array, (i) => [1, 3, Number.NaN, Infinity][i % 4])
    const lab = await labWith({ ...image, dtype: 'float32' }, null)
    const figures = { mean: 2, sd: 1, min: 1, max: 3, saturated: 0, pixels: 100 }
    expect(await lab.ask('image.measure')).toEqual(figures)
  })
})
