import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { serveStatic } from '@hono/node-server/serve-static'
import type { MiddlewareHandler } from 'hono'
import { packagePath } from '../../common/own-package.ts'
import { UNBUILT_PAGE } from './pages.ts'

export const CONSOLE_FOLDER = packagePath('out', 'renderer')

/** The built console. It may be built while the engine runs. */
export function consoleFiles(root: string): MiddlewareHandler {
  return async (context, next) => {
    if (existsSync(join(root, 'index.html'))) return serveStatic({ root })(context, next)
    return context.req.path === '/' ? context.html(UNBUILT_PAGE, 503) : next()
  }
}
