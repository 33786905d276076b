import { expect, test } from 'vitest'
import { InputError } from '../../../common/errors.ts'
import { EpicsOptions } from '../../../instruments/epics/options.ts'
import { connect, labOn, softIoc } from './iocs.ts'

const temperature = { unit: 'K', pv: 'CRYO:SETP', readback: 'CRYO:TEMP', tolerance: 0.1 }

test('takes units, limits and choices from the records, and writes nothing', async (context) => {
  const ioc = await softIoc(context)
  const { instrument } = await connect(ioc, {
    parameters: {
      setpoint: { pv: 'CRYO:SETP' },
      narrowed: { pv: 'CRYO:SETP', limits: [0, 200] },
      volts: { pv: 'VOLTS' },
      gap: { pv: 'GAP' },
      filter: { pv: 'FILTER' },
      meter: { pv: 'METER', readOnly: true },
    },
  })

  expect(instrument.parameters).toMatchObject({
    setpoint: { unit: 'K', limits: [4, 400] },
    narrowed: { limits: [4, 200] },
    volts: { unit: 'V', limits: undefined },
    gap: { unit: 'mm' },
    filter: { kind: 'choice', choices: ['None', 'Al', 'Cu'] },
  })
  expect(instrument.parameters.meter.write).toBeUndefined()
  expect(await ioc.get('CRYO:PUTS')).toBe(0)
})

test('refuses a lab file that its records contradict', async (context) => {
  const ioc = await softIoc(context)
  const cases = [
    [{ pv: 'GAP', unit: 'um' }, 'bl.p: the lab file says um, but GAP is in millime'],
    [{ pv: 'VOLTS', unit: 'mV' }, 'says mV, but VOLTS is in V'],
    [{ pv: 'VOLTS', readback: 'CRYO:TEMP' }, 'VOLTS says V, but CRYO:TEMP is in Kelvin'],
    [{ pv: 'CRYO:SETP', limits: [500, 600] }, "outside the record's, 4 to 400"],
    [{ pv: 'VALVE', values: ['shut', 'open'] }, 'whose states are [Open, Closed]'],
    [{ pv: 'VALVE', values: ['close', 'opened'] }, 'does not fit VALVE'],
    [{ pv: 'VALVE', values: ['a', 'b', 'c'] }, 'does not fit VALVE'],
  ]

  for (const [p, message] of cases) {
    const error = await connect(ioc, { parameters: { p } }).catch((thrown) => thrown)
    expect(error).toBeInstanceOf(InputError)
    expect(error.message).toContain(message)
  }
})

test.for([
  [{ readback: 'A' }, 'give pv or motor'],
  [{ motor: 'A', pv: 'B' }, "can't be used with motor"],
  [{ motor: 'A.VAL' }, 'with no field'],
  [{ pv: 'A', values: ['a'], unit: 'K' }, "can't be used with values"],
  [{ pv: 'A', readOnly: true, limits: [0, 1] }, "can't be used with readOnly"],
  [{ pv: 'A', values: ['in', 'In'] }, 'only once'],
  [{ pv: 'A B' }, 'no spaces'],
])('refuses the keys %j', ([p, message]) => {
  expect(EpicsOptions.safeParse({ parameters: { p } }).error.issues[0].message).toContain(message)
})

test('sets a choice by its name where the record has it, else by its place', async (context) => {
  const ioc = await softIoc(context)
  const values = ['closed', 'open']
  const lab = await labOn(ioc, {
    parameters: {
      valve: { pv: 'VALVE', values },
      shutter: { pv: 'CRYO:SHUTTER', values },
      filter: { pv: 'FILTER' },
      lamp: { pv: 'COUNT', values: ['off', 'on'] },
    },
  })

  const targets = { valve: 'closed', shutter: 'open', filter: 'Cu', lamp: 'on' }
  expect(await lab.set(targets)).toMatchObject({ status: 'succeeded', result: targets })
  const numbers = await Promise.all(['VALVE', 'CRYO:SHUTTER', 'FILTER', 'COUNT'].map(ioc.get))
  expect(numbers).toEqual([1, 1, 3, 1])

  await ioc.put('COUNT', 7)
  expect((await lab.read()).lamp).toBe('state 7')
})

test('waits for a slow readback, after one put', async (context) => {
  const ioc = await softIoc(context)
  const lab = await labOn(ioc, { parameters: { temperature } })

  const call = await lab.set({ temperature: 120 })
  expect(call).toMatchObject({ status: 'succeeded', result: { temperature: 120 } })
  expect(await ioc.get('CRYO:PUTS')).toBe(1)
})

test('does not take a readback that passes through its target as settled', async (context) => {
  const ioc = await softIoc(context)
  const p = { pv: 'VOLTS', readback: 'GAUGE', tolerance: 0.1, settleMs: 1500 }
  const lab = await labOn(ioc, { parameters: { p } })

  const run = await lab.api.call({ tool: 'bl.set', input: { p: 5 } })
  await expect.poll(() => ioc.get('VOLTS')).toBe(5)
  await ioc.put('GAUGE', 5)
  await lab.clock.sleep(200)
  await ioc.put('GAUGE', 6)

  await lab.clock.sleep(1700)
  expect(lab.outcomes(run)).toEqual(['started'])
  await ioc.put('GAUGE', 5)
  expect((await lab.settled(run)).status).toBe('completed')
})

test('is in doubt when a readback does not arrive in time', async (context) => {
  const p = { pv: 'VOLTS', readback: 'GAUGE', timeoutMs: 300 }
  const lab = await labOn(await softIoc(context), { parameters: { p } })
  expect((await lab.set({ p: 5 })).status).toBe('in-doubt')
})

test("halts a ramp on Stop, by the lab file's stop PV", async (context) => {
  const ioc = await softIoc(context)
  const stop = { pv: 'CRYO:HALT.PROC', value: 1 }
  const lab = await labOn(ioc, { parameters: { temperature: { ...temperature, stop } } })

  const run = await lab.api.call({ tool: 'bl.set', input: { temperature: 400 } })
  await expect.poll(() => ioc.get('CRYO:TEMP')).toBeGreaterThan(100)
  expect(await lab.api.stop()).toEqual({ problems: [] })

  await expect.poll(() => lab.outcomes(run)).toEqual(['stopped'])
  expect(await ioc.get('CRYO:SETP')).toBeLessThan(400)
})

test('closes the shutter on Stop, and leaves in doubt a set that nothing halts', async (context) => {
  const ioc = await softIoc(context)
  const parameters = { p: { pv: 'VOLTS', readback: 'GAUGE' }, shutter: { pv: 'CRYO:SHUTTER' } }
  const lab = await labOn(ioc, { parameters }, { safeState: { 'bl.shutter': 'Close' } })
  await ioc.put('CRYO:SHUTTER', 1)

  const run = await lab.api.call({ tool: 'bl.set', input: { p: 5 } })
  await expect.poll(() => ioc.get('VOLTS')).toBe(5)
  await lab.api.stop()

  expect(await ioc.get('CRYO:SHUTTER')).toBe(0)
  await expect
    .poll(() => lab.calls(run)[0])
    .toMatchObject({ status: 'in-doubt', reason: expect.stringContaining('may still be acting') })
})

test('reads INVALID as stale, but not a lesser alarm', async (context) => {
  const ioc = await softIoc(context)
  const lab = await labOn(ioc, { parameters: { gauge: { pv: 'GAUGE', readOnly: true } } })

  await ioc.put('GAUGE', 60)
  expect(await lab.read()).toEqual({ gauge: 60 })
  await ioc.put('GAUGE', 120)
  expect(await lab.read()).toEqual({ gauge: 120, quality: { gauge: 'stale' } })
})

test("follows a record's limits as they change", async (context) => {
  const ioc = await softIoc(context)
  const { instrument } = await connect(ioc, { parameters: { temperature } })

  await ioc.put('CRYO:SETP.DRVH', 150)
  await expect.poll(() => instrument.parameters.temperature.limits).toEqual([4, 150])
})

test('rounds for an integer record, and sends nothing that it would wrap', async (context) => {
  const ioc = await softIoc(context)
  const lab = await labOn(ioc, { parameters: { count: { pv: 'COUNT' } } })

  expect((await lab.set({ count: 2.7 })).result).toEqual({ count: 3 })
  expect((await lab.set({ count: 2 ** 32 })).reason).toContain('Nothing was sent.')
  expect(await ioc.get('COUNT')).toBe(3)
})

test('says when access security forbids a write', async (context) => {
  const lab = await labOn(await softIoc(context), { parameters: { locked: { pv: 'LOCKED' } } })

  expect(await lab.set({ locked: 2 })).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/LOCKED: access security .* Nothing was sent/),
  })
})

test("scans, and measures changes within a record's monitor deadband", async (context) => {
  const parameters = { volts: { pv: 'VOLTS' }, meter: { pv: 'METER', readOnly: true } }
  const lab = await labOn(await softIoc(context), { parameters })

  const axes = [{ parameter: 'bl.volts', from: 1, to: 4, points: 4 }]
  const run = await lab.settled(await lab.approved('scan', { axes, measure: 'bl.meter' }))

  expect(run).toMatchObject({ status: 'completed', result: { points: 4 } })
  const reads = lab.calls(run).filter(({ tool }) => tool === 'bl.read')
  expect(reads.flatMap(({ result }) => result.meter ?? [])).toEqual([2, 4, 6, 8])
})
