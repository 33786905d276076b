import { copyFileSync } from 'node:fs'
import { join } from 'node:path'
import { Hono } from 'hono'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { ContactLost } from '../../../common/errors.ts'
import { centrePixelOf, pixelToStage, shapeOfField } from '../../../common/frames/geometry.ts'
import { unpackPicture } from '../../../common/frames/live-picture.ts'
import { liveFrames } from '../../../main/server/live-frames.ts'
import { moves, openLab, resultsIn, sweep } from '../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'
import { scratchFolder } from '../../support/scratch.ts'

const SAFE = { safeState: { 'rig.shutter': 'closed' } }
const BEAM = { interlocks: [{ parameter: 'rig.signal', within: [-10, 10] }] }

/** A camera that, like Micro-Manager's, throws if it is asked for an image while it streams. */
function streamingRig(options) {
  const rig = makeRig(options)
  const { connect } = rig.driver
  let isStreaming = false

  function frameAt(field) {
    const pixels = new Uint16Array(64).fill(100 + rig.values.z)
    return { ...shapeOfField(field, 'um'), dtype: 'uint16', channels: [{ name: 'counts', pixels }] }
  }

  async function* stream(field, _settings, _request, operation) {
    rig.ledger.push('stream on')
    isStreaming = true
    try {
      for (;;) {
        await rig.on.expose(operation)
        yield { frame: frameAt(field), at: Date.now() }
      }
    } finally {
      isStreaming = false
      rig.ledger.push('stream off')
    }
  }

  rig.driver.connect = async (...args) => {
    const { imager, ...instrument } = await connect(...args)
    const acquire = (...given) =>
      isStreaming ? Promise.reject(new Error('A sequence is running.')) : imager.acquire(...given)
    return { ...instrument, imager: { ...imager, isCamera: true, acquire, stream } }
  }
  return rig
}

/** Asks for frames as a page does. */
function windowOn({ engine }, run, window = 'first', asker = 'operator') {
  const app = new Hono().get('/live', liveFrames(engine, asker))
  let seen = 0

  async function ask(more = {}) {
    const response = await app.request(
      `/live?${new URLSearchParams({ run: run.id, window, seen, ...more })}`,
    )
    const picture = response.status === 200 ? unpackPicture(await response.arrayBuffer()) : null
    seen = picture?.tally.frames ?? seen
    return picture
  }

  async function next(more) {
    let picture = null
    await expect.poll(async () => (picture = await ask(more)), { interval: 1 }).not.toBeNull()
    return picture
  }
  return { ask, next }
}

/** A lab in which live view has shown its first frame. */
async function openLive(options, imager = 'rig', input = {}) {
  const lab = await openLab(options)
  const run = await lab.api.call({ tool: `${imager}.live_view`, input })
  const window = windowOn(lab, run)
  const first = await window.next()

  /** Lets time go by with the window asking, as often as it must. */
  async function watch(seconds, more) {
    for (let left = seconds; left > 0 && lab.store.runs.get(run.id).status === 'running'; left--) {
      await window.ask(more)
      await lab.pass(1000)
    }
  }

  const ending = async () => (await lab.settled(run)).result.ended
  const spent = () => lab.store.sql('SELECT * FROM spending WHERE run = ?').get(run.id)
  return { ...lab, run, window, first, watch, ending, spent }
}

const centreOf = ({ frame }) => pixelToStage(frame.geometry, centrePixelOf(frame))
const imagesIn = ({ ledger }) => ledger.filter((entry) => entry.startsWith('image'))

describe.each([
  ['a camera that streams', streamingRig],
  ['a scanner that repeats its exposure', makeRig],
])('%s', (_kind, make) => {
  test('is one call, recorded before it exposes, and stores no pixels', async () => {
    const rig = make()
    const lab = await openLab({ rig })
    const statuses = []
    rig.on.expose = async () => statuses.push(...lab.outcomes({ id: 1 }))

    const run = await lab.api.call({ tool: 'rig.live_view' })
    const window = windowOn(lab, run)
    for (const frames of [1, 2, 3]) expect((await window.next()).tally.frames).toBe(frames)
    await lab.pass(2000)
    await lab.api.live.end()

    const { status, result } = await lab.settled(run)
    expect([status, statuses]).toEqual(['completed', ['started', 'started', 'started']])
    expect(result).toMatchObject({ frames: 3, ended: 'The operator ended it.' })
    expect(result.seconds).toBeGreaterThanOrEqual(2)
    expect(lab.calls(run)).toMatchObject([{ status: 'succeeded', authority: 'operator', result }])
    expect(lab.store.frames.where('1')).toEqual([])
    expect(rig.stops).toBe(0)
  })

  test('follows moves by hand, and Snap keeps a frame with its place and parameters', async () => {
    const lab = await openLive({ rig: make() })
    await lab.call('rig.set', { x: 12, z: 3 })
    const moved = await lab.window.next()
    expect([centreOf(moved), moved.position]).toEqual([
      { x: 12, y: 0 },
      { x: 12, y: 0 },
    ])
    expect(moved.channels[0].pixels[0]).toBe(103)

    const { result } = await lab.call('rig.acquire_image', {})
    const kept = lab.store.frames.get(result.frame)
    expect(kept.parameters).toMatchObject({ 'rig.x': 12, 'rig.z': 3 })
    expect(centreOf({ frame: kept })).toEqual({ x: 12, y: 0 })

    expect(centreOf(await lab.window.next())).toEqual({ x: 12, y: 0 })
    expect(lab.store.frames.where('1')).toHaveLength(1)
  })

  test('keeps no move waiting behind a long exposure', async () => {
    const lab = await openLive({ rig: make() })
    once(lab.rig, 'expose', untilAborted)
    expect(await lab.window.ask()).toBeNull()

    expect((await lab.call('rig.set', { z: 1 })).status).toBe('completed')
    expect(lab.store.runs.get(lab.run.id).status).toBe('running')
  })

  test('gives way in mid-exposure to a run, and is not started again', async () => {
    const lab = await openLive({ rig: make() })
    once(lab.rig, 'expose', untilAborted)
    await lab.window.ask()

    const scan = await lab.settled(await lab.approved('scan', sweep(2, { imager: 'rig' })))
    expect([scan.status, await lab.ending()]).toEqual(['completed', 'Run 2 needed rig.'])

    const before = [...lab.rig.ledger]
    expect(await lab.window.ask()).toBeNull()
    await expect(lab.api.resume({ run: lab.run.id })).rejects.toThrow('already completed')
    expect(lab.rig.ledger).toEqual(before)
  })

  test('ends on Stop, which reaches the driver at once and leaves no doubt', async () => {
    const lab = await openLive({ rig: make(), keys: SAFE })
    once(lab.rig, 'expose', untilAborted)
    await lab.window.ask()

    const stopping = lab.engine.tasks.stop()
    expect(lab.rig.stops).toBe(1)
    expect([await stopping, await lab.ending()]).toEqual([[], 'Stop was pressed.'])
    expect([lab.rig.values.shutter, lab.store.questions.open()]).toEqual(['closed', []])
  })

  test('ends on an interlock, is refused under it, and stays off once it clears', async () => {
    const lab = await openLive({ rig: make(), keys: { ...SAFE, ...BEAM } })
    lab.rig.values.z = 20
    expect(await lab.ending()).toMatch(/^Interlock: rig.signal read 40 V/)
    expect(await lab.call('rig.live_view')).toMatchObject({ ending: 'refused' })

    await lab.sent('shutter=closed')
    const before = [...lab.rig.ledger]
    lab.rig.values.z = 0
    await lab.aWhile()
    expect([lab.engine.guard.interlocks.reason, lab.rig.ledger]).toEqual(['', before])
  })

  test('fails with the fault of its imager, which is stopped, and asks nothing', async () => {
    const lab = await openLive({ rig: make() })
    once(lab.rig, 'expose', () => Promise.reject(new ContactLost('The cable is out.')))
    await lab.window.ask()

    expect(await lab.settled(lab.run)).toMatchObject({
      status: 'failed',
      error: 'The cable is out.',
    })
    expect([lab.rig.stops, lab.store.questions.open()]).toEqual([1, []])
    expect(lab.spent().acquisitions).toBeGreaterThan(0)
  })
})

test('a stream goes on through a move, and pauses only for another use of the camera', async () => {
  const lab = await openLive({ rig: streamingRig() })
  const move = Promise.withResolvers()
  once(lab.rig, 'write', (name, to) => move.promise.then(() => (lab.rig.values[name] = to)))
  const moving = lab.call('rig.set', { x: 5 })
  await lab.sent('x=5')
  await lab.window.next()
  move.resolve()
  await moving

  await lab.call('rig.acquire_image', {})
  await lab.window.next()
  expect(lab.rig.ledger).toEqual(['stream on', 'x=5', 'stream off', 'image@5,0', 'stream on'])

  lab.rig.values.y = -7
  await lab.aWhile()
  expect(centreOf(await lab.window.next())).toEqual({ x: 5, y: -7 })
})

test("an exposure that can't be stopped is left to end before a run's image", async () => {
  const lab = await openLive({ rig: makeRig({ canStop: false }) })
  const exposure = Promise.withResolvers()
  once(lab.rig, 'expose', () => exposure.promise)
  await lab.window.ask()

  const scan = await lab.approved('scan', sweep(2, { imager: 'rig' }))
  await lab.pass(2900)
  expect(lab.rig.ledger).toEqual(['image@0,0', 'image@0,0'])
  exposure.resolve()
  expect((await lab.settled(scan)).status).toBe('completed')
})

test("a camera's exposure goes on while its stage is jogged, and nothing is stopped", async () => {
  const [camera, stage] = [makeRig(), makeRig()]
  const { connect } = stage.driver
  stage.driver.connect = async (...args) => ({ ...(await connect(...args)), imager: undefined })
  const scope = {
    driver: 'camera-on-stage',
    camera: 'rig',
    x: 'stage.x',
    y: 'stage.y',
    pixelSize: '1 um',
  }
  const keys = { instruments: { rig: { driver: 'rig' }, stage: { driver: 'stage' }, scope } }
  const lab = await openLive(
    { rig: camera, keys, drivers: { stage: async () => stage.driver } },
    'scope',
  )

  const exposure = Promise.withResolvers()
  once(camera, 'expose', () => exposure.promise)
  await lab.window.ask()
  await lab.call('stage.set', { x: 4 })
  exposure.resolve()

  const centres = [centreOf(await lab.window.next()).x, centreOf(await lab.window.next()).x]
  expect([centres, camera.stops, stage.stops]).toEqual([[0, 4], 0, 0])
})

test("a scanner's field stays within the limits, and noise in a readback doesn't walk it", async () => {
  const rig = makeRig()
  rig.on.read = async (name) => (name === 'x' ? rig.values.x + 0.004 : rig.values[name])
  const lab = await openLive({ rig })
  for (let frame = 0; frame < 5; frame++) await lab.window.next()
  expect(new Set(imagesIn(rig)).size).toBe(1)

  await lab.call('rig.set', { x: 48 })
  await lab.window.ask()
  expect((await lab.settled(lab.run)).error).toContain("the field's edge at 52")
  expect(imagesIn(rig)).toHaveLength(6)
})

test.each([
  [{ approval: { 'rig.live_view': 'deny' } }, 'The lab file denies rig.live_view.'],
  [{ approval: { 'rig.acquire_image': 'deny' } }, 'The lab file denies rig.acquire_image.'],
  [{ limits: { 'rig.acquire_image.width': [1, 4] } }, 'width: 8 is outside the limits'],
  [{ readOnly: true }, 'The lab is read-only.'],
])('%j forbids it', async (keys, reason) => {
  const lab = await openLab({ keys })
  expect((await lab.call('rig.live_view')).error).toContain(reason)
  expect(lab.rig.ledger).toEqual([])
})

test("no model is offered it or may call it, and a model's move ends the operator's", async () => {
  const live = { calls: [{ name: 'rig_live_view', arguments: {} }] }
  const replies = [live, moves({ z: 2 }), { text: 'Done.' }]
  const lab = await openLive({ replies, keys: { approval: { '*': 'allow' } } })
  await lab.settled(await lab.chat())

  const [first, second] = lab.model.requests
  expect(JSON.stringify(first.tools)).not.toContain('live_view')
  expect(resultsIn(second)[0]).toMatch(/refused|no tool/i)
  expect([await lab.ending(), lab.rig.values.z]).toEqual(['Run 2 needed rig.', 2])
})

test('it is refused during a run, and a run that was paused for it sees the stage moved', async () => {
  const lab = await openLab({ rig: streamingRig() })
  const move = Promise.withResolvers()
  once(lab.rig, 'write', (name, to) => move.promise.then(() => (lab.rig.values[name] = to)))
  const scan = await lab.approved('scan', sweep(3))
  await lab.sent('z=1')
  expect((await lab.call('rig.live_view')).error).toContain('Run 1 is using rig')

  await lab.api.pause({})
  move.resolve()
  await lab.settled(scan)
  const run = await lab.api.call({ tool: 'rig.live_view' })
  await windowOn(lab, run).next()
  await lab.call('rig.set', { x: 9 })

  await lab.api.resume({ run: scan.id })
  expect((await lab.question()).text).toContain('rig.x was 0 um and is now 9 um')
  await lab.answer('keep')
  expect((await lab.settled(run)).result.ended).toBe('Run 1 needed rig.')
})

test("a run that ends it doesn't take its autoshutter for how things stood", async () => {
  const rig = streamingRig()
  const isStreaming = () => rig.ledger.findLast((it) => it.startsWith('stream')) === 'stream on'
  const shutter = () => (isStreaming() ? 'open' : 'closed')
  rig.on.read = async (name) => (name === 'shutter' ? shutter() : rig.values[name])
  const lab = await openLive({ rig })

  const scan = await lab.settled(await lab.approved('scan', sweep(2)))
  expect(lab.store.positions.latest(scan.id)['rig.shutter']).toBe('closed')
})

test('Pause ends it, and so does closing, as a Stop', async () => {
  const lab = await openLive({ rig: streamingRig(), keys: SAFE })
  await lab.api.pause({})
  expect([await lab.ending(), lab.rig.values.shutter]).toEqual(['Pause was pressed.', 'open'])

  const run = await lab.api.call({ tool: 'rig.live_view' })
  await windowOn(lab, run).next()
  const { store, rig } = await lab.reopen()
  expect(store.runs.get(run.id).result.ended).toBe('Fiducial is closing.')
  expect(rig.values.shutter).toBe('closed')
})

test('releasing its instrument ends it first', async () => {
  const lab = await openLive({ rig: streamingRig() })
  await lab.engine.handover.release('rig', false)
  expect([await lab.ending(), lab.rig.ledger.at(-1)]).toEqual(['rig was released.', 'stream off'])
})

test("a stream's whole time counts as exposure, up to the budget", async () => {
  const lab = await openLive({ rig: streamingRig(), keys: { budget: { exposure: '8s' } } })
  await lab.watch(12)
  expect(await lab.ending()).toMatch(/^Run 1 has spent 8[.\d]* s of its 8 s of exposure/)
  expect(lab.spent().exposureMs / 1000).toBeCloseTo(lab.store.runs.get(1).result.exposureSeconds, 2)
  expect(lab.rig.ledger).toEqual(['stream on', 'stream off'])
})

test('each repeated exposure counts as an acquisition', async () => {
  const lab = await openLive({ keys: { budget: { acquisitions: 3 } } })
  await lab.watch(5)
  expect(await lab.ending()).toBe('Run 1 has spent its budget of 3 acquisitions.')
  expect([imagesIn(lab.rig).length, lab.spent().acquisitions]).toEqual([3, 3])
})

test('two windows share one stream, which ends with the last of them', async () => {
  const lab = await openLive({ rig: streamingRig() })
  const second = windowOn(lab, lab.run, 'second')
  expect((await second.next()).tally.frames).toBe(1)
  expect((await lab.call('rig.live_view')).error).toContain('on already, as run 1')

  await lab.api.live.leave({ window: 'first', why: 'closed' })
  await second.next()
  await lab.api.live.leave({ window: 'second', why: 'hidden' })
  expect(await lab.ending()).toBe('The window was hidden.')
  expect(lab.rig.ledger).toEqual(['stream on', 'stream off'])
})

test('a watcher sees its frames, but has none taken and keeps nothing on', async () => {
  const lab = await openLive()
  const watcher = windowOn(lab, lab.run, 'first', 'watcher')
  expect((await watcher.next()).tally.frames).toBe(1)

  for (let second = 0; second < 4; second++) {
    await Promise.all([watcher.ask({ input: true }), lab.pass(1000)])
  }
  expect(lab.store.runs.get(1).result).toMatchObject({ ended: 'The window lost its connection.' })
  expect(imagesIn(lab.rig)).toHaveLength(1)
})

test("an engine that was held up doesn't take that for its window's silence", async () => {
  const lab = await openLive()
  const now = performance.now.bind(performance)
  const heldUp = vi.spyOn(performance, 'now').mockImplementation(() => now() + 5000)
  onTestFinished(() => heldUp.mockRestore())

  await lab.pass(250)
  expect((await lab.window.next()).tally.frames).toBe(2)
})

test('with no window it exposes nothing', async () => {
  const lab = await openLab({ rig: streamingRig() })
  const run = await lab.api.call({ tool: 'rig.live_view' })
  await lab.pass(4000)
  expect((await lab.settled(run)).result.ended).toBe('No window was showing it.')
  expect(lab.rig.ledger).toEqual([])
})

test('input keeps it on with its shutter open, and both end after safeAfter without', async () => {
  const rig = streamingRig()
  rig.values.shutter = 'closed'
  const lab = await openLive({ rig, keys: { ...SAFE, safeAfter: '10s' } })
  await lab.call('rig.set', { shutter: 'open' })

  await lab.watch(15, { input: true })
  expect([lab.store.runs.get(1).status, rig.values.shutter]).toEqual(['running', 'open'])
  await lab.watch(11)
  expect(await lab.ending()).toMatch(/ for 10 s\.$/)
  await lab.aWhile()
  expect(rig.values.shutter).toBe('closed')
})

test('a lab with no safe state ends it after safeAfter too', async () => {
  const lab = await openLive({ keys: { safeAfter: '3s' } })
  await lab.watch(5)
  expect(await lab.ending()).toBe('Nobody had touched the console for 3 s.')
})

test('the watchdog is owed the safe state during it, and a crash leaves nothing to resume', async () => {
  const lab = await openLab({ rig: streamingRig(), keys: SAFE })
  const risks = []
  lab.engine.tasks.leftAlone.onRisk = (risk) => risks.push(risk?.when)
  const run = await lab.api.call({ tool: 'rig.live_view' })
  const window = windowOn(lab, run)
  for (let second = 0; second < 7; second++) await window.next().then(() => lab.pass(1000))
  expect(new Set(risks)).toEqual(new Set(['now']))

  // The files as a kill would leave them.
  const database = join(scratchFolder(), 'experiment.db')
  for (const end of ['', '-wal']) copyFileSync(lab.database + end, database + end)
  const next = await openLab({ rig: streamingRig(), keys: SAFE, database })

  const { status, result } = next.store.runs.get(run.id)
  expect([status, result.ended]).toEqual(['completed', 'Fiducial went down.'])
  expect(result.exposureSeconds).toBeGreaterThan(4)
  await expect(next.api.resume({})).rejects.toThrow('no unfinished run')
  expect([next.store.questions.open(), next.rig.ledger]).toEqual([[], []])
})

test("the simulator's stream is cut to what is in view, and is sharpest in focus", async () => {
  const instruments = { scope: { driver: 'simulated-microscope', travelMs: 0, bestFocus: 2 } }
  const lab = await openLive({ keys: { instruments } }, 'scope')
  const settled = async (more) => {
    const { clock, window } = lab
    for (const since = clock.now() + 20; ; ) {
      const picture = await window.next(more)
      if (picture.frame.at > since) return picture
    }
  }

  const sharpness = []
  for (const z of [-4, 0, 2, 4, 8]) {
    await lab.call('scope.set', { z })
    sharpness.push((await settled()).sharpness)
  }
  const [far, near, best, beyond, farBeyond] = sharpness
  expect([far < near, near < best, best > beyond, beyond > farBeyond]).toEqual(Array(4).fill(true))

  await lab.call('scope.set', { x: 10 })
  const part = await settled({ left: 0.5, bottom: 0.25, side: 64, channel: 'transmission' })
  expect(part.patch).toEqual({ x: 128, y: 0, width: 128, height: 64, stride: 2 })
  expect(part.channels).toMatchObject([{ name: 'transmission', pixels: { length: 64 * 32 } }])
  expect(centreOf(part).x).toBeCloseTo(10)
})
