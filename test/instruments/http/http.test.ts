import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import * as fc from 'fast-check'
import sharp from 'sharp'
import { expect, onTestFinished, test, vi } from 'vitest'
import { inputOf, requestOf } from '../../../instruments/http/arguments.ts'
import { http } from '../../../instruments/http/http.ts'
import { openLab } from '../../support/open-lab.ts'

const SECRET = 'sk-0123456789'

const TOOLS = {
  dispense: {
    description: 'Dispenses',
    method: 'post',
    path: '/pumps/{pump}/dispense?unit=ul',
    arguments: {
      pump: { type: 'string' },
      volume: { type: 'number' },
      note: { type: 'string', in: 'query', optional: true },
    },
  },
  status: { description: 'Reads', method: 'GET', path: '/status', effect: 'read' },
  abort: { description: 'Aborts', method: 'POST', path: '/abort' },
}

const DOSE = { pump: 'a', volume: 2 }

async function serve(answer) {
  const requests = []
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request
    requests.push({ method, url, headers, body: await text(request) })
    answer(response, request)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  const close = () => server.close().closeAllConnections()
  onTestFinished(close)
  return { requests, close, origin: `http://127.0.0.1:${server.address().port}` }
}

async function pumpLab(
  answer = (response) => response.end('{"ok":true}'),
  options = {},
  keys = {},
) {
  vi.stubEnv('PUMP_KEY', SECRET)
  const server = await serve(answer)
  const pump = {
    driver: 'http',
    baseUrl: `${server.origin}/api/`,
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a lab file's variable
    headers: { Authorization: 'Bearer ${PUMP_KEY}' },
    tools: TOOLS,
    ...options,
  }
  const drivers = { http: async () => http }
  const lab = await openLab({ drivers, keys: { instruments: { pump }, ...keys } })
  const call = async (tool, input) => lab.calls(await lab.call(`pump.${tool}`, input))[0]
  return { ...lab, ...server, call }
}

const redirect = (status, location) => (response, request) => {
  if (request.url === '/result') response.end('7')
  else response.writeHead(status, { location }).end()
}

test('sends nothing on connecting, then puts each argument in its place, as data', async () => {
  const { call, requests } = await pumpLab()
  expect(requests).toEqual([])

  const { status, result } = await call('dispense', { pump: 'a b?#', volume: 2, note: 'x&y=1' })

  expect([status, result]).toEqual(['succeeded', { status: 200, body: { ok: true } }])
  expect(requests).toMatchObject([
    {
      method: 'POST',
      url: '/api/pumps/a%20b%3F%23/dispense?unit=ul&note=x%26y%3D1',
      headers: { authorization: `Bearer ${SECRET}`, 'content-type': 'application/json' },
      body: '{"volume":2}',
    },
  ])
})

test('no accepted argument changes the host or leaves its segment of the path', () => {
  const options = http.options.parse({ baseUrl: 'http://127.0.0.1:9/api', tools: TOOLS })
  const endpoint = options.tools.dispense
  const pieces = fc.constantFrom(
    '.',
    '..',
    '/',
    '\\',
    '%2e',
    '%2f',
    '@',
    '?',
    '#',
    '\t',
    'é',
    '{x}',
  )

  const property = fc.property(fc.string({ unit: pieces, maxLength: 4 }), (pump) => {
    fc.pre(inputOf(endpoint).safeParse({ pump, volume: 1 }).success)
    const { url } = requestOf(options, endpoint, { pump, volume: 1 })

    expect(url.origin + url.search).toBe('http://127.0.0.1:9?unit=ul')
    expect(decodeURIComponent(url.pathname).split('/')).toEqual([
      '',
      'api',
      'pumps',
      pump,
      'dispense',
    ])
  })
  fc.assert(property, { seed: 4, numRuns: 500 })
})

test('refuses an argument outside its limits, of the wrong type or climbing the path', async () => {
  const limits = { 'pump.dispense.volume': [0, 5] }
  const { call, requests } = await pumpLab(undefined, {}, { limits })

  expect((await call('dispense', { ...DOSE, volume: 6 })).reason).toMatch(
    /outside the limits 0 to 5/,
  )
  await expect(call('dispense', { ...DOSE, volume: '2' })).rejects.toThrow(/expected number/)
  await expect(call('dispense', { ...DOSE, pump: '..' })).rejects.toThrow(/part of the path/)
  expect(requests).toEqual([])
})

test('a refused connection is a plain failure', async () => {
  const { call, close } = await pumpLab()
  close()

  const { status, reason } = await call('dispense', DOSE)
  expect([status, reason]).toEqual([
    'failed',
    expect.stringMatching(/ECONNREFUSED.*Nothing was sent/),
  ])
})

test.for([
  ['an error', 'failed', (response) => response.writeHead(500).end('Jammed')],
  ['a dropped connection', 'in-doubt', (response) => response.destroy()],
  ['half a reply', 'in-doubt', (response) => response.write('{', () => response.destroy())],
  ["a gateway's timeout", 'in-doubt', (response) => response.writeHead(504).end()],
  ['a reply over the limit', 'in-doubt', (response) => response.end(Buffer.alloc(2 ** 20 + 1))],
  ['a redirect that would post again', 'failed', redirect(307, '/result')],
  ['a redirect that may follow the action', 'in-doubt', redirect(302, '/result')],
])('after %s an action is %s, and was sent once', async ([, outcome, answer]) => {
  const { call, requests } = await pumpLab(answer)

  expect((await call('dispense', DOSE)).status).toBe(outcome)
  expect(requests).toHaveLength(1)
})

test('an action that times out is in doubt', async () => {
  const tools = { abort: { ...TOOLS.abort, timeoutMs: 200 } }
  const { call } = await pumpLab(() => {}, { tools })

  const { status, reason } = await call('abort')
  expect([status, reason]).toEqual(['in-doubt', expect.stringContaining('no answer within 0.2 s')])
})

test('fetches a result from the same origin, and never from another', async () => {
  const here = await pumpLab(redirect(303, '/result'))
  expect((await here.call('dispense', DOSE)).result).toEqual({ status: 200, body: 7 })
  expect(here.requests.map(({ method }) => method)).toEqual(['POST', 'GET'])

  const other = await serve((response) => response.end())
  const away = await pumpLab(redirect(307, `${other.origin}/result`))
  expect((await away.call('status')).reason).toMatch(/isn't followed/)
  expect(other.requests).toEqual([])
})

test('an image becomes a frame', async () => {
  const create = { width: 6, height: 4, channels: 3, background: 'red' }
  const png = await sharp({ create }).png().toBuffer()
  const { call, store } = await pumpLab((response) => {
    response.writeHead(200, { 'content-type': 'image/png' }).end(png)
  })

  const { result, frames } = await call('status')
  expect(frames).toEqual([result.frame])
  expect(store.frames.get(result.frame)).toMatchObject({
    width: 6,
    height: 4,
    source: 'pump.status',
  })
})

test.for([200, 401])('keeps a key that a %i reply says back out of the record', async (status) => {
  const { call } = await pumpLab((response, { headers }) => {
    response.writeHead(status).end(`Got ${headers.authorization}`)
  })

  expect(JSON.stringify(await call('status'))).toContain('Got Bearer [hidden]')
})

test('a secret that a JSON reply has escaped is hidden too', async () => {
  const answer = (response) => response.end(String.raw`{"key":"abc\/def123"}`)
  const lab = await pumpLab(answer, { headers: { 'X-Api-Key': 'abc/def123' } })

  expect((await lab.call('status')).result.body).toEqual({ key: '[hidden]' })
})

test('Stop sends its request while an action is under way', async () => {
  const answer = (response, { url }) => url === '/api/abort' && response.end()
  const lab = await pumpLab(answer, { stop: { tool: 'abort' } })
  const run = await lab.api.call({ tool: 'pump.dispense', input: DOSE })
  await expect.poll(() => lab.requests.length).toBe(1)

  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect(lab.outcomes(run)).toEqual(['stopped'])
  expect(lab.requests.map(({ url }) => url).slice(1)).toEqual(['/api/abort'])
})

test.for([
  [{ tools: { go: { ...TOOLS.abort, path: '/go/{where}' } } }, /Declare "where"/],
  [{ tools: { go: { ...TOOLS.abort, timeout: 5 } } }, /timeoutMs/],
  [{ baseUrl: 'localhost:8080' }, /begins with http/],
  [{ stop: { tool: 'halt' } }, /no tool "halt"/],
  [{ stop: { tool: 'dispense' } }, /volume/],
  [{ headers: { 'X-Key': `${SECRET}\nHost: other` } }, /one line/],
  [{ baseUrl: `http://me:${SECRET}@127.0.0.1` }, /no user or password/],
])('names what is wrong with %j', async ([options, message]) => {
  const error = await pumpLab(undefined, options).catch((error) => error)

  expect(error.message).toMatch(message)
  expect(error.message).not.toContain(SECRET)
})
