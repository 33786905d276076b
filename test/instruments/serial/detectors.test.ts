import { expect, test } from 'vitest'
import { labWith, supplyDevice } from './supply.ts'

test('a meter is triggered once after each move, waited for, and fetched', async (context) => {
  const meter = { busyFor: 0, volts: 0 }
  const device = await supplyDevice(context, (line) => {
    if (line === 'INIT') meter.busyFor = 2
    if (line === 'BUSY?' && --meter.busyFor === 0) meter.volts = device.supply.volts
    if (line === 'BUSY?') return `${meter.busyFor}\n`
    if (line === 'FETC?') return `${meter.volts === 2 ? '+9.9E37' : meter.volts},${-meter.volts}\n`
  })
  const shared = {
    trigger: 'INIT',
    busy: { query: 'BUSY?', until: '0', everyMs: 1 },
    read: 'FETC?',
  }
  const detectors = {
    a: { ...shared, match: '^(.*),', scale: 10, countTime: { set: 'APER {value}', scale: 1000 } },
    b: { ...shared, match: ',(.*)' },
  }
  const lab = await labWith(device, { detectors })

  const axes = [{ parameter: 'supply.voltage', from: 1, to: 3, points: 3 }]
  const input = { axes, measure: ['supply.a', 'supply.b'], countTime: 0.02 }
  await lab.settled(await lab.approved('scan', input))

  const points = lab.store.measurements.where('true')
  expect(points.map(({ values, mark }) => [...values.map(({ value }) => value), mark])).toEqual([
    [0.1, -1, null],
    [null, -2, 'supply.a was overloaded.'],
    [0.3, -3, null],
  ])
  const commands = device.lines.filter((line) => !line.endsWith('?'))
  expect(commands.slice(0, 4)).toEqual(['VOLT 1', 'APER 20', 'INIT', 'VOLT 2'])
})

test.for(['9.9E37', '-9.9E37', '9.91E37', 'OVLD'])(
  'optimize finds the peak of a meter that sometimes answers %s',
  async (overload, context) => {
    const device = await supplyDevice(context, (line) => {
      const { volts } = device.supply
      if (line === 'CURR?')
        return `${volts < 8 ? overload : Math.exp(-(((volts - 20) / 5) ** 2))}\n`
    })
    const lab = await labWith(device)

    const input = { parameters: { 'supply.voltage': [0, 30] }, measure: 'supply.current' }
    const run = await lab.approved('optimize', { ...input, goal: 'max', budget: 14 })
    expect((await lab.settled(run)).result.best['supply.voltage']).toBeCloseTo(20, 0)
    expect(lab.store.measurements.get(1).mark).toBe('supply.current was overloaded.')
  },
)
