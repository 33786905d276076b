import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import { expect, onTestFinished, test, vi } from 'vitest'
import { isPublic, mayConnect } from '../../../main/assistant/web/guard.ts'
import { pageOf, pageOffThread } from '../../../main/assistant/web/page-text.ts'
import { readPage } from '../../../main/assistant/web/read-page.ts'
import { openLab } from '../../support/open-lab.ts'
import { pdfOf } from '../../support/pdf.ts'

const KEY = 'secret-key-123'
const QUERY = 'Fe K&edge #1 µ'
const HIT = { title: 'Iron', url: 'https://example.org/fe', snippet: '7112 eV' }
const LINKED = { title: HIT.title, link: HIT.url, snippet: HIT.snippet }

/** A server on loopback. `answer(path)` gives `{ status, headers, body }`, or nothing to hang. */
async function serve(answer) {
  const requests = []
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, 'http://host')
    const sent = await text(request)
    const input = sent ? JSON.parse(sent) : Object.fromEntries(searchParams)
    requests.push({ method: request.method, path, headers: request.headers, input })

    const reply = answer(path)
    if (reply) response.writeHead(reply.status ?? 200, reply.headers).end(reply.body)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())

  const { port } = server.address()
  return { port, url: `http://127.0.0.1:${port}`, requests }
}

const json = (body, status) => ({ status, body: JSON.stringify(body) })
const typed = (type, body) => ({ headers: { 'content-type': type }, body })
const reading = (read) => openLab({ keys: { web: { read: { provider: 'direct', ...read } } } })

test('an address is public only if the internet routes it', () => {
  const open = ['8.8.8.8', '172.32.0.1', '2606:4700::1', '::ffff:8.8.8.8', '64:ff9b::808:808']
  const closed = `0.0.0.0 127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1
    224.0.0.1 255.255.255.255 198.18.0.1 :: ::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::7f00:1
    ::ffff:127.0.0.1 ::ffff:a00:1 64:ff9b::a00:1 2002:a00:1:: 2001::1`.split(/\s+/)

  expect([...open, ...closed].filter(isPublic)).toEqual(open)
})

test('a private address is allowed by its host, itself or its range', () => {
  const allowed = ['wiki', '10.2.0.0/16', '192.168.0.5', 'fd00::/8']
  const may = (address, host = 'other') => mayConnect(host, address, allowed)

  expect([
    may('10.9.0.1', 'wiki'),
    may('::ffff:10.2.3.4'),
    may('192.168.0.5'),
    may('fd00::2'),
  ]).not.toContain(false)
  expect([
    may('10.3.0.1'),
    may('192.168.0.6'),
    may('::1'),
    may('10.9.0.1', 'a.wiki'),
  ]).not.toContain(true)
})

test.for([
  [undefined, 'awaiting-approval', 0],
  [{ 'web.*': 'allow' }, 'succeeded', 1],
])("with the rules %j, a model's reading of a page is %s", async ([approval, outcome, sent]) => {
  const { url, requests } = await serve(() => typed('text/plain', 'Iron'))
  const web = { read: { provider: 'direct', allowPrivate: ['127.0.0.1'] } }
  const replies = [{ calls: [{ name: 'web_read', arguments: { url } }] }, { text: 'Done' }]
  const lab = await openLab({ keys: { web, approval }, replies })

  expect(lab.outcomes(await lab.settled(await lab.chat()))).toEqual([outcome])
  expect(requests).toHaveLength(sent)
})

test('the tools are off until they are configured', async () => {
  const names = ({ engine }) => engine.description.tools.map(({ name }) => name).join()
  expect(names(await openLab())).not.toContain('web.')
  expect(names(await reading()).match(/web\.\w+/g)).toEqual(['web.read'])
})

test.each([
  {
    search: { provider: 'tavily', apiKey: KEY },
    answer: { results: [{ title: HIT.title, url: HIT.url, content: HIT.snippet, score: 1 }] },
    request: { method: 'POST', path: '/search', input: { query: QUERY, max_results: 1 } },
    headers: { authorization: `Bearer ${KEY}` },
  },
  {
    search: { provider: 'serper' },
    answer: { organic: [LINKED, { link: 'https://example.org/more' }] },
    request: { method: 'POST', path: '/search', input: { q: QUERY, num: 1 } },
    headers: { 'x-api-key': KEY },
  },
  {
    search: { provider: 'duckduckgo' },
    answer: {
      Heading: HIT.title,
      AbstractText: HIT.snippet,
      AbstractURL: HIT.url,
      RelatedTopics: [{ Name: 'Metals', Topics: [{ FirstURL: HIT.url, Text: 'Cobalt' }] }],
    },
    request: { method: 'GET', path: '/', input: { q: QUERY, format: 'json' } },
    headers: {},
  },
])('$search.provider is asked in its own way', async ({ search, answer, request, headers }) => {
  vi.stubEnv('SERPER_API_KEY', KEY)
  onTestFinished(() => vi.unstubAllEnvs())
  const server = await serve(() => json(answer))
  const lab = await openLab({ keys: { web: { search: { ...search, baseUrl: server.url } } } })

  expect((await lab.call('web.search', { query: QUERY, limit: 1 })).result).toEqual({ hits: [HIT] })
  expect(server.requests).toMatchObject([{ ...request, headers }])
})

test("a service's failure is told, and its key is never recorded", async () => {
  const replies = [json({ detail: `Bad key ${KEY}` }, 401), { body: '<h1>Sign in</h1>' }]
  const server = await serve(() => replies.shift())
  const search = { provider: 'tavily', apiKey: KEY, baseUrl: server.url }
  const lab = await openLab({ keys: { web: { search } } })
  const failure = async () => (await lab.call('web.search', { query: 'a' })).error

  expect(await failure()).toMatch(/Tavily: It answered 401.*Bad key \[hidden]/)
  expect(await failure()).toContain("can't be understood")
  expect(JSON.stringify(lab.store.sql('SELECT * FROM labs').all())).not.toContain(KEY)
})

test('a private address is refused in any spelling, and is sent nothing', async () => {
  const server = await serve(() => typed('text/plain', 'Inside'))
  const lab = await reading()
  const config = { provider: 'direct', allowPrivate: false }

  for (const host of ['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]']) {
    const url = `http://${host}:${server.port}/`
    const run = await lab.call('web.read', { url })
    expect([lab.outcomes(run), run.error]).toEqual([['refused'], expect.stringMatching(/private/)])

    // The connection has a guard of its own, since a name may change after the plan.
    await expect(readPage(new URL(url), config, new AbortController().signal)).rejects.toThrow(
      'a private address',
    )
  }
  await expect(lab.call('web.read', { url: 'file:///notes.txt' })).rejects.toThrow('http://')
  expect(server.requests).toEqual([])
})

test('each redirect is checked', async () => {
  const inner = await serve(() => typed('text/plain', 'Inside'))
  const to = (location) => ({ status: 302, headers: { location } })
  const routes = { '/out': to(inner.url), '/on': to('/page'), '/page': typed('text/plain', 'Here') }
  const outer = await serve((path) => routes[path])
  const lab = await reading({ allowPrivate: ['localhost'] })
  const url = `http://localhost:${outer.port}`

  const followed = await lab.call('web.read', { url: `${url}/on` })
  expect(followed.result).toEqual({ url: `${url}/page`, title: '', text: 'Here', next: null })
  expect((await lab.call('web.read', { url: `${url}/out` })).error).toContain('1 is a private')
  expect(inner.requests).toEqual([])
})

test('a long page comes in parts, a huge one is refused, and Stop ends a wait', async () => {
  const routes = {
    '/long': typed('text/plain', `${'a'.repeat(12_000)}rest`),
    '/huge': {
      headers: { 'content-encoding': 'gzip' },
      body: gzipSync(Buffer.alloc(11 * 2 ** 20)),
    },
    '/gone': { status: 404 },
  }
  const server = await serve((path) => routes[path])
  const lab = await reading({ allowPrivate: true })
  const read = (path, offset) => lab.call('web.read', { url: server.url + path, offset })

  const { next } = (await read('/long')).result
  expect((await read('/long', next)).result).toMatchObject({ text: 'rest', next: null })
  expect((await read('/huge')).error).toContain('limit of 10 MB')
  expect((await read('/gone')).error).toContain('answered 404')

  const waiting = read('/hang')
  await expect.poll(() => server.requests.at(-1).path).toBe('/hang')
  await lab.api.stop()
  expect((await waiting).status).toBe('stopped')
})

test('a page is read as its main text, in its own encoding', async () => {
  const url = 'https://example.org/stages/'
  const html = `<meta charset=windows-1252><title>Stage</title><nav><a href=/>Home</a></nav>
    <script>document.write('Script')</script>
    <article><p>Backlash is 3 µm, in 10<sup>6</sup> cycles. See <a href=m.pdf>the manual</a>.
    <table><tr><th>Axis<th>Travel<tr><td>x<td>25 mm</table></article>`

  const page = await pageOf({ url, type: 'text/html', bytes: Buffer.from(html, 'latin1') })
  expect(page.title).toBe('Stage')
  expect(page.text).toContain(`3 µm, in 10^6 cycles. See [the manual](${url}m.pdf)`)
  expect(page.text).toContain('| Axis | Travel |\n| x | 25 mm |')
  expect(page.text).not.toMatch(/Home|Script/)

  const pdf = { url, type: 'application/pdf', bytes: Buffer.from(pdfOf([['One'], ['Two']])) }
  expect((await pageOf(pdf)).text).toContain('## Page 2\n\nTwo')
  await expect(pageOf({ ...pdf, type: 'image/png' })).rejects.toThrow('It is image/png')
})

test('an index keeps its links, and a page of scripts alone says so', async () => {
  const read = (html) => pageOf({ url: HIT.url, type: 'text/html', bytes: Buffer.from(html) })
  const index = '<p>Manuals</p><ul role=navigation><li><a href=stage.pdf>Stage</a></ul>'

  expect((await read(index)).text).toContain('[Stage](stage.pdf)')
  await expect(read('<body><script>start()</script>')).rejects.toThrow('may need JavaScript')
})

test('a page that would take minutes to parse is given up with its thread', async () => {
  const page = { url: HIT.url, type: 'text/html', bytes: Buffer.from('<div>'.repeat(1e6)) }
  await expect(pageOffThread(AbortSignal.timeout(500), page)).rejects.toThrow(/abort/i)
})

test('Firecrawl reads a page, and is not asked for a private one', async () => {
  const metadata = { title: 'Iron', statusCode: 200 }
  const server = await serve(() => json({ success: true, data: { markdown: '# Fe', metadata } }))
  const read = { provider: 'firecrawl', apiKey: KEY, baseUrl: server.url }
  const lab = await reading({ ...read, allowPrivate: ['localhost'] })
  const url = `http://localhost:${server.port}/fe`

  expect((await lab.call('web.read', { url: server.url })).error).toContain('private')
  expect((await lab.call('web.read', { url })).result).toMatchObject({
    title: 'Iron',
    text: '# Fe',
  })
  expect(server.requests).toMatchObject([
    { path: '/v2/scrape', input: { url }, headers: { authorization: `Bearer ${KEY}` } },
  ])

  metadata.statusCode = 404
  expect((await lab.call('web.read', { url })).error).toContain('answered 404')
})
