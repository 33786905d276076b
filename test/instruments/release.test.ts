import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openPort } from '../../instruments/serial/port.ts'
import { hosted, useScratchHome } from '../main/server/hosted.ts'
import { bridgePython } from '../support/peers.ts'
import { scratchFolder } from '../support/scratch.ts'
import {
  isRunning,
  labWith as labWithServer,
  READ_ONLY,
  returning,
  scriptedServer,
} from './mcp/servers.ts'
import { labWith, sets, supplyDevice } from './serial/supply.ts'

test('a released serial port can be opened by another program', async (context) => {
  const device = await supplyDevice(context)
  const { api, call } = await labWith(device)
  const instrument = { instrument: 'supply' }
  const openOwn = () => openPort({ path: device.path }, () => undefined)
  await expect(openOwn()).rejects.toThrow()

  await api.handover.release(instrument)
  const own = await openOwn()
  await own.write('VOLT 7\n')
  await expect(api.handover.takeBack(instrument)).rejects.toThrow('supply is still released')

  await own.close()
  await api.handover.takeBack(instrument)
  expect((await call('supply.read')).result.voltage).toBe(7)
  expect(sets(device)).toEqual(['VOLT 7'])
})

test("a server's process ends when an instrument that is made of it is released", async () => {
  const server = scriptedServer({ where: { ...READ_ONLY, ...returning({ x: 3 }) } })
  const x = { unit: 'um', read: { tool: 'where', path: 'x' } }
  const instruments = { stage: { driver: 'mcp', server: 'rig', parameters: { x } } }
  const { api, call } = await labWithServer(server.block, { instruments })

  expect((await api.handover.release({ instrument: 'stage' })).instruments).toEqual([
    'stage',
    'rig',
  ])
  expect(isRunning(server.pid())).toBe(false)
  await api.handover.takeBack({ instrument: 'stage' })
  expect((await call('stage.read')).result.x).toBe(3)
})

const DEVICES = `
import os, pathlib
from ophyd.sim import det, motor, motor1
pathlib.Path(__file__).with_name("pid").write_text(str(os.getpid()))
`

test("a bridge's process ends with its trial and with its release, which a reopening keeps", async (context) => {
  const python = bridgePython(context)
  const folder = scratchFolder()
  const [lab, module] = [join(folder, 'lab.yaml'), join(folder, 'devices.py')]
  const pid = () => Number(readFileSync(join(folder, 'pid'), 'utf8'))
  writeFileSync(lab, '# Mine\ninstruments:\n')
  writeFileSync(module, DEVICES)
  useScratchHome()
  const { api } = await hosted({ lab })

  const value = { driver: 'ophyd', module, devices: ['motor'] }
  const trial = await api.setup.trial({ name: 'bl', value, python })
  let event = (await trial.next()).value
  while (event.kind !== 'found') event = (await trial.next()).value
  expect(event.findings.offers.map(({ name, parts }) => [name, parts])).toEqual([
    ['motor', ['motor']],
    ['det', []],
    ['motor1', []],
  ])

  const tried = pid()
  const { revision } = await api.setup.file()
  const edits = [{ action: 'add', section: 'instruments', name: 'bl', value }]
  await api.setup.edit({ revision, edit: { action: 'several', edits, python } })
  expect(isRunning(tried)).toBe(false)

  await expect.poll(async () => (await api.lab()).instruments[0].offline).toBeNull()
  const connected = pid()
  await api.handover.release({ instrument: 'bl' })
  expect(isRunning(connected)).toBe(false)
  await api.setup.reload()
  expect([pid(), (await api.lab()).instruments[0].isReleased]).toEqual([connected, true])
})
