import { Hono } from 'hono'
import { expect, test, vi } from 'vitest'
import { liveFrames } from '../../../../main/server/live-frames.ts'
import { beamline, caproto, freePort, softIoc } from '../../epics/iocs.ts'
import { here, labWith } from './labs.ts'

/** libca also looks for a repeater, which must not be one of this computer's. */
async function searchOnly(...addresses) {
  vi.stubEnv('EPICS_CA_ADDR_LIST', addresses.join(' '))
  vi.stubEnv('EPICS_CA_REPEATER_PORT', String(await freePort()))
}

async function labOnIocs(context, devices) {
  const [motors, records] = await Promise.all([beamline(context), softIoc(context)])
  await searchOnly(motors.address, records.address)
  return {
    motors,
    records,
    lab: await labWith(context, { module: here('epics_devices.py'), devices }),
  }
}

test("both libraries' motors move, stop, follow their limits and lose their IOC", async (context) => {
  const { motors: ioc, records, lab } = await labOnIocs(context, ['x', 'y', 'volts'])

  for (const name of ['x', 'y']) {
    const pv = `BL:${name}`
    expect(lab.parameter(name)).toMatchObject({ limits: [-10, 100], tolerance: 0.001 })
    expect((await lab.set({ [name]: 2 })).result).toEqual({ [name]: 2 })
    expect((await lab.set({ [name]: 2 })).status).toBe('succeeded')
    expect(await ioc.get(`${pv}.RBV`)).toBe(2)

    await ioc.put(`${pv}.SET`, 1)
    expect((await lab.set({ [name]: 3 })).reason).toContain('would redefine its position')
    await ioc.put(`${pv}.SET`, 0)
    await ioc.put(`${pv}.HLM`, 90)
    await expect.poll(() => lab.parameter(name).limits).toEqual([-10, 90])
    expect(await ioc.get(pv)).toBe(2)

    await ioc.put(`${pv}.VELO`, 2)
    const run = await lab.begin('bl.set', { [name]: 80 })
    await expect.poll(() => ioc.get(`${pv}.RBV`)).toBeGreaterThan(2.1)
    expect(await lab.api.stop()).toEqual({ problems: [] })
    expect(await ioc.get(`${pv}.DMOV`)).toBe(1)
    expect((await lab.read(name))[name]).toBeCloseTo(await ioc.get(`${pv}.RBV`))
    expect((await lab.ending(run)).status).toBe('stopped')
  }

  const short = await lab.begin('bl.set', { x: 80 })
  await expect.poll(() => ioc.get('BL:x.DMOV')).toBe(0)
  await ioc.put('BL:hls', 1)
  await ioc.put('BL:x.STOP', 1)
  expect((await lab.ending(short)).reason).toBe('x hit its high limit switch.')
  await ioc.put('BL:hls', 0)

  const run = await lab.begin('bl.set', { x: 80 })
  await expect.poll(() => ioc.get('BL:x.DMOV')).toBe(0)
  await ioc.kill()
  expect(await lab.ending(run)).toMatchObject({
    status: 'in-doubt',
    reason: expect.stringContaining('x was lost while moving'),
  })
  expect((await lab.read('x', 'y')).quality).toEqual({ x: 'stale', y: 'stale' })
  expect((await lab.set({ y: 1 })).reason).toContain('Nothing was sent')
  expect((await lab.set({ volts: 1 })).status).toBe('succeeded')
  expect(await records.get('VOLTS')).toBe(1)
})

test('signals have the kinds, limits and alarms of their records', async (context) => {
  const { records: ioc, lab } = await labOnIocs(context)

  expect(lab.parameter('temperature')).toMatchObject({
    unit: 'Kelvin',
    limits: [4, 400],
    tolerance: 0.1,
  })
  expect(lab.parameter('shutter').choices).toEqual(['Close', 'Open'])
  expect(lab.parameter('foil').choices).toEqual(['None', 'Al', 'Cu'])
  expect(lab.parameter('text')).toMatchObject({ kind: 'text', maxBytes: 39 })
  expect(lab.parameter('locked').writable).toBe(false)

  const targets = {
    temperature: 110,
    shutter: 'Open',
    text: 'foil 3',
    foil: 'Cu',
    gap: 1.5,
    volts: 3,
  }
  expect((await lab.set({ ...targets, count: 2.6 })).result).toEqual({ ...targets, count: 3 })
  const pvs = ['CRYO:TEMP', 'CRYO:PUTS', 'CRYO:SHUTTER', 'FILTER', 'GAP', 'COUNT']
  expect(await Promise.all(pvs.map(ioc.get))).toEqual([110, 1, 1, 3, 1.5, 3])

  // Its monitor has a deadband of 1000.
  expect(await lab.read('meter')).toEqual({ meter: 6 })

  // With ophyd's own `set`, the first would never end, and would bar the second.
  expect((await lab.set({ disabled: 2 })).reason).toContain('was sent to 2, but reads 1')
  await ioc.put('DISABLED.DISP', 0)
  expect((await lab.set({ disabled: 2 })).status).toBe('succeeded')

  for (const [name, pv] of [
    ['volts', 'VOLTS'],
    ['gap', 'GAP'],
  ]) {
    await ioc.put(`${pv}.DRVH`, 5)
    expect((await lab.set({ [name]: 6 })).reason).toMatch(/0 to 5/)
    await expect.poll(() => lab.parameter(name).limits).toEqual([0, 5])
  }
  expect([await ioc.get('VOLTS'), await ioc.get('GAP')]).toEqual([3, 1.5])

  await ioc.put('GAUGE', 60)
  expect(await lab.read('gauge', 'pressure')).toEqual({ gauge: 60, pressure: 60 })
  await ioc.put('GAUGE', 200)
  expect((await lab.read('gauge', 'pressure')).quality).toEqual({
    gauge: 'stale',
    pressure: 'stale',
  })

  const axes = [{ parameter: 'bl.volts', from: 1, to: 3, points: 3 }]
  const measure = ['bl.scaler', 'bl.scaler_diode', 'bl.diode', 'bl.timed', 'bl.trace']
  const run = await lab.run('scan', { axes, measure, countTime: 0.1 })
  expect(lab.counted(run, 'scaler')).toEqual([100, 100, 100])
  expect(lab.counted(run, 'scaler_diode')).toEqual([10, 20, 30])
  expect(lab.counted(run, 'diode').slice(-3)).toEqual([10, 20, 30])
  expect(lab.counted(run, 'timed')).toEqual([10, 20, 30])
  expect(lab.counted(run, 'trace')).toEqual([69_998, 69_998, 69_998])

  const slow = await lab.begin('bl.set', { slow: 100 })
  await expect.poll(() => ioc.get('SLOW')).toBe(100)
  await ioc.kill()
  expect((await lab.ending(slow)).status).toBe('in-doubt')
})

test('a lab opens without the devices whose IOC is away, and takes them on when it is back', async (context) => {
  const port = await freePort()
  await searchOnly(`127.0.0.1:${port}`)
  const safeState = { 'bl.lamp': 0, 'bl.shutter': 'Close' }
  const lab = await labWith(context, { module: here('absent_devices.py') }, { safeState })

  expect((await lab.set({ lamp: 1 })).status).toBe('succeeded')
  expect((await lab.read('motor', 'volts')).quality).toEqual({ motor: 'stale', volts: 'stale' })
  expect((await lab.set({ motor: 1 })).reason).toMatch(
    /NOWHERE:m1.* is not connected. Nothing was sent/,
  )
  expect((await lab.set({ volts: 1 })).reason).toContain('Nothing was sent')

  const ioc = await softIoc(context, port)
  await expect.poll(() => lab.parameter('shutter').choices).toEqual(['Close', 'Open'])
  await expect.poll(() => lab.read('volts')).toEqual({ volts: 0 })
  expect((await lab.set({ shutter: 'Open' })).status).toBe('succeeded')
  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect(await ioc.get('CRYO:SHUTTER')).toBe(0)
})

test("an areaDetector gives its array plugin's picture, is halted, and is left as it was", async (context) => {
  const ioc = await caproto(context, here('area_detector.py'))
  await searchOnly(ioc.address)
  const imager = { detector: 'camera', pixelSize: '1 um' }
  const lab = await labWith(context, { module: here('camera_devices.py'), imager })
  const isStaged = async () => (await ioc.get('AD:image1:EnableCallbacks')) === 1

  expect(lab.instrument().imager.defaultField).toMatchObject({ width: 6, height: 4 })
  expect(await isStaged()).toBe(false)

  const axes = [{ parameter: 'bl.camera_cam_acquire_time', from: 0.01, to: 0.03, points: 3 }]
  const run = await lab.run('scan', { axes, measure: 'bl.camera' })
  expect(lab.counted(run, 'camera')).toEqual([40_001, 40_002, 40_003].map((each) => 24 * each))
  await expect.poll(isStaged).toBe(false)

  const live = await lab.begin('bl.live_view', {})
  const server = new Hono().get('/live', liveFrames(lab.engine, 'operator'))
  const look = async () => (await server.request(`/live?run=${live.id}&seen=0&window=a`)).status
  await expect.poll(look).toBe(200)
  expect(await isStaged()).toBe(true)
  await lab.api.live.end()
  await expect.poll(isStaged).toBe(false)

  const count = await lab.begin('bl.count', { countTime: 100 })
  await expect.poll(() => ioc.get('AD:cam1:AcquireTime')).toBe(100)
  await expect.poll(() => ioc.get('AD:cam1:Acquire')).toBe(1)
  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect((await lab.ending(count)).status).toBe('stopped')
  expect(await ioc.get('AD:cam1:Acquire')).toBe(0)
  await expect.poll(isStaged).toBe(false)
})
