import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { InputError } from '../../../common/errors.ts'
import { readImage } from '../../../common/frames/read-image.ts'
import { loadSharp } from '../../../common/frames/sharp.ts'
import { patternOf } from '../../../instruments/simulated/pattern.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { testData } from '../../support/test-data.ts'
import { connect, IDEAL, largestDifference, mean, momentsOf, signalOf } from './connect.ts'

const landmarkField = { ...patternOf(1).landmark, width: 17, height: 17 }

function crop(frame, left, top, width, height) {
  const at = (i) => (top + Math.floor(i / width)) * frame.width + left + (i % width)
  return Array.from({ length: width * height }, (_, i) => signalOf(frame)[at(i)])
}

async function sampleFile(width, height, valueAt) {
  const path = join(scratchFolder(), 'sample.png')
  const pixels = new Uint8Array(width * height).map((_, i) => valueAt(i % width, (i / width) | 0))
  const sharp = await loadSharp()
  await sharp(pixels, { raw: { width, height, channels: 1 } }).toFile(path)
  return path
}

describe('the generated sample', () => {
  test.for([0, 2, 25])('is one scene under any field, %d um out of focus', async (bestFocus) => {
    const scope = await connect({ ...IDEAL, blur: true, bestFocus })
    const whole = await scope.acquire()
    const part = await scope.acquire({ x: 5.3, y: -2.1, width: 6.4, height: 3.2 })

    expect(largestDifference(crop(whole, 149, 91, 64, 32), signalOf(part))).toBeLessThanOrEqual(3)
  })

  test.for([0.05, 0.13, 0.4])('holds a feature still, to 1/100 pixel of %d um', async (step) => {
    const scope = await connect(IDEAL)
    const { x, y } = landmarkField
    const seen = momentsOf(
      await scope.acquire({ ...landmarkField, x: x + 0.317, y: y - 0.04, step }),
    )

    expect(Math.hypot(seen.x - x, seen.y - y)).toBeLessThan(step / 100)
  })

  test('averages what is smaller than a pixel', async () => {
    const scope = await connect(IDEAL)
    const meanAt = async (step) =>
      mean(signalOf(await scope.acquire({ width: 300, height: 300, step })))
    expect((await meanAt(10)) / (await meanAt(0.3))).toBeCloseTo(1, 1)

    const starCentre = signalOf(await scope.acquire({ width: 4, height: 4, step: 1 }))
    expect(Math.max(...starCentre) - Math.min(...starCentre)).toBeLessThan(5)
  })

  test('gives a line scan the values of the image under it', async () => {
    const scope = await connect({ ...IDEAL, blur: true })
    const image = await scope.acquire({ x: 3, width: 10.1, height: 10.1 })
    const scan = (angle, step) => scope.lineScan({ x: 3, y: 0, length: 101 * step, step, angle })

    expect(
      largestDifference(crop(image, 50, 0, 1, 101), signalOf(await scan(90, 0.1))),
    ).toBeLessThan(3)
    const diagonal = Array.from({ length: 101 }, (_, i) => signalOf(image)[i * 102])
    expect(largestDifference(diagonal, signalOf(await scan(45, 0.1 * Math.SQRT2)))).toBeLessThan(25)
  })

  test('differs from seed to seed, with its landmark always far from the start', () => {
    const landmarks = Array.from({ length: 50 }, (_, seed) => patternOf(seed).landmark)
    expect(new Set(landmarks.map(({ x }) => x)).size).toBe(50)
    expect(Math.min(...landmarks.map(({ x, y }) => Math.hypot(x, y)))).toBeGreaterThan(50)
  })
})

describe('effects', () => {
  test.for(['gaussian', 'disc'])('%s blur has the stated width', async (blurShape) => {
    const sample = await sampleFile(21, 21, (x, y) => (Math.hypot(x - 10, y - 10) < 9 ? 255 : 0))
    const scope = await connect({ ...IDEAL, sample, blur: 0.05, blurShape, bestFocus: 0 })
    await scope.set('exposure', 100)
    const spreadAt = async (z) => {
      await scope.set('z', z)
      return momentsOf(await scope.acquire({ width: 16, height: 16 })).spread
    }

    const sharpest = await spreadAt(0)
    for (const z of [1, -3, 6, 20]) {
      const added = Math.sqrt((await spreadAt(z)) ** 2 - sharpest ** 2)
      expect(added / Math.abs(0.05 * z), `z = ${z}`).toBeCloseTo(1, 1)
    }
  })

  test('the image shifts with focus', async () => {
    const scope = await connect({ ...IDEAL, focusShift: { x: 0.1, y: -0.05 }, bestFocus: 2 })
    await scope.set('z', 8)
    const seen = momentsOf(await scope.acquire(landmarkField))

    expect(seen.x - landmarkField.x).toBeCloseTo(0.6, 3)
    expect(seen.y - landmarkField.y).toBeCloseTo(-0.3, 3)
  })

  test('the image drifts by exposure time', async () => {
    const scope = await connect({ ...IDEAL, drift: { y: 20 } })
    const before = momentsOf(await scope.acquire(landmarkField))
    expect(momentsOf(await scope.acquire(landmarkField)).y - before.y).toBeCloseTo(0.2, 3)
  })

  test('backlash shows in the image only after a move downward', async () => {
    const scope = await connect({ ...IDEAL, backlash: 0.4 })
    const errorFrom = async (side) => {
      await scope.set('x', landmarkField.x + side)
      return momentsOf(await scope.acquire(landmarkField)).x - landmarkField.x
    }

    expect(await errorFrom(5)).toBeCloseTo(-0.4, 3)
    expect(await errorFrom(-5)).toBeCloseTo(0, 3)
  })

  test.for([0.4, 40])('shot noise has the variance of its mean at %d ms', async (exposure) => {
    const scope = await connect({ ...IDEAL, noise: true })
    await scope.set('exposure', exposure)
    const first = [...signalOf(await scope.acquire({ x: 300 }))]
    const second = signalOf(await scope.acquire({ x: 300 }))

    expect(mean(first) / (5 * exposure)).toBeCloseTo(1, 1)
    expect(mean(first.map((value, i) => (value - second[i]) ** 2 / 2)) / mean(first)).toBeCloseTo(
      1,
      1,
    )
  })

  test('hot pixels stay with the detector', async () => {
    const scope = await connect({ travelMs: 0 })
    const hotAt = async (x) => {
      const pixels = signalOf(await scope.acquire({ x }))
      return [...pixels.keys()].filter((i) => pixels[i] === 65_535)
    }

    const hot = await hotAt(0)
    expect(hot).toHaveLength(7)
    expect(await hotAt(40)).toEqual(hot)
  })
})

describe('camera flaws', () => {
  const field = { width: 6.4, height: 6.4 }

  /** The share of the light that each pixel counts, at two places and heights. */
  async function gainsWith(flaw) {
    const options = { ...IDEAL, blur: true }
    const scopes = [await connect({ ...options, ...flaw }), await connect(options)]
    const gainsAt = async (x, z) => {
      const [flawed, clean] = await Promise.all(
        scopes.map(async (scope) => {
          await scope.set('exposure', 300)
          await scope.set('z', z)
          return (await scope.acquire({ ...field, x })).channels[1].pixels
        }),
      )
      return Array.from(flawed, (value, i) => value / clean[i])
    }
    return [await gainsAt(0, 4), await gainsAt(7, -10)]
  }

  const spread = (values) => Math.sqrt(mean(values.map((value) => (value - mean(values)) ** 2)))
  const rowMeans = (gains) =>
    Array.from({ length: 64 }, (_, row) => mean(gains.slice(64 * row, 64 * row + 64)))

  test.for([
    ['dust', (gains) => [mean(gains.map((gain) => Number(gain < 0.9)))], [0.025]],
    ['fieldStop', (gains) => [gains[0], mean(gains)], [0, 0.77]],
    ['vignetting', (gains) => [gains[0], gains[32 * 64 + 32]], [0.515, 1]],
    ['pixelPattern', (gains) => [spread(gains), spread(rowMeans(gains))], [0.05, 0.006]],
    ['linePattern', (gains) => [spread(gains), spread(rowMeans(gains))], [0.042, 0.03]],
    ['bayer', (gains) => [gains[0], gains[1], gains[64], gains[65]], [0.6, 1, 1, 0.4]],
  ])('%s stays with the camera, at its documented strength', async ([flaw, measure, expected]) => {
    const [here, there] = await gainsWith({ [flaw]: true })

    expect(largestDifference(here, there)).toBeLessThan(0.005)
    expect(largestDifference(measure(here), expected)).toBeLessThan(0.01)
  })

  test.for([1, 2])('frames come %d late, also across a restart', async (lag) => {
    const options = { ...IDEAL, blur: true }
    const prompt = await connect(options)
    const { stateFile } = await connect()
    const [due, seen] = [[], []]
    for (const x of [1, 2, 3, 4]) {
      const late = await connect({ ...options, lag }, stateFile)
      await Promise.all([prompt.set('z', 3 * x), late.set('z', 3 * x)])
      due.push(await prompt.acquire({ ...field, x }))
      seen.push(await late.acquire({ ...field, x }))
    }

    expect(seen[3].geometry).toEqual(due[3].geometry)
    expect(largestDifference(signalOf(seen[3]), signalOf(due[3 - lag]))).toBeLessThanOrEqual(1)
    expect(largestDifference(signalOf(seen[3]), signalOf(due[3]))).toBeGreaterThan(100)
  })
})

describe("a user's image", () => {
  test('lies centred on the origin, upright, on an empty background', async () => {
    const sample = await sampleFile(40, 20, (x, y) => (x === 30 && y === 5 ? 200 : 0))
    const scope = await connect({ ...IDEAL, sample, pixelSize: 2 })
    expect(scope.instrument.imager.defaultField).toEqual({ width: 80, height: 40, step: 2 })

    for (const step of [0.5, 2]) {
      const seen = momentsOf(await scope.acquire({ x: 7.3, width: 200, height: 200, step }))
      expect(seen).toMatchObject({ x: expect.closeTo(21, 1), y: expect.closeTo(-9, 1) })
    }
  })

  test('averages under large pixels', async () => {
    const sample = await sampleFile(512, 512, (x) => (x % 2) * 255)
    const scope = await connect({ ...IDEAL, sample })

    for (const step of [0.2, 1.7]) {
      const pixels = signalOf(await scope.acquire({ width: 17, height: 17, step }))
      expect(new Set(pixels)).toEqual(new Set([550]))
    }
  })

  test('is reproduced pixel for pixel', async (context) => {
    const sample = testData(context, 'samples', 'sem-axons.png')
    const { frame } = await readImage(sample)
    const scope = await connect({ ...IDEAL, sample })
    const seen = signalOf(
      await scope.acquire({ width: frame.width / 10, height: frame.height / 10 }),
    )

    const range = (values) =>
      values.reduce(([a, b], v) => [Math.min(a, v), Math.max(b, v)], [1e9, 0])
    const normalise = (values, [low, high] = range(values)) =>
      Float64Array.from(values, (value) => (value - low) / (high - low))
    expect(largestDifference(normalise(seen), normalise(signalOf(frame)))).toBeLessThan(0.002)
  })

  test('brings its own pixel size, and limits that reach all of it', async (context) => {
    const sample = testData(context, 'tiff', 'imagej-u8-anisotropic.tif')
    expect((await connect({ sample })).instrument.imager.defaultField.step).toBeCloseTo(1.36138, 4)

    const wide = await connect({ sample: await sampleFile(300, 10, () => 1), pixelSize: 10 })
    expect(wide.instrument.parameters.x.limits).toEqual([-3000, 3000])
  })

  test('fails to connect if it is missing', async () => {
    const sample = join(scratchFolder(), 'wafer.tif')
    await expect(connect({ sample })).rejects.toThrow(
      new InputError(`${sample}: there is no such file.`),
    )
  })
})
