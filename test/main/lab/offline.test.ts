// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are a lab file's variables
import { expect, test } from 'vitest'
import { z } from 'zod'
import { keepConnected } from '../../../instruments/keep-connected.ts'
import { scriptedModel } from '../../support/model-server.ts'
import { openLab, sweep } from '../../support/open-lab.ts'
import { makeRig } from '../../support/rig.ts'
import { virtualTime } from '../../support/virtual-time.ts'

/** A lab with `rig`, and a second rig, `far`, that connects through `connect`. */
function labWithFar(connect, keys = {}, time = undefined) {
  const instruments = { rig: { driver: 'rig' }, far: { driver: 'far' } }
  const drivers = { far: async () => ({ options: z.object({}), connect }) }
  return openLab({ keys: { instruments, ...keys }, drivers, time })
}

/** A driver that can't connect until `plugIn` is called. */
function unplugged() {
  const far = makeRig()
  let isPluggedIn = false

  async function connect(options, context) {
    if (!isPluggedIn) throw new Error('No such port.')
    return far.driver.connect(options, context)
  }
  return { far, connect, plugIn: () => (isPluggedIn = true) }
}

const offlineOf = async ({ api }) => (await api.lab()).instruments.map(({ offline }) => offline)

test('an instrument that is offline holds up no other, and joins with its limits', async () => {
  const { far, connect, plugIn } = unplugged()
  const lab = await labWithFar(connect, { limits: { 'far.z': [0, 5] } })

  expect(await offlineOf(lab)).toEqual([null, 'far is offline: No such port.'])
  await expect(lab.call('far.set', { z: 1 })).rejects.toThrow('far is offline: No such port.')
  expect((await lab.settled(await lab.approved('scan', sweep(2)))).status).toBe('completed')

  plugIn()
  await expect.poll(() => offlineOf(lab)).toEqual([null, null])
  expect((await lab.call('far.set', { z: 6 })).error).toContain('limits 0 to 5 um')
  await lab.call('far.set', { z: 5 })
  expect(far.ledger).toEqual(['z=5'])
})

test('an instrument that joins late stays out of use if a limit for it is misspelt', async () => {
  const { far, connect, plugIn } = unplugged()
  const lab = await labWithFar(connect, { limits: { 'far.zz': [0, 5] } })
  plugIn()

  await expect.poll(async () => (await offlineOf(lab))[1]).toContain('Did you mean far.z?')
  expect(lab.outcomes(await lab.call('far.set', { z: 9 }))).toEqual(['refused'])
  expect(far.ledger).toEqual([])
})

test.for([
  { limits: { 'rig.zz': [0, 5] } },
  { limits: { 'rig.z': [0, '${FIDUCIAL_UNSET}'] } },
  { maxStep: { 'rig.zz': 1 } },
  { approval: { 'rig.sett': 'deny' } },
  { safeState: { 'rig.z': 900, 'rig.shutter': 'closed' } },
])('with %j, the lab opens, and its instrument takes nothing but the safe state', async (keys) => {
  const instruments = { rig: { driver: 'rig' }, far: { driver: 'far' } }
  const lab = await openLab({
    keys: { instruments, safeState: { 'rig.shutter': 'closed' }, ...keys },
    drivers: { far: async () => makeRig().driver },
    hasFaults: true,
  })

  expect(await offlineOf(lab)).toEqual([expect.stringMatching(/out of use.*line 1/), null])
  expect((await lab.call('rig.set', { z: 9 })).error).toContain('rig is out of use')
  await expect(lab.approved('scan', sweep(2))).rejects.toThrow('rig is out of use')
  await lab.api.stop()
  expect(lab.rig.ledger.filter((entry) => entry.includes('='))).toEqual(['shutter=closed'])
  expect((await lab.call('far.set', { z: 1 })).status).toBe('completed')
})

test('a limit that names no instrument could be meant for any, so the lab stays shut', async () => {
  const opening = openLab({ keys: { limits: { 'rog.z': [0, 5] } }, hasFaults: true })
  await expect(opening).rejects.toThrow(/nothing in the lab is called rog. Did you mean rig.z/)
})

test('whatever needs an unset variable is out of use, and the rest works', async () => {
  const model = await scriptedModel([{ text: 'Here.' }])
  const apiKey = '${FIDUCIAL_UNSET}'
  const server = { command: 'never-started', env: { KEY: apiKey } }
  const keys = {
    models: [{ ...model.config, model: 'first', apiKey }, model.config],
    mcpServers: { far: server, spare: { ...server, disabled: true } },
    webhook: apiKey,
    web: { search: { provider: 'tavily', apiKey } },
    approval: { 'web.search': 'allow', 'far.move': 'deny' },
  }
  const lab = await openLab({ model, keys, hasFaults: true })

  const { faults } = await lab.api.lab()
  expect(faults.map(({ part }) => part)).toEqual([
    'far',
    'The webhook',
    'web.search',
    'The model first',
  ])
  await expect(lab.call('far.move')).rejects.toThrow(/line 1: mcpServers.far.env.KEY: .*UNSET/)
  expect((await lab.settled(await lab.chat())).status).toBe('completed')

  const alone = await lab.reopen({ keys: { models: keys.models.slice(0, 1) } })
  expect((await alone.settled(await alone.chat())).error).toMatch(/models\[0\].apiKey: .*UNSET/)
  expect(model.requests).toHaveLength(1)
})

test('a link that breaks is refused calls with the reason, and is opened again', async () => {
  const far = makeRig()
  const line = { isUp: true, opened: 0, closed: 0, cut: undefined }
  const lab = await labWithFar(async (options, context) => {
    const link = await keepConnected(context, async (onLost) => {
      if (!line.isUp) throw new Error('Still down.')
      Object.assign(line, { opened: line.opened + 1, cut: onLost })
      return { close: async () => void line.closed++ }
    })
    return { ...(await far.driver.connect(options, context)), close: link.close }
  })

  line.isUp = false
  line.cut('The cable was pulled.')
  await expect.poll(async () => (await offlineOf(lab))[1]).toContain('far is offline')
  expect((await lab.call('far.set', { z: 1 })).error).toMatch(/offline: .* Nothing was sent/)

  line.isUp = true
  await expect.poll(() => offlineOf(lab)).toEqual([null, null])
  await lab.engine.close()
  expect(line).toMatchObject({ opened: 2, closed: 2 })
  expect(far.ledger).toEqual([])
})

test.each([
  ['itself', 'far', /made of far, and so of itself/],
  ['one that does not exist', 'rog', /Did you mean rig\?/],
])('an instrument made of %s is out of use', async (_name, other, message) => {
  await expect(labWithFar((_options, context) => context.instrument(other))).rejects.toThrow(
    message,
  )
})

/** Lets time run quickly until `work` has ended. */
function hurried({ pass }, work) {
  const hurry = setInterval(() => pass(5000), 50)
  return work.finally(() => clearInterval(hurry))
}

test('a driver that is slow to connect does not keep the lab shut, and joins later', async () => {
  const { promise, resolve } = Promise.withResolvers()
  const connect = (...args) => promise.then(() => makeRig().driver.connect(...args))
  const time = virtualTime()
  const lab = await hurried(time, labWithFar(connect, {}, time))
  expect((await lab.call('rig.set', { z: 1 })).status).toBe('completed')
  await expect(lab.call('far.set', { z: 1 })).rejects.toThrow('still connecting')

  resolve()
  await expect.poll(async () => (await offlineOf(lab)).some(Boolean)).toBe(false)
})

test('a driver that never finishes closing does not keep the lab open', async () => {
  const close = () => new Promise(() => {})
  const lab = await labWithFar(async () => ({ description: 'Far', parameters: {}, close }))
  await hurried(lab, lab.engine.close())
  expect(lab.store.isOpen).toBe(false)
})

test('a driver that returns no instrument is named', async () => {
  await expect(labWithFar(async () => {})).rejects.toThrow('The driver of far must return')
})

test.each([
  ['throws at once', () => JSON.parse('?'), 'JSON'],
  ['gives a bare number', () => 3, 'must give { value, at, quality }'],
])('a read that %s fails that call, and no other', async (_name, read, message) => {
  const parameters = { a: { kind: 'number', description: 'a', unit: 'V', read, write() {} } }
  const lab = await labWithFar(async () => ({ description: 'Far', parameters }), {
    safeState: { 'far.a': 0 },
  })
  expect((await lab.call('far.read')).error).toContain(message)
  expect((await lab.settled(await lab.approved('scan', sweep(1)))).status).toBe('completed')
})
