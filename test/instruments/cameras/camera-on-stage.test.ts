import { describe, expect, test } from 'vitest'
import { centrePixelOf, pixelToStage } from '../../../common/frames/geometry.ts'
import { openLab } from '../../support/open-lab.ts'
import { untilAborted } from '../../support/rig.ts'
import { openBench } from './bench.ts'

const near = (x, y, digits = 9) => ({ x: expect.closeTo(x, digits), y: expect.closeTo(y, digits) })
const centreOf = (frame) => pixelToStage(frame.geometry, centrePixelOf(frame))

describe('the move', () => {
  test('is rounded as it is sent, takes its backlash leg, and ends before the exposure', async () => {
    const x = { overshoot: 0.01, asSent: (target) => Number(target.toFixed(3)) }
    const { acquire, bench, calls } = await openBench({ axes: { x } })

    const run = await acquire({ x: -0.02049, y: 0.03 })

    expect(bench.ledger).toEqual(['x=-0.03', 'x=-0.02', 'y=0.03', 'expose'])
    expect(calls(run)[0].sent).toEqual({ x: -0.02, y: 0.03 })
  })

  test('leaves alone an axis that is not named, or is already there', async () => {
    const { acquire, bench } = await openBench()
    Object.assign(bench.values, { x: 0.020004, y: 0.01 })

    await acquire()
    await acquire({ x: 0.02 })
    await acquire({ x: 0.02, y: 0.03 })

    expect(bench.ledger).toEqual(['expose', 'expose', 'y=0.03', 'expose'])
  })

  test('settles before the readback, on which the frame is centred', async () => {
    const lab = await openBench({ axes: { x: { settleMs: 50, tolerance: 0.001 } } })
    lab.bench.on.write = async (name, target) => {
      setTimeout(() => Object.assign(lab.bench.values, { [name]: target + 0.0004 }), 20)
    }

    const frame = lab.frameOf(await lab.acquire({ x: 0.02 }))

    expect(centreOf(frame)).toEqual(near(0.0204, 0))
    expect(Object.keys(frame.parameters)).toContain('cam.exposure')
  })

  test('is followed by no exposure if the stage sticks', async () => {
    const { acquire, bench } = await openBench()
    bench.on.write = async () => {}

    const { error } = await acquire({ x: 0.02, y: 0.02 })

    expect(error).toContain('stage.x: was sent to 0.02 mm, but reads 0 mm.')
    expect(bench.ledger).toEqual(['x=0.02'])
  })

  test.each([
    [{ y: 0.06 }, 'stage.y: 0.06 mm is outside the limits -0.05 to 0.05 mm'],
    [{ x: -0.08 }, 'the backlash overshoot to -0.11 mm is outside'],
    [{ x: 0.01, y: 0.04 }, 'stage.y: a step of 0.04 mm is more than 0.03 mm'],
  ])('to %o is refused, and nothing is sent', async (input, reason) => {
    const keys = { limits: { 'stage.y': [-0.05, 0.05] }, maxStep: { 'stage.y': 0.03 } }
    const { acquire, bench } = await openBench({ axes: { x: { overshoot: 0.03 } }, keys })

    expect((await acquire(input)).error).toContain(reason)
    expect(bench.ledger).toEqual([])
  })

  test('is refused on a stage that needs homing', async () => {
    const { acquire, bench } = await openBench()
    bench.quality.y = 'unreferenced'

    expect((await acquire({ x: 0.01 })).error).toContain('stage.y is not referenced')
    expect(bench.ledger).toEqual([])
  })

  test('ends at Stop, which reaches the stage and the camera', async () => {
    const { api, bench, settled, outcomes } = await openBench()
    bench.on.write = untilAborted

    const run = await api.call({ tool: 'optical.acquire_image', input: { x: 0.01, y: 0.01 } })
    await expect.poll(() => bench.ledger).toEqual(['x=0.01'])
    await api.stop()
    await settled(run)

    expect(outcomes(run)).toEqual(['stopped'])
    expect(bench.ledger).toEqual(['x=0.01'])
    expect(bench.stopped).toEqual(expect.arrayContaining(['cam', 'stage']))
  })

  test.each(['cam', 'stage'])('is refused while %s is offline', async (name) => {
    const { acquire, bench } = await openBench()

    bench.contexts[name].reportOffline('unplugged')
    expect((await acquire({ x: 0.01 })).error).toContain(`${name} is offline: unplugged`)
    expect(bench.ledger).toEqual([])

    bench.contexts[name].reportOnline()
    expect((await acquire({ x: 0.01 })).status).toBe('completed')
  })
})

describe('the frame', () => {
  test.each([
    [{ pixelSize: '200nm' }, near(0.0002, 0), near(0, 0.0002)],
    [{ pixelSize: '0.2 µm', flip: true }, near(0.0002, 0), near(0, -0.0002)],
    [{ pixelSize: '2e-4 mm', rotation: 90 }, near(0, 0.0002), near(-0.0002, 0)],
  ])("is in the stage's unit with %o", async (optical, perColumn, perRow) => {
    const { acquire, frameOf } = await openBench({ optical })

    const frame = frameOf(await acquire({ x: 0.01, y: -0.02 }))

    expect(frame.geometry).toMatchObject({ unit: 'mm', perColumn, perRow })
    expect(centreOf(frame)).toEqual(near(0.01, -0.02))
  })

  test("takes the camera's own scale if the lab file gives none, and else has none", async () => {
    const scaled = await openBench({ optical: {}, hasScale: true })
    const bare = await openBench({ optical: {} })

    expect((await scaled.acquire()).result.pixelSize).toEqual({ ...near(2e-4, 2e-4), unit: 'mm' })
    expect((await bare.acquire()).result.pixelSize).toBeNull()
  })

  test('fails when its pixel size may have changed, until the lab file settles it', async () => {
    const halved = ({ channels: [{ name, pixels }], ...frame }) => {
      return {
        ...frame,
        width: 80,
        height: 60,
        channels: [{ name, pixels: pixels.slice(0, 4800) }],
      }
    }
    async function after(change, options) {
      const { acquire, bench } = await openBench(options)
      await acquire()
      bench.on.picture = change
      await acquire()
      const { result, error } = await acquire()
      return error ?? result.pixelSize.x
    }
    const at = (pixelSizeAt) => ({ optical: { pixelSize: '0.2 um', pixelSizeAt } })

    expect(await after(halved)).toMatch(/from 160 x 120 to 80 x 60 pixels.*pixelSizeAt/)
    expect(await after(halved, at(160))).toBeCloseTo(0.0004, 9)
    expect(await after(halved, at('any'))).toBeCloseTo(0.0002, 9)
    expect(await after(halved, { hasScale: true })).toBeCloseTo(0.0002, 9)

    const finer = { perColumn: { x: 0.1, y: 0 }, perRow: { x: 0, y: 0.1 } }
    const zoomed = (frame) => ({ ...frame, geometry: { ...frame.geometry, ...finer } })
    expect(await after(zoomed, { hasScale: true })).toContain('is now 0.1 um, not 0.2 um')
  })

  test('has its real size checked against the limits once known, also after a restart', async () => {
    const lab = await openBench()
    const atEdge = { x: 0.09, width: 0.001 }
    const refusal = "stage.x: the field's edge at 0.106 mm is outside"

    const first = await lab.acquire(atEdge)
    expect(first.result.field).toMatchObject({ width: 0.032, height: 0.024 })
    expect((await lab.acquire(atEdge)).error).toContain(refusal)

    const { call, api } = await lab.reopen()
    expect((await call('optical.acquire_image', atEdge)).error).toContain(refusal)
    const [{ imager }] = (await api.lab()).instruments
    expect(imager.defaultField.width).toBeCloseTo(0.032)
  })

  test('of an imager with axes of its own is taken where those are', async () => {
    const optical = { driver: 'camera-on-stage', camera: 'rig', x: 'scope.x', y: 'scope.y' }
    const scope = { driver: 'simulated-microscope', travelMs: false }
    const lab = await openLab({ keys: { instruments: { optical, scope, rig: { driver: 'rig' } } } })
    Object.assign(lab.rig.values, { x: 3, y: 4 })

    const { result } = await lab.call('optical.acquire_image', { x: 20, y: 30 })

    expect(lab.rig.ledger).toEqual(['image@3,4'])
    expect(centreOf(lab.store.frames.get(result.frame))).toEqual(near(20, 30, 2))
  })
})

describe('the lab file', () => {
  test.each([
    [{ optical: { pixelSize: 0.2 } }, 'with its unit, such as 0.65 um'],
    [{ optical: { pixelSize: '0,2 um' } }, 'with its unit, such as 0.65 um'],
    [{ optical: { rotation: 90 } }, 'rotation and flip need a pixelSize'],
    [{ optical: { y: 'stage.x' } }, 'x and y must be different'],
    [{ optical: { y: 'stage.why' } }, 'stage.why'],
    [{ optical: { camera: 'stage' } }, 'its camera, stage, takes no images'],
    [{ optical: { camera: 'kam' } }, 'Did you mean cam'],
    [{ axes: { y: { unit: 'um' } } }, 'stage.y, is in um, but stage.x is in mm'],
    [{ axes: { x: { unit: 'deg' } } }, 'stage.x, is not a length'],
    [{ axes: { y: { write: undefined } } }, 'stage.y, is read-only'],
  ])('is refused with %j', async (options, message) => {
    await expect(openBench(options)).rejects.toThrow(message)
  })

  test('may spell one unit in two ways', async () => {
    const { acquire } = await openBench({ axes: { x: { unit: 'um' }, y: { unit: 'µm' } } })
    expect((await acquire()).result.pixelSize).toEqual({ x: 0.2, y: 0.2, unit: 'um' })
  })
})
