import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { softIoc } from '../../../instruments/epics/iocs.ts'
import { scriptedServer, taking } from '../../../instruments/mcp/servers.ts'
import { profileFile, supplyDevice } from '../../../instruments/serial/supply.ts'
import { needsPosix } from '../../../support/child-process.ts'
import { hutch, kill } from './hutch.ts'

beforeEach(needsPosix)

/** Kills an engine in mid-scan, in a lab that also has `device`. */
async function killedWith(device, safeState, sections = {}) {
  const instruments = { rig: { driver: './rig.mjs' }, device }
  const lab = hutch({ instruments, safeState, ...sections })
  await kill(await lab.midScan('--db', 'a.db'))
  return lab
}

test('the watchdog reaches a simulator', async () => {
  const lab = await killedWith({ driver: 'simulated-microscope' }, { 'device.shutter': 'closed' })
  const state = () => JSON.parse(readFileSync(join(lab.folder, 'a.db.device.json'), 'utf8'))
  await expect.poll(state).toMatchObject({ shutterOpen: false })
})

test('the watchdog reaches a serial port that the engine had open', async (context) => {
  const { path, supply } = await supplyDevice(context)
  await killedWith({ driver: 'serial', path, profile: profileFile() }, { 'device.voltage': 0 })
  await expect.poll(() => supply.volts).toBe(0)
})

test('the watchdog reaches an IOC', async (context) => {
  const ioc = await softIoc(context)
  await ioc.put('CRYO:SHUTTER', 1)
  const parameters = { shutter: { pv: 'CRYO:SHUTTER' } }
  const device = { driver: 'epics', addresses: [ioc.address], parameters }

  await killedWith(device, { 'device.shutter': 'Close' })
  await expect.poll(() => ioc.get('CRYO:SHUTTER')).toBe(0)
})

test("the watchdog starts an MCP server afresh, stops it, and sets what it can't read", async () => {
  const listed = taking({ state: { type: 'string' } })
  const server = scriptedServer({ set_shutter: { listed }, abort: {} })
  const shutter = { values: ['closed', 'open'], set: { tool: 'set_shutter', arg: 'state' } }
  const device = {
    driver: 'mcp',
    server: 'probe',
    parameters: { shutter },
    stop: { tool: 'abort' },
  }

  await killedWith(device, { 'device.shutter': 'closed' }, { mcpServers: { probe: server.block } })
  await expect.poll(() => server.received('ended')).toHaveLength(2)
  expect(server.received('tools/call').map(({ params }) => params)).toMatchObject([
    { name: 'abort' },
    { name: 'set_shutter', arguments: { state: 'closed' } },
  ])
})
