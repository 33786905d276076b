import { hostname } from 'node:os'
import { Hono } from 'hono'
import { beforeEach, expect, test } from 'vitest'
import { sameSiteOnly } from '../../../main/server/trust.ts'
import { hosted, useScratchHome } from './hosted.ts'

beforeEach(() => void useScratchHome())

test('the token counts in an address only at the front page, which says where to get it', async () => {
  const { ask, token } = await hosted()

  expect((await ask(`/rpc/lab?token=${token}`, { method: 'POST', headers: {} })).status).toBe(401)
  expect((await ask('/', { headers: {} })).text).toContain('fiducial serve')
})

test('the token becomes a cookie that scripts cannot read, and leaves the address', async () => {
  const { ask, token, url } = await hosted()
  const { status, headers } = await ask(`/?token=${token}`, { headers: {} })
  const [cookie, ...attributes] = headers['set-cookie'][0].split('; ')

  expect([status, headers.location]).toEqual([302, '/'])
  expect(cookie).toBe(`fiducial-${url.port}=${token}`)
  expect(attributes).toEqual(expect.arrayContaining(['HttpOnly', 'SameSite=Strict']))
  expect((await ask('/rpc/lab', { method: 'POST', headers: { cookie } })).status).toBe(200)
})

test('refuses another Host or Origin, even with the token', async () => {
  const { ask, bearer, url } = await hosted()
  const statusWith = async (headers) =>
    (await ask('/rpc/lab', { method: 'POST', headers: { ...bearer, ...headers } })).status

  expect(await statusWith({ host: `other.example:${url.port}` })).toBe(403)
  expect(await statusWith({ origin: 'http://other.example' })).toBe(403)
  expect(await statusWith({ origin: 'http://127.0.0.1:1' })).toBe(403)
  expect(await statusWith({ origin: 'null' })).toBe(403)
  expect(await statusWith({ origin: url.origin })).toBe(200)
  expect(await statusWith({ host: 'localhost:9000', origin: 'http://localhost:9000' })).toBe(200)
})

test.each([
  ['127.0.0.1', '192.0.2.7:80', 403],
  ['127.0.0.1', '127.other.example', 403],
  ['127.0.0.1', '[::1]:80', 200],
  ['0.0.0.0', '192.0.2.7:8000', 200],
  ['0.0.0.0', `${hostname()}:8000`, 200],
  ['0.0.0.0', 'other.example:8000', 403],
  ['Hutch.example', 'hutch.example:8000', 200],
])('listening on %s, a request for %s gets %i', async (listeningOn, host, status) => {
  const app = new Hono().use(sameSiteOnly(listeningOn)).get('/', (context) => context.text(''))
  expect((await app.request('/', { headers: { host } })).status).toBe(status)
})

test('pages may run only their own scripts, load no outside image, and not be framed', async () => {
  const { ask } = await hosted()
  const policy = (await ask('/')).headers['content-security-policy'].split('; ')

  expect(policy).toEqual(
    expect.arrayContaining([
      "default-src 'self'",
      "script-src 'self'",
      "img-src 'self' blob: data:",
      "frame-ancestors 'none'",
    ]),
  )
})
