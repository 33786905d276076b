import { implement } from '@orpc/server'
import { RPCHandler } from '@orpc/server/fetch'
import { Hono } from 'hono'
import type { Engine } from '../../lab/engine.ts'
import { CONSOLE_FOLDER, consoleFiles } from '../console-files.ts'
import { contract } from '../contract.ts'
import { frameRoutes } from '../frame-routes.ts'
import { MAX_REQUEST_BYTES } from '../limits.ts'
import { liveFrames } from '../live-frames.ts'
import { refuse, refuseForError, sizeLimit } from '../refusal.ts'
import { createRouter } from '../router.ts'
import { contentPolicy, neverCached, type Site, sameSiteOnly, tokenOnly } from '../trust.ts'

const VIEW_ONLY = 'This address is view-only. Ask the operator.'
const ENDED = 'This experiment is no longer shared. Ask the operator for a new address.'

/** The console's page, its frames and its watchable routes, and nothing else. */
export function createViewOnlyApp(engine: Engine, { host, port, token }: Site): Hono {
  const rpc = watchableRoutes(engine)
  const app = new Hono()

  app.use(contentPolicy, sameSiteOnly(host), tokenOnly(token, port), neverCached)

  app.post('/rpc/*', sizeLimit('This request', MAX_REQUEST_BYTES), async (context) => {
    const { response } = await rpc.handle(context.req.raw, { prefix: '/rpc' })
    return response ?? refuse(context, 403, VIEW_ONLY)
  })

  app.on(['POST', 'PUT', 'PATCH', 'DELETE'], '*', (context) => refuse(context, 403, VIEW_ONLY))

  app.route('/frames', frameRoutes(engine))
  app.get('/live', liveFrames(engine, 'watcher'))
  app.get('*', consoleFiles(CONSOLE_FOLDER))

  app.notFound((context) => refuse(context, 404, 'There is nothing at this address.'))
  app.onError(refuseForError)
  return app
}

/** For the requests that were waiting while another experiment was opened. */
export function createEndedApp(): Hono {
  return new Hono().all('*', (context) => refuse(context, 403, ENDED))
}

function watchableRoutes(engine: Engine) {
  const api = implement(contract)
  const router = {
    ...createRouter(engine),
    canOperate: api.canOperate.handler(() => false),
    events: api.events.handler(({ input, signal }) =>
      engine.events(input.after, 'watcher', signal),
    ),
  }

  return new RPCHandler(router, {
    filter: ({ contract }) => contract['~orpc'].meta.watchable === true,
  })
}
