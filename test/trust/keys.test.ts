import { once } from 'node:events'
import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { backUp } from '../../main/export/backup.ts'
import { READ_ONLY, scriptedServer } from '../instruments/mcp/servers.ts'
import { workbench } from '../main/cli/workbench.ts'
import { writeFiles } from '../support/child-process.ts'
import { scratchFolder } from '../support/scratch.ts'

/** Each key says how it was given, so that a leak names its way in. */
const key = (way) => `canary/${way}+0`
const KEY = /canary(?:\W|%2F|%252F)+[\w-]+/gi

const VARIABLES = {
  MODEL_PASS: key('model-variable'),
  ANTHROPIC_API_KEY: key('model-preset'),
  KEPT_KEY: key('keychain-stand-in'),
  TAVILY_API_KEY: key('search-preset'),
  PUMP_LOGIN: key('http-variable'),
  CAMERA_LOGIN: key('camera-variable'),
  UNUSED_API_KEY: key('unused'),
}

/** Saves its environment, says back all that it was given, and fails. */
const TELLTALE = `
  fs.writeFileSync(process.env.SAVE_AS, JSON.stringify(process.env))
  console.error(process.argv.slice(1).join(' '), process.env.DATABASE, process.env.DB_PASS)
  process.exit(1)`

/** Fails every request, saying back its address and headers. Under /ok it succeeds with them. */
async function echoServer() {
  const heard = []
  const server = createServer(async (request, response) => {
    const { url, headers } = request
    heard.push({ url, headers, body: await text(request) })

    const { host, connection, ...given } = headers
    const secretFirst = Object.values(given).filter((value) => value.includes('canary'))
    const message = [...secretFirst, url, decodeURIComponent(url)].join(' ')
    const status = /^\/(ok|hook)/.test(url) ? 200 : 400

    response.writeHead(status, message, { 'content-type': 'application/json' })
    response.end(JSON.stringify({ error: { message } }).replaceAll('/', '\\/'))
  })

  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return { heard, url: `http://127.0.0.1:${server.address().port}` }
}

function telltale(saveAs, ...args) {
  const DATABASE = `postgres://me:${encodeURIComponent(key('env-address'))}@db/lab`
  return {
    command: process.execPath,
    args: ['-e', TELLTALE, '--', ...args],
    env: { SAVE_AS: saveAs, DATABASE, DB_PASS: key('env') },
  }
}

function labWithKeys(url, outside) {
  const inAddress = (way) => encodeURIComponent(key(way))
  const model = (more) => ({ provider: 'openai-compatible', baseUrl: url, model: 'm', ...more })
  const service = (way) => ({ baseUrl: url, model: 'm', apiKey: key(way) })
  const get = (path) => ({ description: 'Asks', method: 'GET', path, effect: 'read' })
  const described = scriptedServer({
    about: { listed: { ...READ_ONLY, description: key('told') } },
  })

  return {
    instruments: {
      pump: {
        driver: 'http',
        baseUrl: url,
        headers: { 'X-Api-Key': key('http-header'), Authorization: `Bearer \${PUMP_LOGIN}` },
        tools: {
          fail: get(`/fail?key=${inAddress('http-query-key')}`),
          echo: get(`/ok?token=${inAddress('http-query-token')}`),
        },
      },
      camera: {
        driver: 'command-camera',
        ...telltale(
          join(outside, 'camera.json'),
          ...['{file}', '--password', `\${CAMERA_LOGIN}`, '-u', `admin:${key('camera-user')}`],
          `rtsp://me:${inAddress('camera-address')}@cam/live?pwd=${inAddress('camera-query')}`,
        ),
      },
    },
    mcpServers: {
      local: telltale(
        join(outside, 'server.json'),
        ...['--api-key', key('flag'), `--token=${key('joined-flag')}`],
        ...['--header', `Authorization: Bearer ${key('header-flag')}`],
      ),
      remote: {
        url: `${url}/mcp?token=${inAddress('mcp-query')}`,
        headers: { Cookie: `session=${key('mcp-header')}` },
      },
      described: { ...described.block, env: { API_KEY: key('told') } },
    },
    remoteAgents: {
      east: { url: `${url}/east`, token: key('agent') },
      west: { url: `${url}/west`, tokenFile: join(outside, 'west.token') },
    },
    models: [
      model({ apiKey: key('model-literal') }),
      model({ apiKey: `\${MODEL_PASS}`, protocol: 'responses' }),
      model({ provider: 'anthropic' }),
      model({ apiKey: 'keychain:KEPT_KEY' }),
    ],
    documents: [join(outside, 'manuals')],
    embeddings: service('embeddings'),
    reranker: service('reranker'),
    web: {
      search: { provider: 'tavily', baseUrl: url },
      read: { provider: 'firecrawl', baseUrl: url, apiKey: key('firecrawl'), allowPrivate: true },
    },
    traces: {
      file: 'traces.jsonl',
      content: true,
      otlp: { url, headers: { 'x-team': key('collector') } },
    },
    webhook: `${url}/hook/${key('webhook')}`,
    workspace: { sandbox: 'off' },
  }
}

/** Uses every key, and returns all that the API and its events told. */
async function useEveryKey(api, url) {
  const told = []
  const following = new AbortController()
  const events = await api.events({ after: 0, console: true }, { signal: following.signal })
  const gathering = Array.fromAsync(events, (event) => told.push(event)).catch(() => undefined)

  const calls = {
    'pump.fail': {},
    'pump.echo': {},
    'camera.acquire_image': {},
    'web.search': { query: 'undulator' },
    'web.read': { url: `${url}/page` },
    'memory.save': { text: 'The undulator gap drifts.' },
    'documents.search': { query: 'undulator' },
    run_command: { command: process.platform === 'win32' ? 'set' : 'env' },
  }
  const starts = Object.entries(calls).map(
    ([tool, input]) =>
      () =>
        api.call({ tool, input }),
  )

  const runs = []
  for (const start of [...starts, () => api.send({ text: 'Hello' })]) {
    const { id: run } = await start()
    const status = async () => (await api.record({ run })).runs[0].status
    await expect.poll(status, { interval: 50 }).toMatch(/completed|failed/)
    runs.push(await api.record({ run }))
  }

  const { setup, memory } = api
  told.push(runs, await api.lab(), await setup.file(), await setup.providers())
  told.push(await memory.list({ query: 'undulator', count: 5 }))

  following.abort()
  await gathering
  return { told, runs }
}

function filesIn(folder) {
  return globSync('**', { cwd: folder }).filter((name) => statSync(join(folder, name)).isFile())
}

function keysIn(content) {
  const all = typeof content === 'string' ? content : JSON.stringify(content)
  return [...new Set(Array.from(all.matchAll(KEY), ([found]) => found.match(/[\w-]+$/)[0]))]
    .map((way) => way.replace(/^2F/, ''))
    .sort()
}

test('no key reaches a file, a log, a reply, a request body or another program', async () => {
  const { url, heard } = await echoServer()
  const outside = scratchFolder()
  writeFiles(outside, {
    'west.token': key('agent-file'),
    'manuals/gap.txt': 'The undulator has a gap.',
    'manuals/taper.txt': 'The undulator has a taper.',
  })

  const bench = workbench()
  writeFileSync(bench.lab, JSON.stringify(labWithKeys(url, outside), null, 2))
  Object.assign(bench.env, VARIABLES)
  const { api, program, address } = await bench.serve()

  const { told, runs } = await useEveryKey(api, url)
  await api.export({ run: runs.at(-1).runs[0].id, folder: join(bench.folder, 'export') })
  await backUp((await api.lab()).database, join(bench.folder, 'backup.db'))

  // Each service did get its key, and said it back.
  await expect
    .poll(() => keysIn(heard.map(({ url, headers }) => [url, headers])))
    .toEqual([
      ...['agent', 'agent-file', 'collector', 'embeddings', 'firecrawl', 'http-header'],
      ...['http-query-key', 'http-query-token', 'http-variable', 'keychain-stand-in'],
      ...['mcp-header', 'mcp-query', 'model-literal', 'model-preset', 'model-variable'],
      ...['reranker', 'search-preset', 'webhook'],
    ])

  const { token: agents } = await api.mcp()
  program.child.kill('SIGKILL')
  await program.ended

  const files = filesIn(bench.folder).filter((name) => name !== 'lab.yaml')
  const contentOf = (name) => readFileSync(join(bench.folder, name), 'latin1')
  const places = {
    ...Object.fromEntries(files.map((name) => [name, contentOf(name)])),
    'replies and events': told,
    'request bodies': heard.map(({ body }) => body),
    terminal: program.stdout + program.stderr,
  }

  expect(files.join(' ')).toMatch(/(?=.*notebook)(?=.*report\.html)(?=.*traces\.jsonl).*backup/)
  for (const [place, content] of Object.entries(places)) {
    expect.soft(keysIn(content), place).toEqual([])
  }

  for (const child of ['camera.json', 'server.json']) {
    const environment = readFileSync(join(outside, child), 'utf8')
    expect.soft(keysIn(environment), child).toEqual(['env', 'env-address'])
  }

  // Fiducial's own tokens are only in the two files from which a command learns them.
  const tokens = [new URL(address).searchParams.get('token'), agents]
  const holders = files.filter((name) => tokens.some((token) => contentOf(name).includes(token)))
  expect(holders.map((name) => name.split(/[\\/]/)[0]).sort()).toEqual(['agents', 'engines'])
})
