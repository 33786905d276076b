import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { chatCompletionsProblems } from '../support/model-service/chat-completions-rules.ts'
import { chatCompletionsEvents } from '../support/model-service/streams.ts'

const MOVES = 3

/** Moves z to 1, 2 and 3, a round each. It goes by the history alone, so it can take up any run. */
function replyTo({ messages, tools = [] }) {
  const offers = (name) => tools.some((tool) => tool.function.name === name)
  const made = messages.filter(({ role, content }) => role === 'tool' && /^succeeded/.test(content))

  if (made.length < MOVES && offers('scope_set')) {
    return { calls: [{ name: 'scope_set', arguments: { z: made.length + 1 } }] }
  }
  if (offers('finish')) return { calls: [{ name: 'finish', arguments: { summary: 'Done' } }] }
  return { text: 'Done' }
}

/** The model of a kept lab. It refuses a history that a real service would. */
export async function serveModel() {
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined)
    const problems = body ? chatCompletionsProblems(body) : ['half a request']
    if (problems.length > 0) return response.writeHead(400).end(problems.join('; '))

    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for await (const event of chatCompletionsEvents(replyTo(body), body.messages.length)) {
      response.write(`data: ${JSON.stringify(event)}\n\n`)
    }
    response.end('data: [DONE]\n\n')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  const url = `http://127.0.0.1:${server.address().port}/v1`
  return { url, close: () => void server.close().closeAllConnections() }
}
