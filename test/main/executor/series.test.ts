import { execFile } from 'node:child_process'
import { statfs } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { beforeEach, describe, expect, test, vi } from 'vitest'
import { z } from 'zod'
import { shapeOfField } from '../../../common/frames/geometry.ts'
import { openLab } from '../../support/open-lab.ts'
import { makeRig, untilAborted } from '../../support/rig.ts'
import { scratchFolder } from '../../support/scratch.ts'

vi.mock('node:fs/promises', async (original) => {
  const real = await original()
  return { ...real, statfs: vi.fn(real.statfs) }
})

const SERIES = 'rig.acquire_series'
const SIMULATOR = { instruments: { scope: { driver: 'simulated-microscope', travelMs: false } } }
const SMALL = { width: 3.2, height: 3.2 }
const START = Date.UTC(2026, 0, 1)

/** The rig as a camera, whose nth frame holds n. `before` runs ahead of each, and may throw. */
async function openCamera({ before = async () => {}, timeOf = (n) => 10 * n, ...options } = {}) {
  const rig = makeRig({ timeoutMs: 1000 })
  const exposure = { kind: 'number', description: 'Exposure', unit: 'ms' }
  const read = async () => ({ value: 10, at: Date.now(), quality: 'good' })

  async function* stream(field, _settings, { count }, operation) {
    rig.ledger.push(`series of ${count}`)
    const shape = shapeOfField(field, 'um')

    for (let n = 0; n < count; n++) {
      if ((await before(n, operation, rig)) === 'end') return
      const pixels = new Uint16Array(shape.width * shape.height).fill(n)
      const frame = { ...shape, dtype: 'uint16', channels: [{ name: 'counts', pixels }] }
      yield { frame, at: START + timeOf(n), release: () => pixels.fill(9999) }
    }
  }

  async function connect(...args) {
    const { imager, parameters, ...rest } = await rig.driver.connect(...args)
    const withExposure = { ...parameters, exposure: { ...exposure, read } }
    return { ...rest, parameters: withExposure, imager: { ...imager, stream } }
  }
  const drivers = { rig: async () => ({ options: z.strictObject({}), connect }) }
  const lab = await openLab({ rig, drivers, ...options })
  return { ...lab, frames: () => lab.store.frames.where('true ORDER BY id') }
}

const untilKept = (lab, count) =>
  expect.poll(() => lab.frames().length, { interval: 2 }).toBeGreaterThanOrEqual(count)

test('keeps each frame in order, with its own time and index, under one short row', async () => {
  const lab = await openCamera()
  const run = await lab.call(SERIES, { count: 300 })
  const frames = lab.frames()

  expect(run.result).toEqual({ count: 300, first: 1, last: 300, meanIntervalMs: 10 })
  expect(lab.calls(run)).toMatchObject([{ status: 'succeeded', reason: null, frames: [1, 300] }])
  for (const [n, frame] of frames.entries()) {
    expect(frame).toMatchObject({
      run: run.id,
      at: START + 10 * n,
      role: 'data',
      index: { frame: n },
    })
    expect((await lab.store.frames.pixels(frame))[63]).toBe(n)
  }
  expect(frames.at(-1).parameters).toMatchObject({ 'rig.z': 0, 'rig.exposure': 10 })
})

test('is offered only by an imager that streams', async () => {
  const lab = await openLab()
  await expect(lab.call(SERIES, { count: 2 })).rejects.toThrow('There is no tool')
})

test.for([
  [{ approval: { 'rig.acquire_image': 'deny' } }, 'denies rig.acquire_image'],
  [{ limits: { 'rig.acquire_image.width': [1, 4] } }, 'outside the limits'],
  [{ limits: { 'rig.acquire_series.count': [1, 2] } }, 'outside the limits'],
  [{ limits: { 'rig.x': [-1, 1] } }, "the field's edge"],
])('is held to %j', async ([keys, words]) => {
  const lab = await openCamera({ keys })
  expect((await lab.call(SERIES, { count: 3 })).error).toContain(words)
  expect(lab.rig.ledger).toEqual([])
})

test('is recorded before it is sent, and shows its frames while it runs', async () => {
  const seen = []
  const lab = await openCamera({
    async before(n) {
      if (n > 0) await untilKept(lab, n)
      seen.push(lab.store.calls.where('true').map(({ status, result }) => [status, result.count]))
    },
  })
  await lab.call(SERIES, { count: 3 })

  expect(seen).toEqual([[['started', 0]], [['started', 1]], [['started', 2]]])
})

test('runs on a camera on a stage, which moves first and places each frame', async () => {
  const cam = { driver: 'camera-on-stage', camera: 'scope', x: 'rig.x', y: 'rig.y' }
  const instruments = { ...SIMULATOR.instruments, rig: { driver: 'rig' }, cam }
  const lab = await openLab({ keys: { instruments } })
  const { result } = await lab.call('cam.acquire_series', { count: 2, intervalMs: 30, x: 7 })

  expect(result).toEqual({ count: 2, first: 1, last: 2, meanIntervalMs: 30 })
  expect(lab.rig.ledger).toEqual(['x=7'])
  expect(lab.store.frames.get(2).geometry.origin.x).toBeCloseTo(7 - 12.75)
})

test.for([
  ['too slow', (n) => 150 * n, 'every 150 ms on average, and up to 200 ms off'],
  ['too quick', (n) => 20 * n, 'every 20 ms on average'],
  ['late once', (n) => 100 * n + (n === 2 ? 60 : 0), 'every 100 ms on average, and up to 60 ms'],
])('says that a camera which is %s did not keep the interval', async ([_, timeOf, words]) => {
  const lab = await openCamera({ timeOf })
  const run = await lab.call(SERIES, { count: 5, intervalMs: 100 })

  expect(run.result).toMatchObject({ count: 5, warning: expect.stringContaining(words) })
  expect(lab.calls(run)[0].reason).toBe(run.result.warning)
})

describe('that is cut short keeps its frames, and says how many', () => {
  const THREE = { result: { count: 3, first: 1, last: 3 }, frames: [1, 3] }
  const TALLY = 'It kept 3 of 9 frames: frames 1 to 3.'
  const atFourth =
    (act) =>
    async (n, ...rest) =>
      n === 3 ? act(...rest) : undefined

  test.for([
    ['fails', () => Promise.reject(new Error('Overflow')), 'Overflow.'],
    ['ends early', () => 'end', 'rig ended the series early.'],
  ])('if the camera %s', async ([_, act, why]) => {
    const lab = await openCamera({ before: atFourth(act) })
    const run = await lab.call(SERIES, { count: 9 })

    expect(run).toMatchObject({ status: 'failed', error: `${why} ${TALLY}` })
    expect(lab.calls(run)).toMatchObject([THREE])
    expect(lab.frames()).toHaveLength(3)
  })

  test('if the camera stalls, which is then stopped', async () => {
    const lab = await openCamera({ before: atFourth((operation) => untilAborted(operation)) })
    const run = await lab.api.call({ tool: SERIES, input: { count: 9 } })
    await untilKept(lab, 3)
    await lab.pass(1000)

    expect((await lab.question()).text).toContain(`no answer within 1 s. ${TALLY}`)
    expect(lab.calls(run)).toMatchObject([{ status: 'in-doubt', ...THREE }])
    expect(lab.rig.stops).toBe(1)
  })

  test('on Stop, with those that the camera held, and is repeated only if the operator says so', async () => {
    async function before(n, operation) {
      if (n === 1) await untilAborted(operation).catch(() => {})
      if (n === 3) operation.signal.throwIfAborted()
    }
    const lab = await openCamera({ before })
    const run = await lab.api.call({ tool: SERIES, input: { count: 9 } })
    await untilKept(lab, 1)
    await lab.api.stop()
    await lab.settled(run)

    const reason = `Stopped by the operator. ${TALLY}`
    expect(lab.calls(run)).toMatchObject([{ status: 'stopped', reason, ...THREE }])
    await lab.resume(run)
    expect((await lab.question()).body).toEqual({ kind: 'in-doubt', choices: ['retry', 'fail'] })
    expect(lab.rig.ledger).toEqual(['series of 9'])
  })

  test.for([
    [
      'a backlog that outlasts Stop',
      0,
      'stopped',
      /waited for the disk 12 s after Stop were dropped/,
    ],
    ['a camera that ignores Stop', 60_000, 'in-doubt', /still took frames 12 s after Stop/],
  ])('by %s', async ([, laterMs, status, reason]) => {
    async function before(n, operation) {
      if (n === 1) await untilAborted(operation).catch(() => {})
      if (n > 1) await lab.clock.sleep(200)
    }
    const lab = await openCamera({ before, timeOf: () => began - START + laterMs })
    const began = lab.clock.now()
    const run = await lab.api.call({ tool: SERIES, input: { count: 900 } })
    await untilKept(lab, 1)
    const stopping = lab.api.stop()
    await expect.poll(() => lab.rig.stops).toBe(1)
    await lab.pass(13_000)

    expect(await stopping).toEqual({ problems: [] })
    expect(lab.calls(run)).toMatchObject([{ status, reason: expect.stringMatching(reason) }])
  })

  test('on an interlock, after which even a scan asks before it is taken again', async () => {
    function trip(operation, rig) {
      rig.values.y = 9
      return untilAborted(operation).finally(() => (rig.values.y = 0))
    }
    const interlocks = [{ parameter: 'rig.y', within: [-5, 5] }]
    const lab = await openCamera({ before: atFourth(trip), keys: { interlocks } })
    const axes = [{ parameter: 'rig.z', from: 1, to: 1, points: 1 }]
    const measure = { tool: SERIES, input: { count: 9 }, path: 'count' }
    await lab.approved('scan', { axes, measure })
    await untilKept(lab, 3)
    await lab.pass(5000)

    expect((await lab.question()).text).toContain(TALLY)
    expect(lab.rig.ledger).toEqual(['z=1', 'series of 9'])
    expect(lab.frames().map(({ index }) => index)).toEqual(
      [0, 1, 2].map((frame) => ({ point: 0, frame })),
    )
  })

  test('if the engine is killed', async () => {
    const database = join(scratchFolder(), 'experiment.db')
    const axes = [{ parameter: 'scope.z', from: 0, to: 0, points: 1 }]
    const measure = {
      tool: 'scope.acquire_series',
      input: { count: 5000, ...SMALL },
      path: 'count',
    }
    const input = { axes, measure, retakes: 1 }
    const settings = { database, lab: SIMULATOR, workflow: 'scan', input, frames: 5 }
    const engine = join(import.meta.dirname, '../../support/short-lived-engine.ts')
    await expect(
      promisify(execFile)(process.execPath, [engine, JSON.stringify(settings)]),
    ).rejects.toThrow()

    const lab = await openLab({ keys: SIMULATOR, database })
    const frames = lab.store.frames.where('true')
    expect(frames.length).toBeGreaterThanOrEqual(5)
    for (const frame of frames) expect(await lab.store.frames.damageIn(frame)).toBeUndefined()

    await lab.resume({ id: 1 })
    expect((await lab.question()).text).toContain(`It kept ${frames.length} of 5000 frames`)
    expect(lab.calls({ id: 1 }).at(-1)).toMatchObject({
      status: 'in-doubt',
      result: { count: frames.length },
    })
    expect(lab.store.frames.where('true')).toHaveLength(frames.length)
  })
})

describe('counts as so many exposures', () => {
  const takes = (...counts) => [
    ...counts.map((count) => ({ calls: [{ name: 'rig_acquire_series', arguments: { count } }] })),
    { text: 'Done.' },
  ]

  test.for([
    [{ acquisitions: 10 }, 'has 4 of its 10 acquisitions left, and this needs 5.'],
    [{ exposure: '0.1s' }, 'has spent 0.06 s of its 0.1 s of exposure, and this needs 0.05 s.'],
  ])('against a budget of %j', async ([budget, words]) => {
    const keys = { budget, approval: { '*': 'allow' } }
    const lab = await openCamera({ keys, replies: takes(6, 5, 4) })
    const run = await lab.settled(await lab.chat())

    expect(lab.rig.ledger).toEqual(['series of 6', 'series of 4'])
    expect(lab.calls(run)[1].reason).toContain(words)
  })

  test('against a grant, and a model sees only the ends of it', async () => {
    const lab = await openCamera({ replies: takes(2, 60, 41) })
    await lab.chat()
    await lab.answer({ kind: 'approve', grant: [{ tool: SERIES, ranges: {}, times: 100 }] })

    await untilKept(lab, 62)
    expect((await lab.question()).text).toBe('Acquire 41 frames of 8 × 8 um at (0, 0) with rig')
    expect(lab.rig.ledger).toEqual(['series of 2', 'series of 60'])
    expect(lab.store.messages.where('true').flatMap(({ body }) => body.frames ?? [])).toEqual([
      1, 2, 3, 62,
    ])
  })
})

describe("that the disk can't hold", () => {
  beforeEach(() => {
    statfs.mockResolvedValue({ blocks: 1e12, bavail: 30e6, bsize: 1 })
    return () => statfs.mockReset()
  })

  test('is refused beforehand', async () => {
    const lab = await openLab({ keys: SIMULATOR })
    const { error } = await lab.call('scope.acquire_series', { count: 150 })

    expect(error).toMatch(/^The series needs at least 39.5 MB, .* 30 MB free. Nothing was sent.$/)
    expect(lab.store.frames.where('true')).toEqual([])
  })

  test('ends at once, where only its first frame tells their size', async () => {
    const lab = await openCamera()
    const input = { count: 1000, step: 8 / 160 }

    expect((await lab.call(SERIES, input)).error).toMatch(/^The rest of .* It kept \d\d? of 1000/)
    expect((await lab.call(SERIES, input)).error).toContain('Nothing was sent.')
  })
})
