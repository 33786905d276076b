import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { beamline, labOn, miniBeamline, softIoc } from './iocs.ts'

const volts = { pv: 'VOLTS' }

async function scanned(lab, input) {
  const run = await lab.settled(await lab.approved('scan', input))
  expect([run.status, run.error]).toEqual(['completed', null])

  const points = lab.store.measurements.where('run = ? ORDER BY id', run.id)
  return points.map(({ values, mark }) => mark ?? values.map(({ value }) => value))
}

const sweep = (more) => ({ axes: [{ parameter: 'bl.volts', from: 1, to: 3, points: 3 }], ...more })

test("a scaler's channels are counted once, together, after each move", async (context) => {
  const ioc = await softIoc(context)
  const scaler = { trigger: 'SC:CNT', countTime: 'SC:TP' }
  const detectors = { it: { ...scaler, read: 'SC:S2' }, i0: { ...scaler, read: 'SC:S3' } }
  const lab = await labOn(ioc, { parameters: { volts }, detectors })

  expect(await scanned(lab, sweep({ measure: ['bl.it', 'bl.i0'], countTime: 0.25 }))).toEqual([
    [25, 250],
    [50, 250],
    [75, 250],
  ])
  expect(await ioc.get('SC:WAIT')).toBe(3)
})

test('a count whose put completes at once is followed to its end', async (context) => {
  const detectors = { counts: { trigger: 'BL:counter:start', read: 'BL:counter:counts' } }
  const lab = await labOn(await beamline(context), { detectors })

  expect((await lab.attempt('bl.count')).result).toEqual({ counts: 4 })
  expect((await lab.attempt('bl.count')).result).toEqual({ counts: 4 })
  expect((await lab.attempt('bl.count', { countTime: 1 })).reason).toContain("can't be set")
})

test('a trigger that brings no new value gives a stale one', async (context) => {
  const dead = { trigger: { pv: 'COUNT', value: 0 }, read: 'SLIT:RBV', timeoutMs: 6000 }
  const lab = await labOn(await softIoc(context), { detectors: { dead } })

  expect((await lab.attempt('bl.count')).result).toEqual({ dead: 0, quality: { dead: 'stale' } })
})

test('a count of unknown length is waited for, though only its value tells its end', async (context) => {
  const ioc = await softIoc(context)
  const detectors = { slow: { trigger: { pv: 'COUNT', value: 0 }, read: 'SLIT:RBV' } }
  const lab = await labOn(ioc, { detectors })

  const counting = lab.attempt('bl.count')
  await sleep(3000)
  await ioc.put('SLIT:RBV', 7)
  expect((await counting).result).toEqual({ slow: 7 })
})

test.for([
  ['a parameter', { parameters: { volts, free: { pv: 'FREE', readOnly: true } } }],
  ['a detector', { parameters: { volts }, detectors: { free: { read: 'FREE' } } }],
])('what runs freely is counted wholly after the move, as %s', async ([, keys], context) => {
  const lab = await labOn(await softIoc(context), keys)
  expect(await scanned(lab, sweep({ measure: 'bl.free' }))).toEqual([[10], [20], [30]])
})

test("the peak of caproto's mini beamline is where it really is", async (context) => {
  const ioc = await miniBeamline(context)
  await ioc.put('mini:ph:vel', 1000)
  const parameters = { x: { pv: 'mini:ph:mtr' }, det: { pv: 'mini:ph:det', readOnly: true } }
  const lab = await labOn(ioc, { parameters })

  const axes = [{ parameter: 'bl.x', from: -10, to: 10, points: 3 }]
  const [left, middle, right] = (await scanned(lab, { axes, measure: 'bl.det' })).flat()

  // Its pinhole is a Gaussian of width 5, and its beam current swings by 5%.
  for (const flank of [left, right]) expect(flank / middle).toBeCloseTo(Math.exp(-2), 1)
})

test('limits of ±1e300 do not let a move that never happened succeed', async (context) => {
  const ioc = await softIoc(context)
  const slit = { pv: 'SLIT', readback: 'SLIT:RBV', timeoutMs: 1000, settleMs: 0 }
  const lab = await labOn(ioc, { parameters: { slit } })

  await ioc.put('SLIT:RBV', 1.9996)
  expect((await lab.set({ slit: 2 })).status).toBe('succeeded')
  expect((await lab.set({ slit: 2.01 })).status).toBe('in-doubt')
})

test('a table that wraps arrives across its seam, and goes on the short way', async (context) => {
  const ioc = await softIoc(context)
  const angle = { pv: 'TABLE', readback: 'TABLE:RBV', wraps: 360, tolerance: 0.01, settleMs: 0 }
  const lab = await labOn(ioc, { parameters: { angle } })
  const written = []

  for (const target of [0, 170, 340, 4, 10]) {
    expect((await lab.set({ angle: target })).status).toBe('succeeded')
    written.push(await ioc.get('TABLE'))
  }
  expect(written.map((value) => value - written[0])).toEqual([0, 170, 340, 364, 370])
})

test('an area detector in its default state gives one image for one exposure', async (context) => {
  const ioc = await beamline(context)
  const trigger = { pv: 'BL:AD:cam1:Acquire', value: 1 }
  const imager = { pv: 'BL:AD:image1:ArrayData', width: 2, height: 2, trigger }
  const lab = await labOn(ioc, { imager })
  expect(await ioc.get('BL:AD:cam1:ImageMode')).toBe(2)

  const { frames } = await lab.attempt('bl.acquire_image')
  expect([...(await lab.store.frames.load(frames[0])).channels[0].pixels]).toEqual([1, 1, 1, 1])
  expect(await ioc.get('BL:AD:cam1:ArrayCounter_RBV')).toBe(1)
})
