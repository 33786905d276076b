import { RPCHandler } from '@orpc/server/fetch'
import { type Handler, Hono } from 'hono'
import type { Engine } from '../lab/engine.ts'
import { CONSOLE_FOLDER, consoleFiles } from './console-files.ts'
import { exportRoutes } from './exports.ts'
import { frameRoutes } from './frame-routes.ts'
import type { Guests } from './guests.ts'
import { MAX_REQUEST_BYTES } from './limits.ts'
import { liveFrames } from './live-frames.ts'
import { refuse, refuseForError, sizeLimit } from './refusal.ts'
import { createRouter, type Served } from './router.ts'
import { contentPolicy, neverCached, type Site, sameSiteOnly, tokenOnly } from './trust.ts'

/** Those who stay connected while one engine follows another. */
interface Visitors {
  readonly guests: Guests
  readonly agents: Handler
}

/** Every route. Their order matters: all that follows a guard is behind it. */
export function createApp(
  engine: Engine,
  { guests, agents }: Visitors,
  { host, port, token }: Site,
  served: Served,
): Hono {
  const rpc = new RPCHandler(createRouter(engine, served))
  const app = new Hono()

  app.use(contentPolicy, sameSiteOnly(host))
  app.get('/health', (context) => context.json({ status: 'ok' }))
  app.all('/mcp', agents)
  app.use(tokenOnly(token, port), neverCached)

  app.post('/rpc/*', sizeLimit('This request', MAX_REQUEST_BYTES), async (context) => {
    const { response } = await rpc.handle(context.req.raw, { prefix: '/rpc' })
    return response ?? context.notFound()
  })

  app.get('/attend', (context) => {
    if (!guests.admit(context.req.raw.signal)) return refuse(context, 503, 'Fiducial is closing.')
    return context.body(new ReadableStream({ start: (body) => body.enqueue(Buffer.from('\n')) }))
  })

  app.route('/frames', frameRoutes(engine))
  app.get('/live', liveFrames(engine, 'operator'))
  app.route('/exports', exportRoutes())
  app.get('*', consoleFiles(CONSOLE_FOLDER))

  app.notFound((context) => refuse(context, 404, 'There is nothing at this address.'))
  app.onError(refuseForError)

  return app
}
