import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished } from 'vitest'
import { chatCompletionsProblems } from './model-service/chat-completions-rules.ts'
import { messagesProblems } from './model-service/messages-rules.ts'
import { modelProblems } from './model-service/model-rules.ts'
import { responsesProblems } from './model-service/responses-rules.ts'
import { chatCompletionsEvents, messagesEvents, responsesEvents } from './model-service/streams.ts'

const SERVICES = {
  'chat-completions': { problemsOf: chatCompletionsProblems, eventsOf: chatCompletionsEvents },
  responses: { problemsOf: responsesProblems, eventsOf: responsesEvents },
  messages: { problemsOf: messagesProblems, eventsOf: messagesEvents },
}

/**
 * A model's server on loopback, closed when the test ends. A request that the real service would
 * reject gets a 400 and fails the test.
 *
 * `replies` is an array, or a function `(body, index) => reply` that may be async. A reply is
 *
 * - `{ thinking?, text?, calls?: [{ name, arguments, id? }], finish?, usage? }`, streamed as the
 *   service does. `finish` is `stop`, `length`, `content_filter` or `error` in any protocol;
 * - `{ deltas, finish?, usage? }`, streamed as given, for the habits of Chat Completions servers;
 * - `{ status, headers?, error? }`, for a failure.
 *
 * `finish: null` leaves the finish reason out. `ending` is `stall` to keep the stream open after
 * the last chunk, or `reset` to break the connection there. `keepAlive` is `{ text, ms }`, which
 * is written again and again for that long before the first chunk, and after the last if it stalls.
 *
 * `deployed` is the model behind a name that doesn't tell. What that model refuses gets a 400 too,
 * but doesn't fail the test, since no client could have known.
 */
export async function scriptedModel(replies, protocol = 'chat-completions', deployed = undefined) {
  const { problemsOf, eventsOf } = SERVICES[protocol]
  const requests = []
  const headers = []
  const problems = []
  const replyTo = typeof replies === 'function' ? replies : (_body, index) => replies[index]

  const server = createServer(async (request, response) => {
    // A client that is killed mid-request leaves half a body.
    const body = await json(request).catch(() => undefined)
    if (!body) return response.destroy()

    const index = requests.push(body) - 1
    headers.push(request.headers)

    const found = [...problemsOf(body), ...modelProblems(body)]
    problems.push(...found)
    if (found.length > 0) return fail(response, { status: 400, error: found.join('; ') })

    const [refusal] = modelProblems(body, deployed)
    if (refusal) return fail(response, { status: 400, error: refusal })

    const reply = (await replyTo(body, index)) ?? { status: 400, error: `No reply ${index}` }
    return reply.status
      ? fail(response, reply)
      : stream(response, reply, eventsOf(reply, index, body))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  async function close() {
    server.closeAllConnections()
    await new Promise((resolve) => server.close(resolve))
  }

  onTestFinished(async () => {
    await close()
    expect(problems, 'invalid model requests').toEqual([])
  })

  const baseUrl = `http://127.0.0.1:${server.address().port}${protocol === 'messages' ? '' : '/v1'}`
  const config = { provider: 'openai-compatible' as const, protocol, baseUrl, model: 'scripted' }
  return { config, requests, headers, close }
}

function fail(response, { status, headers = {}, error = 'Scripted failure' }) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers })
  response.end(JSON.stringify({ error: typeof error === 'string' ? { message: error } : error }))
}

async function stream(response, { ending, keepAlive }, events) {
  let isTyped = false
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders()

  if (keepAlive) {
    const timer = setInterval(() => response.writableEnded || response.write(keepAlive.text), 20)
    response.on('close', () => clearInterval(timer))
    await Promise.race([sleep(keepAlive.ms, undefined, { ref: false }), once(response, 'close')])
  }

  for await (const event of events) {
    isTyped = 'type' in event
    response.write(`${isTyped ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
  }

  if (ending === 'reset') response.write('\n', () => response.destroy())
  else if (ending !== 'stall') response.end(isTyped ? '' : 'data: [DONE]\n\n')
}
