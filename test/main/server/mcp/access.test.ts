import { expect, test } from 'vitest'
import { hosted, useScratchHome } from '../hosted.ts'
import { connect, overHttp } from './agent-lab.ts'

const bearer = (token) => ({ authorization: `Bearer ${token}` })

test("the agents' token opens /mcp, but not for another site's page", async () => {
  useScratchHome()
  const { api, ask } = await hosted()
  const access = await api.mcp()

  const fromAPage = { ...bearer(access.token), origin: 'http://127.0.0.1:1' }
  expect((await ask('/mcp', { method: 'POST', headers: fromAPage })).status).toBe(403)
  expect((await (await connect(overHttp(access))).call('scope_read')).outcome).toBe('succeeded')
})

test("a client's address and token outlast a restart, and its old session is told to reconnect", async () => {
  useScratchHome()
  const first = await hosted()
  const access = await first.api.mcp()
  const { transport } = await connect(overHttp(access))
  await first.close()

  const second = await hosted()
  const headers = { ...bearer(access.token), 'mcp-session-id': transport.sessionId }

  expect(second.token).not.toBe(first.token)
  expect((await second.ask('/mcp', { method: 'POST', headers })).status).toBe(404)
  expect((await (await connect(overHttp(access))).call('scope_read')).outcome).toBe('succeeded')
})

test('takes another port when its last one is in use', async () => {
  useScratchHome()
  const first = await hosted()
  await first.close()

  const db = `${process.env.FIDUCIAL_HOME}/other.db`
  await hosted({ db, port: Number(first.url.port) })
  expect((await hosted()).url.port).not.toBe(first.url.port)
})
