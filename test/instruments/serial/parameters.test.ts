import { once } from 'node:events'
import { createServer } from 'node:net'
import { createInterface } from 'node:readline'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { ContactLost } from '../../../common/errors.ts'
import {
  connect,
  connectTo,
  labWith,
  makeSupply,
  profileFile,
  sets,
  supplyDevice,
  VOLTAGE,
} from './supply.ts'

const voltage = (keys) => ({ parameters: { voltage: { ...VOLTAGE, ...keys } } })

describe('a number', () => {
  test.for([
    [undefined, 'VOLT 0.0000001'],
    ['%.3e', 'VOLT 1.000e-07'],
    ['%.6f', 'VOLT 0.000000'],
  ])('in the format %s is recorded as it is sent', async ([format, line], context) => {
    const device = await supplyDevice(context)
    const lab = await labWith(device, { format })
    const [call] = lab.calls(await lab.call('supply.set', { voltage: 1e-7 }))

    const to = Number(line.slice(5))
    expect(sets(device)).toEqual([line])
    expect(call).toMatchObject({ status: 'succeeded', sent: { voltage: to }, moves: [{ to }] })
    expect(call.summary).toBe(`Set supply.voltage 1.5 → ${to} V`)
  })

  test('that rounding takes past a limit is refused, and not sent', async (context) => {
    const device = await supplyDevice(context)
    const lab = await labWith(device, voltage({ format: '%.1f', limits: [1e-7, 4.96] }))
    const refusal = async (target) => (await lab.call('supply.set', { voltage: target })).error

    expect(await refusal(1e-7)).toContain('0 V is outside the limits')
    expect(await refusal(4.955)).toContain('5 V is outside the limits')
    expect(await refusal({ by: 3.455 })).toContain('5 V is outside the limits')
    expect(sets(device)).toEqual([])
  })

  test.for(['1,5', '5 mV', 'ERR', '1 2'])('is not read from %s', async (text, context) => {
    const device = await supplyDevice(context, (line) =>
      line === 'VOLT?' ? `${text}\n` : undefined,
    )
    const { read } = await connectTo(device)
    await expect(read()).rejects.toThrow(`The reply to "VOLT?" can't be read: "${text}".`)
  })
})

test('a choice is sent as its code, and read from its code or its name', async (context) => {
  const replies = ['OFF\n', '+1.0\n']
  const device = await supplyDevice(context, (line) =>
    line === 'OUTP?' ? replies.shift() : undefined,
  )
  const output = { choices: { off: 0, on: 1 }, set: 'OUTP {value}', read: 'OUTP?' }
  const lab = await labWith(device, { parameters: { output } })

  const [call] = lab.calls(await lab.call('supply.set', { output: 'on' }))
  expect(call).toMatchObject({ result: { output: 'on' }, moves: [{ from: 'off', to: 'on' }] })
  expect(device.lines).toContain('OUTP 1')
})

test('an error reply fails a set, and what follows it is not an answer', async (context) => {
  const device = await supplyDevice(context, (line) =>
    line === 'VOLT 5' ? 'ERR 3\n42\nOK\n' : undefined,
  )
  const { set, read } = await connectTo(device, { ok: 'OK', errorReply: '^ERR' })

  const message = 'The device answered "VOLT 5" with "ERR 3".'
  await expect(set(5)).rejects.toMatchObject({ name: 'Error', message })
  expect(await read()).toBe(1.5)
})

test('a device that speaks only on an error still fails the set that caused it', async (context) => {
  const device = await supplyDevice(context, (line) => (line === 'VOLT 5' ? 'ERR\n' : undefined))
  const { set, read } = await connectTo(device, { errorReply: '^ERR' })

  await expect(set(5)).rejects.toThrow('The device answered "VOLT 5" with "ERR".')
  await set(6)
  expect(await read()).toBe(6)
})

describe('a ramp', () => {
  test('goes in steps from where the device is, up and down', async (context) => {
    const device = await supplyDevice(context)
    const { set, read } = await connectTo(device, voltage({ ramp: { step: 1, everyMs: 1 } }))

    await set(4)
    await set(2)
    expect(await read()).toBe(2)
    expect(sets(device)).toEqual(['VOLT 2.5', 'VOLT 3.5', 'VOLT 4', 'VOLT 3', 'VOLT 2'])
  })

  test('sends no step outside the limits, whatever the device reads', async (context) => {
    const device = await supplyDevice(context)
    const { set } = await connectTo(device, voltage({ ramp: { step: 1, everyMs: 1 } }))
    device.supply.volts = 1000

    await expect(set(4)).rejects.toThrow('It reads 1000 V, more than a step outside its limits.')
    expect(sets(device)).toEqual([])
  })

  test('sends no step after Stop', async (context) => {
    const device = await supplyDevice(context)
    const lab = await labWith(device, {
      ...voltage({ ramp: { step: 0.1, everyMs: 50 } }),
      stop: [],
    })
    const run = await lab.api.call({ tool: 'supply.set', input: { voltage: 30 } })
    await expect.poll(() => sets(device).length).toBeGreaterThan(1)

    await lab.api.stop()
    await lab.settled(run)
    expect(lab.outcomes(run)).toEqual(['stopped'])

    const afterStop = device.lines.slice(device.lines.lastIndexOf('*IDN?'))
    expect(afterStop.filter((line) => line.startsWith('VOLT '))).toEqual([])
    expect(device.supply.volts).toBeLessThan(30)
  })
})

describe('a long move', () => {
  const polled = { ...voltage({ busy: { query: 'BUSY?', until: 0, everyMs: 5 } }), stop: 'ABOR' }
  const blocking = { ...voltage({ timeoutMs: 60_000 }), ok: 'OK', stop: 'ABOR' }
  const neverAcknowledges = (line) => (line.startsWith('VOLT ') ? '' : undefined)

  test('ends when the device is no longer busy, and is read meanwhile', async (context) => {
    let busy = '10\n'
    const device = await supplyDevice(context, (line) => (line === 'BUSY?' ? busy : undefined))
    const { set, instrument } = await connectTo(device, polled)
    const ended = vi.fn()
    const moving = set(5).then(ended)

    await expect.poll(() => device.lines.filter((line) => line === 'BUSY?').length > 2).toBe(true)
    expect(await instrument.parameters.voltage.read()).toMatchObject({ value: 5, quality: 'good' })
    expect(ended).not.toHaveBeenCalled()

    busy = '0\n'
    await moving
  })

  test('whose progress is lost is in doubt', async (context) => {
    const device = await supplyDevice(context, (line) => (line === 'BUSY?' ? 'ERR\n' : undefined))
    const { set } = await connectTo(device, { ...polled, errorReply: 'ERR' })
    await expect(set(5)).rejects.toThrow(ContactLost)
  })

  test('that occupies the line gives stale readings, and sends no query', async (context) => {
    const device = await supplyDevice(context, neverAcknowledges)
    const { set, read, instrument } = await connectTo(device, blocking)
    await read()

    const moving = set(5)
    for (let polls = 0; polls < 3; polls++) {
      const reading = await instrument.parameters.voltage.read()
      expect(reading).toMatchObject({ value: 1.5, quality: 'stale' })
    }
    expect(device.lines.at(-1)).toBe('VOLT 5')

    await device.send('OK\n')
    await moving
    await read()
    expect(device.lines.slice(device.lines.indexOf('VOLT 5')).length).toBeLessThanOrEqual(3)
  })

  test('is overtaken by Stop', async (context) => {
    const device = await supplyDevice(context, neverAcknowledges)
    const lab = await labWith(device, blocking)
    const run = await lab.api.call({ tool: 'supply.set', input: { voltage: 5 } })
    await expect.poll(() => sets(device)).toEqual(['VOLT 5'])

    await lab.api.stop()
    await lab.settled(run)
    expect(lab.outcomes(run)).toEqual(['stopped'])
    expect(device.lines[device.lines.indexOf('VOLT 5') + 1]).toBe('ABOR')
  })

  test('is not called stopped if the device has gone silent', async (context) => {
    const device = await supplyDevice(context, (_, { lines }) =>
      lines.includes('ABOR') ? '' : undefined,
    )
    const { instrument } = await connectTo(device, blocking)
    await expect(instrument.stop()).rejects.toThrow("hasn't answered since it was told to stop")
  })
})

test('a scan runs to an end that is rounded outward', async (context) => {
  const device = await supplyDevice(context)
  const lab = await labWith(device, { format: '%.2f' })
  const axes = [{ parameter: 'supply.voltage', from: 0, to: 2 / 3, points: 3 }]

  const run = await lab.settled(await lab.approved('scan', { axes, measure: 'supply.current' }))
  expect(run).toMatchObject({ status: 'completed', result: { points: 3 } })
  expect(sets(device).slice(0, 3)).toEqual(['VOLT 0.00', 'VOLT 0.33', 'VOLT 0.67'])

  const readings = lab.calls(run).filter(({ tool }) => tool === 'supply.read')
  expect(readings.flatMap(({ result }) => result.current ?? [])).toEqual([0, 0.033, 0.067])
})

test('the same profile works over a socket, which is opened again when it drops', async () => {
  const supply = makeSupply()
  const sockets = []
  const server = createServer((socket) => {
    sockets.push(socket)
    createInterface(socket)
      .on('line', (line) => socket.write(`${supply.answer(line) ?? ''}\n`))
      .on('error', () => undefined)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())

  const address = { host: '127.0.0.1', port: server.address().port }
  const { set, read } = await connect({ ...address, profile: profileFile({ baud: 19200 }) })
  await set(12)
  expect(await read('current')).toBe(1.2)

  sockets[0].destroy()
  await expect.poll(() => sockets.length, { timeout: 5000 }).toBe(2)
  await expect.poll(() => read()).toBe(12)
})
