import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { ContactLost } from '../../../common/errors.ts'
import { scriptedDevice } from '../../support/pty.ts'
import {
  connect,
  connectTo,
  IDENTITY,
  labWith,
  makeSupply,
  profileFile,
  sets,
  supplyDevice,
} from './supply.ts'

const HASTY = { replyTimeoutMs: 400 }
const SOON = { timeout: 10_000 }

describe('a late reply', () => {
  test('that comes before the next query is not its answer', async (context) => {
    const device = await supplyDevice(context, (line) => (line === 'VOLT?' ? '' : undefined))
    const { read, status } = await connectTo(device, HASTY)
    await expect(read('voltage')).rejects.toThrow(ContactLost)

    await device.send('99\r\n')
    await sleep(50)

    expect(await read('current')).toBe(0.15)
    expect(status.log).toContain('Discarded "99".')
  })

  test('that comes after the next query is not its answer', async (context) => {
    let isOwed = false
    const device = await supplyDevice(context, async (line, { send }) => {
      if (isOwed) await send('99\r\n')
      isOwed = line === 'VOLT?'
      return isOwed ? '' : undefined
    })
    const { read } = await connectTo(device, HASTY)

    await expect(read('voltage')).rejects.toThrow(ContactLost)
    expect(await read('current')).toBe(0.15)
  })

  test('is not taken behind an identity that is itself late', async (context) => {
    const supply = makeSupply()
    const owed = []
    let lag = 0
    const device = await scriptedDevice(context, (line) => {
      owed.push(`${supply.answer(line)}\n`)
      return owed.splice(0, Math.max(0, owed.length - lag)).join('')
    })
    const { read } = await connectTo(device, HASTY)

    // From here on, each reply comes only when two further queries have been sent.
    lag = 2
    for (const name of ['voltage', 'current', 'voltage', 'current']) {
      await expect(read(name)).rejects.toThrow('No whole reply')
    }

    lag = 0
    expect([await read('voltage'), await read('current')]).toEqual([1.5, 0.15])
  })
})

describe('a dialect', () => {
  const dialects = [
    ['CR', {}, (_, reply) => reply && `${reply}\r`],
    ['LF', {}, (_, reply) => reply && `${reply}\n`],
    ['LF CR with NULs', {}, (_, reply) => reply && `\0\0${reply}\0\n\r\0`],
    ['ETX', { replyTerminator: '\x03' }, (_, reply) => reply && `${reply}\x03`],
    ['an echo', { echo: true }, (line, reply) => `${line}\r\n${reply ? `${reply}\r\n` : ''}`],
    ['a prompt', { prompt: '> ' }, (_, reply) => `${reply ?? ''}\r\n> `],
    ['OK for a set', { ok: 'OK' }, (_, reply) => `${reply ?? 'OK'}\r\n`],
    ['OK before a reply', { ok: 'OK' }, (_, reply) => `OK\r\n${reply ?? ''}\r\n`],
    ['chatter', { ignore: '^!' }, (_, reply) => `! fan\r\n${reply ?? ''}\r\n`],
    [
      'an echo, OK after all and a prompt',
      { echo: true, ok: 'OK', okAfterReply: true, prompt: 'ps>' },
      (line, reply) => `${line}\r\n${reply ?? ''}\r\nOK\r\nps> `,
    ],
  ]

  test.for(dialects)('with %s, byte by byte, gives the same values', async (row, context) => {
    const [, keys, dress] = row
    const supply = makeSupply()
    const device = await scriptedDevice(context, async (line, { send }) => {
      for (const byte of dress(line, supply.answer(line)) ?? '') {
        await send(byte)
        await sleep(1)
      }
    })
    const { read, set, instrument } = await connectTo(device, { ...keys, stop: 'ABOR' })

    expect(await read()).toBe(1.5)
    await set(12.5)
    await instrument.stop()
    expect(await Promise.all([read('voltage'), read('current')])).toEqual([12.5, 1.25])
  })

  test('that never ends its line times out, showing the bytes that came', async (context) => {
    const cut = Buffer.from('1.\0\xfe', 'latin1')
    const device = await supplyDevice(context, (line) => (line === 'VOLT?' ? cut : undefined))
    const { read } = await connectTo(device, HASTY)

    await expect(read()).rejects.toThrow(
      'No whole reply to "VOLT?" in 400 ms. It sent "1.\\x00\\xfe".',
    )
    expect(await read('current')).toBe(0.15)
  })
})

test('connects to a board that is deaf for two seconds and prints a banner', async (context) => {
  let isAwake = false
  const device = await supplyDevice(context, () => (isAwake ? undefined : ''))
  const boot = sleep(2000).then(() => {
    isAwake = true
    return device.send('\xff\r\nACME bootloader 2\r\n0\r\nready')
  })

  const { status, read } = await connectTo(device)
  await boot

  expect(status).toMatchObject({ offline: undefined, log: [`Connected to "${IDENTITY}".`] })
  expect(new Set(device.lines)).toEqual(new Set(['*IDN?']))
  expect(await read()).toBe(1.5)
})

describe('a pulled cable', () => {
  test('while idle is shown, and the device is read afresh when it is back', async (context) => {
    const device = await supplyDevice(context)
    const { read, status } = await connectTo(device)
    expect(await read()).toBe(1.5)

    await device.unplug()
    await expect.poll(() => status.offline).toContain(device.path)
    await expect(read()).rejects.toThrow('supply is offline')

    device.supply.volts = 0
    await device.replug()
    await expect.poll(() => status.offline, SOON).toBeUndefined()
    expect(await read()).toBe(0)
  })

  test('mid-command leaves the call in doubt, and it is not sent again', async (context) => {
    const device = await supplyDevice(context, async (line, { unplug }) => {
      if (line.startsWith('VOLT ')) await unplug()
    })
    const lab = await labWith(device, { ok: 'OK' })
    const offline = async () => (await lab.api.lab()).instruments[0].offline

    const run = await lab.api.call({ tool: 'supply.set', input: { voltage: 5 } })
    await expect.poll(() => lab.outcomes(run), SOON).toEqual(['in-doubt'])
    expect(await offline()).toContain(device.path)

    await device.replug()
    await expect.poll(offline, SOON).toBeNull()
    expect(sets(device)).toEqual(['VOLT 5'])
  })

  test('beyond the adapter, which gives only silence, is shown too', async (context) => {
    let isCut = false
    const device = await supplyDevice(context, () => (isCut ? '' : undefined))
    const { read, set, status } = await connectTo(device, { replyTimeoutMs: 200 })

    isCut = true
    await expect(read()).rejects.toThrow('Nothing arrived.')
    for (let tries = 0; tries < 3; tries++) {
      await expect(set(5)).rejects.toThrow('"VOLT 5" was not sent.')
    }
    await expect.poll(() => status.offline).toBe('It has stopped answering.')

    isCut = false
    await expect.poll(() => status.offline, SOON).toBeUndefined()
    expect(sets(device)).toEqual([])
  })
})

describe('another device on the port', () => {
  test('is refused by the profile, and sent nothing but the query', async (context) => {
    const device = await scriptedDevice(context, () => 'OTHER,LASER,1,1\n')
    const { status, set } = await connectTo(device, { startupMs: 0, ...HASTY })

    expect(status.offline).toContain('matches /^ACME/. It sent "OTHER,LASER,1,1\\n".')
    await expect(set(5)).rejects.toThrow('supply is offline')
    expect(new Set(device.lines)).toEqual(new Set(['*IDN?']))
  })

  test("of the same model is refused by the lab file's identity", async (context) => {
    const { path } = await supplyDevice(context)
    const { status } = await connect({ path, profile: profileFile(), identity: ',4712,' })

    expect(status.offline).toBe(`The device is "${IDENTITY}", not ",4712,".`)
  })
})

describe('the error queue', () => {
  const UNDEFINED = '-113,"Undefined header"'

  async function withQueue(context, { queue = [], afterSet = [], empty = () => '0' }) {
    const device = await supplyDevice(context, (line) => {
      if (line.startsWith('VOLT ')) queue.push(...afterSet)
      return line === 'SYST:ERR?' ? `${queue.shift() ?? empty(device)}\n` : undefined
    })
    return { device, ...(await connectTo(device, { errorQueue: 'SYST:ERR?' })) }
  }

  test.for(['0', '+0', '+0,"No error"', '000'])('is empty at %s', async (none, context) => {
    const { set, read } = await withQueue(context, { empty: () => none })
    await set(5)
    expect(await read()).toBe(5)
  })

  test('fails a set with all its errors, as a failure and not a doubt', async (context) => {
    const { set } = await withQueue(context, { afterSet: [UNDEFINED, '-222'] })
    const message = `"VOLT 5" failed: ${UNDEFINED}; -222.`
    await expect(set(5)).rejects.toMatchObject({ name: 'Error', message })
  })

  test('does not blame a set for an earlier error', async (context) => {
    const { set, status } = await withQueue(context, { queue: [UNDEFINED] })
    await set(5)
    expect(status.log).toContain(`Earlier errors: ${UNDEFINED}.`)
  })

  test('that never empties is asked a bounded number of times', async (context) => {
    const { set, device } = await withQueue(context, { empty: () => '-113' })

    await expect(set(5)).rejects.toThrow('"VOLT 5" was not sent.')
    expect(device.lines.filter((line) => line === 'SYST:ERR?')).toHaveLength(32)
    expect(sets(device)).toEqual([])
  })

  test('that makes no sense after a set leaves it in doubt', async (context) => {
    const { set } = await withQueue(context, { empty: (it) => (sets(it).length ? '0.5' : '0') })
    await expect(set(5)).rejects.toThrow(ContactLost)
  })
})
