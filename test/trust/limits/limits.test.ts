/** One engine under a hard memory cap meets every oversize input, and must work after each. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { afterAll, afterEach, describe, expect, onTestFinished, test } from 'vitest'
import { credentials } from '../../../main/server/reach.ts'
import { connect, overHttp } from '../../main/server/mcp/agent-lab.ts'
import { clientOf, saying } from '../../support/a2a-client.ts'
import { checkout } from '../../support/child-process.ts'
import { IMAGES, MB, pdfBomb, pngClaiming, YAML } from './bombs.ts'
import { cappedEngine } from './capped-engine.ts'
import { floodServer, NESTED } from './flood-server.ts'

const SCRIPTED_SERVER = join(checkout, 'test/instruments/mcp/scripted-server.js')

function labFor(url) {
  const get = (path) => ({ description: 'Asks', method: 'GET', path, effect: 'read' })
  const tools = { text: get('/text'), image: get('/image'), nested: get('/nested') }

  return {
    instruments: {
      scope: { driver: 'simulated-microscope', travelMs: 0 },
      pump: { driver: 'http', baseUrl: url, tools },
    },
    mcpServers: {
      near: { command: process.execPath, args: [SCRIPTED_SERVER, 'near'] },
      far: { url: `${url}/mcp` },
      farther: { url: `${url}/mcp` },
    },
    remoteAgents: { agent: { url: `${url}/agent` } },
    a2a: { port: 0, callers: { east: { tokenFile: 'east.token' } } },
    models: [{ provider: 'openai-compatible', baseUrl: `${url}/v1`, model: 'flood' }],
    documents: ['manuals'],
    reranker: { baseUrl: url, model: 'flood' },
    web: {
      search: { provider: 'tavily', baseUrl: url, apiKey: 'any' },
      read: { provider: 'direct', allowPrivate: ['127.0.0.1'] },
    },
  }
}

const server = await floodServer()
const labText = JSON.stringify(labFor(server.url))
const engine = await cappedEngine({
  'lab.yaml': labText,
  'near/tools.json': JSON.stringify({ flood: { floods: 11 * MB }, mutter: { mutters: 600 } }),
  'manuals/gap.txt': 'The undulator has a gap.',
  'manuals/taper.txt': 'The undulator has a taper.',
})

afterAll(async () => {
  server.close()
  await engine.close()
})

afterEach(async () => {
  const { runs } = await engine.recordOf(engine.api.call({ tool: 'scope.set', input: { z: 1 } }))
  expect(runs[0].status).toBe('completed')
  if (process.platform === 'linux') expect(engine.peakMb()).toBeLessThan(2048)
})

/** All that the operator is told of a request: its refusal, or else the record of its run. */
async function outcomeOf(starting) {
  const record = await engine.recordOf(starting).catch((error) => error.message)
  if (record.runs?.[0].status === 'waiting') await engine.api.cancel({ run: record.runs[0].id })
  return JSON.stringify(record)
}

const call = (tool, input = {}) => outcomeOf(engine.api.call({ tool, input }))
const start = (workflow, input) => outcomeOf(engine.api.start({ workflow, input }))

/** Posts a body that has no stated length and no end, until there is an answer. */
function postWithoutEnd(url, headers) {
  const spaces = Buffer.alloc(MB, ' ')
  const types = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  }

  return new Promise((resolve, reject) => {
    const sending = request(url, {
      method: 'POST',
      headers: { ...types, ...headers },
      agent: false,
    })
    const more = () => sending.write(spaces, (error) => error || setImmediate(more))

    sending.on('error', reject).on('response', async (response) => {
      resolve(`${response.statusCode} ${await text(response)}`)
      sending.destroy()
    })
    more()
  })
}

async function callerAccess() {
  const { urls, callers } = await engine.api.a2a()
  return { url: urls[0], token: readFileSync(callers[0].tokenFile, 'utf8').trim() }
}

describe('a request with no end', () => {
  test('to the console', async () => {
    const url = new URL('/rpc/send', engine.address)
    expect(await postWithoutEnd(url, credentials(engine.address))).toMatch(/^413 .*limit of 4 MB/)
  })

  test('to the view-only address', async () => {
    const [address] = await engine.api.viewOnly.open({ host: '127.0.0.1' })
    const url = new URL('/rpc/mentions', address)
    expect(await postWithoutEnd(url, credentials(address))).toMatch(/^413 .*limit of 4 MB/)
  })

  test.each([
    ['MCP', () => engine.api.mcp(), /^413 .*4194304/],
    ['A2A', callerAccess, /^413 .*limit of 32 MB/],
  ])('over %s', async (_, access, refusal) => {
    const { url, token } = await access()
    expect(await postWithoutEnd(url, { authorization: `Bearer ${token}` })).toMatch(refusal)
  })
})

describe('an image', () => {
  test.each(IMAGES)('%s', async (_, make, refusal) => {
    const upload = { method: 'POST', headers: credentials(engine.address), body: await make() }
    const response = await fetch(new URL('/frames', engine.address), upload)

    expect([response.status, await response.text()]).toEqual([
      400,
      expect.stringContaining(refusal),
    ])
  })

  test('in a file of 3 GiB', async () => {
    expect(await call('image.inspect', { image: engine.huge('huge.tif') })).toContain('of 1 GiB')
  })
})

describe("a remote caller's message", () => {
  const image = (bytes) => ({ raw: bytes.toString('base64'), mediaType: 'image/png' })

  test.each([
    ['of 200,001 characters', () => saying('a'.repeat(200_001)), 'limit of 200000 characters'],
    [
      'with 9 images',
      () => saying('', { files: Array(9).fill(image(Buffer.alloc(1))) }),
      '8 images',
    ],
    [
      'with an image of 9 MB',
      () => saying('', { files: [image(Buffer.alloc(9 * MB))] }),
      'of 8 MB',
    ],
    [
      'with an image of 121 megapixels',
      async () => saying('', { files: [image(await pngClaiming(11_000))] }),
      'limit of 25 megapixels',
    ],
  ])('%s', async (_, message, refusal) => {
    const { url, token } = await callerAccess()
    await expect((await clientOf(url, token)).sendMessage(await message())).rejects.toThrow(refusal)
  })
})

describe('a reply with no end', () => {
  test.each([
    ['pump.text', {}, 'limit of 1 MB'],
    ['pump.image', {}, 'limit of 256 MB'],
    ['near.flood', {}, 'more than 10 MiB'],
    ['far.json', {}, 'limit of 256 MB'],
    ['farther.stream', {}, 'limit of 256 MB'],
    ['agent.ask', { message: 'Hello' }, 'limit of 100 MB'],
    ['web.search', { query: 'undulator' }, 'limit of 10 MB'],
    ['documents.search', { query: 'undulator' }, 'limit of 32 MB'],
  ])('to %s', async (tool, input, refusal) => {
    expect(await call(tool, input)).toContain(refusal)
  })

  test.each([
    ['talk', 'limit of 64 MB'],
    ['one line', 'limit of 4 MB'],
  ])('from a model, as %s', async (message, refusal) => {
    expect(await start('chat', { message })).toContain(refusal)
  })

  test.each([
    ['/page', 'limit of 10 MB'],
    ['/manual.pdf', 'limit of 512 MB'],
  ])('from the web, at %s', async (path, refusal) => {
    expect(await call('web.read', { url: server.url + path })).toContain(refusal)
  })

  test("as one line of an MCP server's standard error, which is only cut short", async () => {
    const isOnline = async () => !(await engine.api.lab()).instruments[2].offline
    await expect.poll(isOnline, { interval: 100 }).toBe(true)

    expect(await call('near.mutter')).toContain('"status":"succeeded"')
  })
})

describe('JSON that is 3,000 levels deep', () => {
  const refusal = 'limit of 100 levels'

  test('from an instrument', async () => {
    expect(await call('pump.nested')).toContain(refusal)
  })

  test('from a model', async () => {
    expect(await start('chat', { message: 'nested' })).toContain(refusal)
  })

  test('from an MCP client', async () => {
    const agent = await connect(overHttp(await engine.api.mcp()))
    const asking = agent.call('scope_read', { parameters: JSON.parse(NESTED) })

    expect(JSON.stringify(await asking.catch((error) => error.message))).toContain(refusal)
  })

  test('from the operator', async () => {
    const response = await fetch(new URL('/rpc/call', engine.address), {
      method: 'POST',
      headers: { ...credentials(engine.address), 'content-type': 'application/json' },
      body: `{"json":{"tool":"scope.read","input":${NESTED}}}`,
    })

    expect(await response.text()).toContain(refusal)
  })
})

describe('a file', () => {
  /** The refusal of a lab file, after which the first is put back. */
  function reload() {
    onTestFinished(() => engine.write('lab.yaml', labText))
    return engine.api.setup.reload().catch((error) => error.message)
  }

  /** Why one more instrument is out of use. The lab is then as it was. */
  async function reloadWith(other) {
    const lab = JSON.parse(labText)
    engine.write('lab.yaml', JSON.stringify({ ...lab, instruments: { ...lab.instruments, other } }))
    await engine.api.setup.reload()
    const { faults } = await engine.api.lab()

    engine.write('lab.yaml', labText)
    await engine.api.setup.reload()
    return faults.map(({ message }) => message).join()
  }

  test.each(YAML)('of YAML with %s', async (_, yaml, refusal) => {
    expect(await start('flow', { file: engine.write('flow.yaml', yaml) })).toMatch(refusal)
  })

  test('of 3 GiB, as the lab', async () => {
    engine.huge('lab.yaml')
    expect(await reload()).toContain('limit of 1 MB')
  })

  test('of 3 GiB, as a flow', async () => {
    expect(await start('flow', { file: engine.huge('flow.yaml') })).toContain('limit of 256 kB')
  })

  test('of 3 GiB, as a skill', async () => {
    engine.huge('skills/huge/SKILL.md')
    expect(JSON.stringify(await engine.api.skills.list())).toContain('limit of 256 kB')
  })

  test('of 3 GiB, in the workspace', async () => {
    const [{ result }] = JSON.parse(await call('workspace.list_files')).calls
    engine.huge(join(result.workspace.slice(engine.folder.length), 'huge.txt'))

    expect(await call('workspace.read_file', { path: 'huge.txt' })).toContain('8 MiB')
  })

  test('of 3 GiB, or one that unpacks to more, among the documents', async () => {
    engine.huge('manuals/huge.pdf')
    engine.huge('manuals/huge.txt')
    writeFileSync(join(engine.folder, 'manuals/packed.pdf'), pdfBomb())
    onTestFinished(() => rmSync(join(engine.folder, 'manuals'), { recursive: true }))

    const problems = async () => {
      const { files } = await engine.api.memory.documents()
      return files.flatMap(({ problem }) => problem?.match(/limit of \d+ MB/) ?? problem ?? [])
    }
    await expect.poll(problems, { interval: 200 }).toHaveLength(3)
    expect(await problems()).toEqual([100, 10, 512].map((size) => `limit of ${size} MB`))
  })

  test.each([
    ['of 3 GiB', () => engine.huge('input.yaml'), 'limit of 4 MB'],
    ['of two million items', () => engine.write('input.yaml', `a: [${'1,'.repeat(2e6)}]`), 'limit'],
  ])('%s, as --input', async (_, make, refusal) => {
    expect(await engine.command('call', 'scope.read', '--input', `@${make()}`)).toContain(refusal)
  })

  test.each([
    ['a profile', (profile) => ({ driver: 'serial', path: 'none', profile }), 'limit of 1 MB'],
    ['a spectrum', (sample) => ({ driver: 'simulated-spectrometer', sample }), 'limit of 4 MB'],
  ])('of 3 GiB, as %s', async (_, instrumentWith, refusal) => {
    expect(await reloadWith(instrumentWith(engine.huge('part.yaml')))).toContain(refusal)
  })
})

describe('an input', () => {
  const long = (length) => 'a'.repeat(length + 1)
  const axis = (parameter) => ({ parameter, from: 0, to: 1, points: 1e5 })
  const area = { x: [-90, 90], y: [-90, 90] }
  const speck = { width: 0.001, height: 0.001, step: 0.0001 }
  const imager = 'scope'

  test.each([
    ['calculate', { expression: long(1000) }, '1000 characters'],
    ['calculate', { expression: 'sum(1:1e12)' }, 'without variables, ranges or text'],
    ['calculate', { expression: 'factorial(1e12)' }, 'not a finite number'],
    ['memory.save', { text: long(4000) }, /4,?000/],
    ['web.search', { query: long(400) }, '400 characters'],
    ['workspace.write_file', { path: 'a', text: long(500_000) }, '500000 characters'],
    ['run_python', { code: long(30_000) }, /30,?000/],
    ['profile.fit', { positions: Array(65_537).fill(0), values: [0] }, '65536'],
    ['scope.acquire_image', { width: 100, height: 100, step: 1e-4 }, 'pixels'],
    ['scope.line_scan', { length: 100, step: 1e-8 }, /pixels|points/],
  ])('to %s (%#)', async (tool, input, refusal) => {
    // The schema refuses some at once, and the tool's own check the rest.
    const outcome = JSON.parse(await call(tool, input))
    expect(outcome.calls?.[0].reason ?? outcome).toMatch(refusal)
  })

  test.each([
    ['chat', { message: long(200_000) }, /200,?000/],
    ['scan', { axes: [axis('scope.x'), axis('scope.y')], imager }, 'limit is 10000000 points'],
    ['survey', { imager, area, field: speck }, /100,?000/],
    ['track', { imager, field: speck, reference: 'example:cross-in-ring', radius: 90 }, /2,?500/],
    ['roi-search', { imager, area, field: speck, target: { description: 'A star' } }, /10,?000/],
    [
      'optimize',
      { parameters: { 'scope.z': [0, 1] }, measure: 'scope.x', goal: 'max', budget: 1e9 },
      '<=1000',
    ],
  ])('to %s', async (workflow, input, refusal) => {
    await expect(engine.api.start({ workflow, input })).rejects.toThrow(refusal)
  })
})
