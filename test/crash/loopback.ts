import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'

/** A server whose clients get killed. `handle` is given only the requests that arrived whole. */
export async function serveOnLoopback(handle) {
  const handling = new Set()

  const server = createServer(async (request, response) => {
    const work = buffer(request).then(
      (body) => handle(body, response),
      () => response.destroy(),
    )
    handling.add(work)
    await work
    handling.delete(work)
  })

  // Closing an idle connection would race with the next command on it.
  server.keepAliveTimeout = 0
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const countConnections = promisify(server.getConnections.bind(server))

  return {
    url: `http://127.0.0.1:${server.address().port}`,

    /** Resolves when all that a dead client had sent has been dealt with. */
    async drained() {
      do await sleep(2)
      while ((await countConnections()) + handling.size > 0)
    },

    close() {
      server.closeAllConnections()
      server.close()
    },
  }
}
