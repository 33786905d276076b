import { expect, onTestFinished, test, vi } from 'vitest'
import { ContactLost } from '../../../common/errors.ts'
import { adviceOnPorts } from '../../../instruments/serial/list-ports.ts'
import { openPort } from '../../../instruments/serial/port.ts'
import { ptyPair, scriptedDevice } from '../../support/pty.ts'

async function open(options) {
  const onLost = vi.fn()
  const link = await openPort(options, onLost)
  const heard = { text: '' }
  link.onData((bytes) => {
    heard.text += bytes
  })
  onTestFinished(() => link.close())
  return { link, onLost, heard }
}

test('carries bytes both ways, reports an unplug once, and opens again', async (context) => {
  const device = await scriptedDevice(context, (line) => `got ${line}\n`)
  const { link, onLost, heard } = await open({ path: device.path })
  await link.write('one\n')
  await expect.poll(() => heard.text).toBe('got one\n')

  await device.unplug()
  await expect.poll(() => onLost.mock.calls).toEqual([[`${device.path} was disconnected.`]])
  await expect(link.write('lost\n')).rejects.toThrow(ContactLost)

  await device.replug()
  await (await open({ path: device.path })).link.write('two\n')
  await expect.poll(() => device.lines).toEqual(['one', 'two'])
})

test('notices an unplug that comes while bytes are pouring in', async (context) => {
  const device = await scriptedDevice(context, () => Buffer.alloc(2 ** 22, 'x'))
  const { link, onLost, heard } = await open({ path: device.path })
  await link.write('go\n')
  await expect.poll(() => heard.text.length, { interval: 1 }).toBeGreaterThan(0)

  await device.unplug()
  await expect.poll(() => onLost.mock.calls.length).toBe(1)
})

test('fails a write that is still waiting when the cable is pulled', async (context) => {
  const cable = await ptyPair(context)
  const { link } = await open({ path: cable.path })
  const writes = Promise.allSettled([link.write(Buffer.alloc(2 ** 22)), link.write('next')])

  await cable.unplug()
  expect((await writes).map(({ reason }) => reason.name)).toEqual(['ContactLost', 'ContactLost'])
})

test('for a port that has gone, it names the USB ports that there are', () => {
  const ports = [
    { path: '/dev/ttyS0', vendorId: null, serialNumber: null },
    { path: '/dev/ttyUSB1', vendorId: '0403', serialNumber: 'A50285BI' },
  ]
  expect(adviceOnPorts(ports)).toContain('this computer has /dev/ttyUSB1 (serial number A50285BI).')
  expect(adviceOnPorts(ports.slice(0, 1))).toContain('check its cable')
})

test('says why a port cannot be opened', async (context) => {
  const device = await scriptedDevice(context, () => undefined)
  await open({ path: device.path })

  await expect(open({ path: device.path })).rejects.toThrow('Another program is using it.')
  await expect(open({ path: `${device.path}2` })).rejects.toThrow('There is no such port.')
})
