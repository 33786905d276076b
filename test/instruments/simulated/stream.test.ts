import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { connect, IDEAL, largestDifference, mean, signalOf } from './connect.ts'

const SMALL = { width: 6.4, height: 6.4 }

async function fetchAll(stream, onFrame = async () => {}) {
  const exposures = []
  try {
    for await (const exposure of stream) {
      exposures.push(exposure)
      await onFrame()
    }
    return { exposures }
  } catch (error) {
    return { exposures, error: error.message }
  }
}

test('keeps its own time, however late its frames are fetched', async () => {
  const scope = await connect()
  const gapsOf = async (request) => {
    const { exposures } = await fetchAll(scope.stream(request, SMALL), () => sleep(30))
    return exposures.slice(1).map(({ at }, i) => Math.round(at - exposures[i].at))
  }

  expect(await gapsOf({ count: 4 })).toEqual([10, 10, 10])
  expect(await gapsOf({ count: 3, intervalMs: 25 })).toEqual([25, 25])
  expect(await gapsOf({ count: 3, intervalMs: 2 })).toEqual([10, 10])
})

test('shows what a single image does, through any mounting and flaw', async () => {
  const mounting = { rotation: 30, flip: true }
  const scope = await connect({ ...IDEAL, blur: true, mounting, dust: true, hotPixels: true })
  const [{ frame }] = (await fetchAll(scope.stream({ count: 1 }, { x: 3 }))).exposures
  const image = await scope.acquire({ x: 3 })

  expect(frame.geometry).toEqual(image.geometry)
  for (const [i, { pixels }] of image.channels.entries()) {
    expect(largestDifference(frame.channels[i].pixels, pixels)).toBeLessThan(15)
  }
})

test.for([0.1, 10])('has fresh shot noise in each frame of %d ms', async (exposureMs) => {
  const scope = await connect({ ...IDEAL, noise: true })
  await scope.set('exposure', exposureMs)
  const { exposures } = await fetchAll(scope.stream({ count: 2 }, { x: 400 }))
  const [first, second] = exposures.map(({ frame }) => Array.from(signalOf(frame)))

  const variance = mean(first.map((value, i) => (value - second[i]) ** 2)) / 2
  expect(mean(first) / (5 * exposureMs)).toBeCloseTo(1, 1)
  expect(variance / (5 * exposureMs)).toBeCloseTo(1, 1)
})

test('follows drift, by less than a pixel and by more than was painted', async () => {
  const options = { ...IDEAL, blur: true, drift: { x: 47, y: -13 } }
  const [streamed, stepped] = [await connect(options), await connect(options)]
  const { exposures } = await fetchAll(streamed.stream({ count: 8 }, SMALL))

  for (const { frame } of exposures) {
    const image = await stepped.acquire(SMALL)
    expect(largestDifference(signalOf(frame), signalOf(image))).toBeLessThan(25)
  }
  expect(
    largestDifference(...exposures.slice(-2).map(({ frame }) => signalOf(frame))),
  ).toBeGreaterThan(100)
})

test('in live view gives the newest frame, which follows the stage, focus and shutter', async () => {
  const scope = await connect({ ...IDEAL, blur: true, bufferFrames: 1 })
  const live = scope.stream({}, SMALL)
  const after = async (name, value) => {
    await scope.set(name, value)
    await sleep(30)
    return (await live.next()).value.frame
  }
  await live.next()

  const moved = await after('x', 5)
  const focused = await after('z', 4)
  const dark = await after('shutter', 'closed')
  await live.return()
  await scope.set('shutter', 'open')
  const image = await scope.acquire({ ...SMALL, x: 5 })

  expect(moved.geometry).toEqual(image.geometry)
  expect(largestDifference(signalOf(moved), signalOf(image))).toBeGreaterThan(100)
  expect(largestDifference(signalOf(focused), signalOf(image))).toBeLessThan(15)
  expect(mean(signalOf(dark))).toBe(0)
})

test('gives what its buffer holds before it tells of an overflow', async () => {
  const scope = await connect({ bufferFrames: 3 })
  const { exposures, error } = await fetchAll(scope.stream({ count: 500 }, SMALL), () => sleep(60))

  expect(error).toBe("The camera's buffer of 3 frames overflowed.")
  expect(exposures.length).toBeGreaterThanOrEqual(3)
  expect(Math.round(exposures.at(-1).at - exposures[0].at)).toBe(10 * (exposures.length - 1))
})

test('ends a series at a dropped frame, which live view skips', async () => {
  const options = { faults: [{ kind: 'dropped-frame', from: 3, count: 1 }] }
  const series = await fetchAll((await connect(options)).stream({ count: 5 }, SMALL))
  expect(series).toMatchObject({ exposures: { length: 2 }, error: 'The camera dropped a frame.' })

  const live = (await connect(options)).stream({}, SMALL)
  for (let i = 0; i < 5; i++) expect((await live.next()).done).toBe(false)
})

test('stalls without a word until it is stopped', async () => {
  const scope = await connect({ faults: [{ kind: 'hung-acquisition', from: 2 }] })
  const stream = scope.stream({ count: 5 }, SMALL)
  await stream.next()

  const second = stream.next().catch((error) => error.message)
  expect(await Promise.race([second, sleep(50, 'silent')])).toBe('silent')
  await scope.instrument.stop()
  expect(await second).toBe('Stopped.')
})
