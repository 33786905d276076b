import { createServer } from 'node:http'
import type { Handler } from 'hono'
import { createApp } from './app.ts'
import { bind, originOf, unbind } from './bind.ts'
import type { EngineSlot } from './engine-slot.ts'
import type { Guests } from './guests.ts'
import type { HostedLab } from './hosted-lab.ts'
import type { Endpoint } from './mcp/endpoint.ts'
import { refuse } from './refusal.ts'
import type { Served } from './router.ts'
import type { Setup } from './setup/setup.ts'
import { bearerOf, isSameToken, newToken } from './trust.ts'
import { ViewOnly } from './view-only/view-only.ts'

export interface Listener extends Served {
  /** With the token. */
  readonly address: string
  readonly port: number
  close(): Promise<void>
}

export async function listen(
  hostedLab: Pick<HostedLab, 'slot' | 'access'>,
  guests: Guests,
  { host = '127.0.0.1', port: wanted }: { host?: string; port?: number },
  setup?: Setup,
): Promise<Listener> {
  const { slot } = hostedLab
  const server = createServer()
  const port = await (wanted === undefined
    ? bind(server, host, hostedLab.access.port).catch(() => bind(server, host, 0))
    : bind(server, host, wanted))

  const origin = originOf(host, port)
  const site = { host, port, token: newToken() }
  const viewOnly = new ViewOnly(slot)

  const listener: Listener = {
    slot,
    setup,
    viewOnly,
    address: `${origin}/?token=${site.token}`,
    port,
    get mcp() {
      return { url: `${origin}/mcp`, token: hostedLab.access.token }
    },
    async close() {
      await Promise.all([unbind(server), viewOnly.close()])
    },
  }

  const agents = mcpRoute(slot, () => listener.mcp.token)
  server.on(
    'request',
    slot.serve((engine) => createApp(engine, { guests, agents }, site, listener)),
  )
  return listener
}

/** /mcp takes the agents' token alone. The protocol's library is loaded when an agent first calls. */
function mcpRoute(slot: EngineSlot, token: () => string): Handler {
  let loading: Promise<Endpoint> | undefined

  return async (context) => {
    if (!isSameToken(bearerOf(context) ?? context.req.query('token'), token())) {
      context.header('WWW-Authenticate', 'Bearer')
      const where = "`fiducial serve` and the console's /help show it."
      return refuse(context, 401, `This needs the token for MCP clients. ${where}`)
    }

    loading ??= import('./mcp/endpoint.ts').then(({ Endpoint }) => new Endpoint(slot))
    return (await loading).handle(context.req.raw)
  }
}
