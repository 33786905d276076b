import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

/** A server on loopback. `answer(body)` gives the JSON of a reply, with a `status` if it fails. */
export async function jsonService(answer) {
  const requests = []
  const server = createServer(async (request, response) => {
    const body = await json(request)
    requests.push({ url: request.url, key: request.headers.authorization, body })

    const reply = await answer(body)
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json' })
    response.end(JSON.stringify(reply))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  function close() {
    server.closeAllConnections()
    server.close()
  }
  onTestFinished(close)
  return { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, requests, close }
}

/** Vectors with an axis for each topic, listed backwards as a server is free to do. */
export function embeddingsBy(topics, { input }) {
  const data = input.map((text, index) => {
    return { index, embedding: topics.map((topic) => (topic.test(text) ? 3 : 0)) }
  })
  return { data: data.toReversed() }
}
