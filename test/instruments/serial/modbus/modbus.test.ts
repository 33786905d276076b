import { setTimeout as sleep } from 'node:timers/promises'
import crc16 from 'modbus-serial/utils/crc16.js'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { ContactLost } from '../../../../common/errors.ts'
import { modbus } from '../../../../instruments/serial/modbus/modbus.ts'
import { scriptedDevice } from '../../../support/pty.ts'
import { eventually } from '../eventually.ts'

describe('on a bad line', () => {
  const MARKER = 17
  const TIMEOUT_MS = 300

  function frame(...bytes) {
    const crc = crc16(Buffer.from(bytes))
    return Buffer.from([...bytes, crc & 0xff, crc >> 8])
  }

  /** Unit 1, whose register n holds 100 + n. It answers in order, and `next` spoils one reply. */
  async function faultyUnit(context, { hasMarker = true, ...keys } = {}) {
    const unit = { requests: [], next: undefined, reports: [] }
    let answering = Promise.resolve()

    function answer(request, device) {
      const [, code, , address] = request
      if (code === MARKER) return hasMarker && device.send(frame(1, MARKER | 0x80, 1))

      const reply = code === 3 ? frame(1, 3, 2, 0, 100 + address) : frame(...request.subarray(0, 6))
      const send = unit.next ?? device.send
      unit.next = undefined
      return send(reply)
    }

    const device = await scriptedDevice(context, () => '', {
      onBytes(request, device) {
        unit.requests.push(request[1])
        answering = answering.then(() => answer(request, device))
      },
    })

    const parameters = { a: { holding: 1 }, b: { holding: 2 } }
    const options = { path: device.path, replyTimeoutMs: TIMEOUT_MS, parameters, ...keys }
    const plc = await modbus.connect(modbus.options.parse(options), {
      name: 'plc',
      reportOnline: () => unit.reports.push('online'),
      reportOffline: (reason) => unit.reports.push(reason),
    })
    onTestFinished(plc.close)

    const late = (ms) => (reply) => sleep(ms).then(() => device.send(reply))
    const writes = () => unit.requests.filter((code) => code === 6 || code === 16)
    return { ...plc.parameters, unit, device, late, writes }
  }

  const operation = { signal: new AbortController().signal }

  test.for([
    { hasMarker: true, timeouts: 1.3 },
    { hasMarker: true, timeouts: 3.5 },
    { hasMarker: false, timeouts: 1.3 },
  ])('a late reply is never taken for the next: %o', async ({ hasMarker, timeouts }, context) => {
    const { a, b, unit, late } = await faultyUnit(context, { hasMarker })
    unit.next = late(timeouts * TIMEOUT_MS)
    await expect(a.read()).rejects.toThrow(ContactLost)

    const first = await vi.waitFor(b.read, { timeout: 10_000, interval: 1 })
    expect([first.value, (await a.read()).value]).toEqual([102, 101])
  })

  test('a write that is not answered is in doubt, and is not sent again', async (context) => {
    const { a, b, unit, writes } = await faultyUnit(context, { alwaysWriteMultiple: true })
    unit.next = () => undefined
    await expect(a.write(5, operation)).rejects.toThrow(ContactLost)
    expect([(await b.read()).value, writes()]).toEqual([102, [16]])
  })

  test('a write that is stopped while it waits its turn is not sent', async (context) => {
    const { a, b, writes } = await faultyUnit(context)
    const stop = new AbortController()
    const [reading, writing] = [b.read(), a.write(5, stop)]
    stop.abort()

    await expect(writing).rejects.toThrow(/aborted/)
    expect([(await reading).value, writes()]).toEqual([102, []])
  })

  test('noise and split replies are read, and a bad checksum is shown', async (context) => {
    const { a, unit, device } = await faultyUnit(context)
    unit.next = async (reply) => {
      for (const byte of [0, 0xff, ...reply])
        await sleep(2).then(() => device.send(Buffer.of(byte)))
    }
    expect((await a.read()).value).toBe(101)

    unit.next = (reply) => device.send(reply.fill(9, 4, 5))
    await expect(a.read()).rejects.toThrow(/CRC error.*What arrived: 01 03 02 00 09/)
  })

  test('a burst of reads is one request', async (context) => {
    const { a, unit } = await faultyUnit(context)
    unit.requests = []
    await Promise.all(Array.from({ length: 50 }, a.read))
    expect(unit.requests).toEqual([3])
  })

  test('a cable pulled during a write reconnects, and nothing is sent again', async (context) => {
    const { a, unit, device, writes } = await faultyUnit(context)
    unit.next = device.unplug
    await expect(a.write(5, operation)).rejects.toThrow(ContactLost)

    await eventually(() => unit.reports[1]).toMatch(/disconnected/)
    await device.replug()
    await eventually(() => unit.reports.at(-1)).toBe('online')
    expect([(await a.read()).value, writes()]).toEqual([101, [6]])
  })

  test('a wrong unit id is offline, with advice', async (context) => {
    const { unit } = await faultyUnit(context, { unitId: 5 })
    expect(unit.reports[0]).toMatch(/unit 5 did not answer.*Check its unitId/)
  })
})

test.for([
  [{ holding: 1, input: 1 }, /Give one of/],
  [{ holding: 1, readback: {} }, /Give one of/],
  [{ holding: 1, limits: [-5, 5] }, /only 0 to 65535/],
  [{ holding: 1, wordOrder: 'low-first' }, /32-bit/],
  [{ holding: 65_535, type: 'int32' }, /past the last address/],
  [{ holding: 1, values: { a: 1, b: 1 } }, /its own name and number/],
  [{ holding: 1, unitId: 0 }, /broadcast/],
  [{ input: 1, limits: [0, 5] }, /read-only/],
  [{ coil: 1, scale: 2 }, /for numbers/],
  [{ coil: 1, values: ['a', 'b', 'c'] }, /only 0 to 1/],
])('refuses the parameter %j', ([spec, message]) => {
  expect(() => modbus.options.parse({ path: 'COM4', parameters: { p: spec } })).toThrow(message)
})
