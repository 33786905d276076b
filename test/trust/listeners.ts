/** An engine on all of its listeners, and their routes as the product's own apps list them. */
import { traverseContractProcedures } from '@orpc/server'
import { onTestFinished } from 'vitest'
import { createAgentApp } from '../../main/server/a2a/app.ts'
import { createApp } from '../../main/server/app.ts'
import { contract } from '../../main/server/contract.ts'
import { EngineSlot } from '../../main/server/engine-slot.ts'
import { Guests } from '../../main/server/guests.ts'
import { listen } from '../../main/server/listen.ts'
import { createViewOnlyApp } from '../../main/server/view-only/app.ts'
import { servedAgent } from '../main/server/a2a/served-agent.ts'

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']

export function procedures() {
  const found = []
  traverseContractProcedures({ router: contract, path: [] }, ({ contract: route, path }) => {
    found.push({ path, isWatchable: route['~orpc'].meta.watchable === true })
  })
  return found
}

export async function servedEverywhere(options = {}) {
  const lab = await servedAgent({ ...options, a2a: { basePath: '/labs/imaging' } })
  const { engine, config } = lab

  const hostedLab = { slot: new EngineSlot(engine), access: { token: 'for-mcp-clients', port: 0 } }
  const served = await listen(hostedLab, new Guests(), {})
  onTestFinished(served.close)
  const [watching] = await served.viewOnly.open('127.0.0.1', 0)

  const site = { host: '127.0.0.1', port: 0, token: '' }
  const visitors = { guests: new Guests(), agents: () => undefined }
  const listeners = {
    console: listener(served.address, createApp(engine, visitors, site, served)),
    viewOnly: listener(watching, createViewOnlyApp(engine, site)),
    a2a: listener(lab.url, createAgentApp(engine, config.a2a, [])),
  }
  const tokens = {
    operator: new URL(served.address).searchParams.get('token'),
    watcher: new URL(watching).searchParams.get('token'),
    mcp: served.mcp.token,
    caller: lab.tokenOf('east'),
  }

  return { ...lab, listeners, tokens, mcp: served.mcp }
}

function listener(address, app) {
  const { origin, port } = new URL(address)
  const routes = new Set(app.routes.flatMap(examplesOf))

  /** The status of a request that carries `token` in every way that one is ever taken. */
  async function statusOf(route, token, body = {}) {
    const [method, path] = route.split(' ')
    const headers = {
      'content-type': 'application/json',
      ...(token && { authorization: `Bearer ${token}`, cookie: `fiducial-${port}=${token}` }),
    }
    const response = await fetch(`${origin}${path}${token ? `?token=${token}` : ''}`, {
      method,
      headers,
      body: method === 'POST' ? JSON.stringify(body) : undefined,
      redirect: 'manual',
    })

    await response.body?.cancel()
    return response.status
  }

  return { routes: [...routes], statusOf }
}

/** Requests that a route's pattern matches, such as `GET /frames/1/pixels`. */
function examplesOf({ method, path: pattern }) {
  const path = pattern.replace(/:\w+(\{.*?\})?/g, '1')
  const paths =
    path === '/rpc/*'
      ? procedures().map((procedure) => `/rpc/${procedure.path.join('/')}`)
      : [path.replace('*', ''), path.replace('*', 'index.html')]

  return (method === 'ALL' ? METHODS : [method]).flatMap((verb) => {
    return paths.map((each) => `${verb} ${each}`)
  })
}
