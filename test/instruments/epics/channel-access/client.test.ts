import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { ContactLost } from '../../../../common/errors.ts'
import { needsPosix } from '../../../support/child-process.ts'
import { clientWith, never, softIoc } from '../iocs.ts'

test("gets a value with its record's unit and limits, and puts every digit", async (context) => {
  const channel = await (await softIoc(context)).channel('CRYO:SETP')
  await channel.put(100 + Math.PI, never)

  const expected = { value: 100 + Math.PI, unit: 'K', limits: [4, 400], isValid: true }
  expect(await channel.get()).toMatchObject(expected)
})

test('completes a put only when the IOC has finished with it', async (context) => {
  const ioc = await softIoc(context)
  await ioc.channel('SLOW:DONE')
  await ioc.put('SLOW', 0.3)
  expect(await ioc.get('SLOW:DONE')).toBe(0.3)
})

test('is still served while a put waits behind an abandoned one', async (context) => {
  const ioc = await softIoc(context)
  const slow = await ioc.channel('SLOW')
  const stop = new AbortController()

  const first = slow.put(100, stop.signal)
  await expect.poll(() => ioc.get('SLOW')).toBe(100)
  stop.abort(new Error('Stopped'))
  await expect(first).rejects.toThrow('Stopped')
  await new Promise((sent) => slow.put(0, never, sent).catch(() => {}))

  await (await ioc.channel('VOLTS')).post(3)
  expect(await ioc.get('VOLTS')).toBe(3)
})

test('follows what another client writes, without asking', async (context) => {
  const ioc = await softIoc(context)
  const watched = await clientWith({ EPICS_CA_ADDR_LIST: ioc.address })('VOLTS')
  await ioc.put('VOLTS', 7)
  await expect.poll(() => watched.last.value).toBe(7)
})

test('reports a write that the IOC rejects, with or without completion', async (context) => {
  const channel = await (await softIoc(context)).channel('DISABLED')
  await expect(channel.put(2, never)).rejects.toThrow('DISABLED: the server rejected the write')
  await expect(channel.post(2)).rejects.toThrow('DISABLED: the server rejected the write')
})

test('finds a PV through a name server, with no UDP', async (context) => {
  const ioc = await softIoc(context)
  const channel = await clientWith({ EPICS_CA_NAME_SERVERS: ioc.address })('GAUGE')
  expect(channel.last.value).toBe(1)
})

test('finds more PVs at once than one datagram holds', async (context) => {
  const { channel } = await softIoc(context)
  const fields = [...'ABCDEFGHIJKL'].flatMap((letter) => [letter, `L${letter}`])
  const names = ['METER', 'CRYO:TEMP', 'CRYO:PUTS'].flatMap((pv) => fields.map((f) => `${pv}.${f}`))

  const found = await Promise.all(names.map(channel))
  expect(found.filter(({ last }) => last.type === 'double')).toHaveLength(72)
})

test('keeps a quiet IOC by echo, drops a frozen one, and finds it again', async (context) => {
  needsPosix(context)
  const ioc = await softIoc(context)
  const variables = { EPICS_CA_ADDR_LIST: ioc.address, EPICS_CA_CONN_TMO: '1' }
  const channel = await clientWith(variables)('VOLTS')
  const { lost } = channel

  await sleep(2200)
  expect(lost.aborted).toBe(false)

  ioc.child.kill('SIGSTOP')
  await expect.poll(() => lost.reason).toBeInstanceOf(ContactLost)
  expect(lost.reason.message).toContain('it stopped answering')

  ioc.child.kill('SIGCONT')
  await expect.poll(() => channel.isConnected).toBe(true)
})
