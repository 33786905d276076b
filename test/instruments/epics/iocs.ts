import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { globSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { afterAll, expect, onTestFinished } from 'vitest'
import { drivers } from '../../../instruments/drivers.ts'
import { Client } from '../../../instruments/epics/channel-access/client.ts'
import { readSettings } from '../../../instruments/epics/channel-access/settings.ts'
import { epics } from '../../../instruments/epics/epics.ts'
import { openLab } from '../../support/open-lab.ts'
import { peer } from '../../support/peers.ts'

const here = (file) => join(import.meta.dirname, file)

export const never = new AbortController().signal

/** softIoc sleeps for half a second as it starts, so a few are started ahead of their tests. */
const spares = []
afterAll(() => Promise.all(spares.splice(0).map(({ kill }) => kill())))

/** EPICS Base's own IOC, with records.db, on this port or a free one. */
export async function softIoc(context, port?) {
  const prefix = process.env.FIDUCIAL_TEST_PEERS
  const [installed] = prefix ? globSync('epics/bin/*/softIoc', { cwd: prefix }) : []
  const program = installed ? join(prefix, installed) : peer(context, 'softIoc')
  const args = ['-S', '-a', here('access.acf'), '-d', here('records.db')]

  while (spares.length < 4) spares.push(await launch(program, args))
  const server = port ? await launch(program, args, port) : spares.shift()
  return adopt(server, 'All initialization complete')
}

/** caproto's server, with beamline.py. */
export async function beamline(context) {
  const ioc = await caproto(context, here('beamline.py'))
  await expect.poll(() => ioc.get('BL:y.HLM')).toBe(100)
  return ioc
}

/** A script that serves PVs with caproto. */
export async function caproto(context, script) {
  const python = join(dirname(peer(context, 'caproto-get')), 'python3')
  return adopt(await launch(python, [script]), 'Server startup complete')
}

/** caproto's own example, whose detectors run freely. */
export async function miniBeamline(context) {
  const python = join(dirname(peer(context, 'caproto-get')), 'python3')
  const args = ['-m', 'caproto.ioc_examples.mini_beamline', '--interfaces', '127.0.0.1', '-v']
  return adopt(await launch(python, args), 'Server startup complete')
}

export async function freePort() {
  const server = createServer()
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  const { port } = server.address()
  await new Promise((resolve) => server.close(resolve))
  return port
}

/** A client that searches only where these variables say. */
export function clientWith(variables) {
  const settings = readSettings({ ...variables, EPICS_CA_AUTO_ADDR_LIST: 'NO' })
  const client = new Client(settings, () => {})
  onTestFinished(() => client.close())

  return async (name) => {
    const channel = client.channel(name)
    await expect.poll(() => channel.isConnected).toBe(true)
    return channel
  }
}

/** A real engine, whose one instrument `bl` has these keys and searches these IOCs. */
export async function labOn(iocs, keys, labKeys = {}) {
  const addresses = [iocs].flat().map(({ address }) => address)
  const { instruments, ...rest } = labKeys
  const lab = await openLab({
    keys: { instruments: { bl: { driver: 'epics', addresses, ...keys }, ...instruments }, ...rest },
    drivers,
  })

  /** The record of one call, once it has ended. */
  const attempt = async (tool, input = {}) => lab.calls(await lab.call(tool, input))[0]

  return {
    ...lab,
    attempt,
    set: (targets) => attempt('bl.set', targets),
    read: async () => (await lab.call('bl.read', {})).result,
  }
}

/** The driver by itself, with all that it reports. */
export async function connect(iocs, keys) {
  const addresses = [iocs].flat().map(({ address }) => address)
  const reports = { offline: undefined, log: [] }
  const instrument = await epics.connect(epics.options.parse({ addresses, ...keys }), {
    name: 'bl',
    log: (text) => reports.log.push(text),
    reportOnline: () => Object.assign(reports, { offline: undefined }),
    reportOffline: (offline) => Object.assign(reports, { offline }),
  })
  onTestFinished(() => instrument.close())
  return { instrument, reports }
}

async function launch(program, args, givenPort?) {
  const port = givenPort ?? (await freePort())
  const ports = {
    EPICS_CA_SERVER_PORT: port,
    EPICS_CAS_SERVER_PORT: port,
    EPICS_CAS_BEACON_PORT: await freePort(),
  }
  const child = spawn(program, args, { env: { ...process.env, ...ports } })
  const ended = once(child, 'close')
  const server = { port, child, output: '', kill: () => child.kill('SIGKILL') && ended }

  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      server.output += text
    })
  }
  return server
}

/** Gives a server to the running test, once it has printed that it is ready. */
async function adopt(server, readyWords) {
  onTestFinished(server.kill)
  await expect.poll(() => server.output).toContain(readyWords)

  const address = `127.0.0.1:${server.port}`
  const channel = clientWith({ EPICS_CA_ADDR_LIST: address })
  return {
    ...server,
    address,
    channel,
    get: async (name) => (await (await channel(name)).get()).value,
    put: async (name, value) => (await channel(name)).put(value, never),
  }
}
