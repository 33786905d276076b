/** A server on loopback that plays every service, and never ends an answer. */
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { deflatedBlock, pdfBomb } from './bombs.ts'

const JSON_TYPE = 'application/json'
const STREAM_TYPE = 'text/event-stream'
const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3])

export const NESTED = `${'['.repeat(3000)}${']'.repeat(3000)}`

/** Packed, so that a limit which counts only the bytes on the wire is never reached. */
async function flood(response, type, text = 'a') {
  const block = deflatedBlock(text)
  response.writeHead(200, { 'content-type': type, 'content-encoding': 'gzip' }).write(GZIP_HEADER)

  while (!response.destroyed) await new Promise((resolve) => response.write(block, resolve))
}

function reply(response, type, body) {
  response.writeHead(200, { 'content-type': type }).end(body)
}

async function mcp(request, response) {
  const { id, method, params } = request.method === 'POST' ? await json(request) : {}
  if (id === undefined) return response.writeHead(method ? 202 : 405).end()
  if (method === 'tools/call') {
    return flood(response, params.name === 'stream' ? STREAM_TYPE : JSON_TYPE)
  }

  const tools = ['json', 'stream'].map((name) => ({ name, inputSchema: { type: 'object' } }))
  const serverInfo = { name: 'Flood', version: '1' }
  const results = {
    initialize: { ...params, capabilities: {}, serverInfo },
    'tools/list': { tools },
  }
  reply(response, JSON_TYPE, JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }))
}

function agentCard({ headers }, response) {
  const url = `http://${headers.host}/agent`
  const supportedInterfaces = [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }]
  reply(response, JSON_TYPE, JSON.stringify({ name: 'Flood', supportedInterfaces }))
}

/** Does what the last message names. */
async function model(request, response) {
  const { role, content } = (await json(request)).messages.at(-1)
  const event = (delta, finish_reason) =>
    `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`

  if (role === 'tool') return reply(response, STREAM_TYPE, event({ content }, 'stop'))
  if (content.includes('nested')) {
    const call = { name: 'scope_read', arguments: `{"parameters":${NESTED}}` }
    const tool_calls = [{ index: 0, id: 'a', type: 'function', function: call }]
    return reply(response, STREAM_TYPE, event({ tool_calls }, 'tool_calls'))
  }

  const frame = event({ content: '' }).length
  const talk = event({ content: 'a'.repeat(2 ** 18 - frame) })
  return flood(response, STREAM_TYPE, content.includes('talk') ? talk : 'a')
}

const ROUTES = {
  '/mcp': mcp,
  '/agent/.well-known/agent-card.json': agentCard,
  '/v1/chat/completions': model,
  '/image': (_, response) => response.writeHead(200, HUGE_IMAGE).write('II*'),
  '/nested': (_, response) => reply(response, JSON_TYPE, NESTED),
  '/manual.pdf': (_, response) => reply(response, 'application/pdf', pdfBomb()),
}

const HUGE_IMAGE = { 'content-type': 'image/tiff', 'content-length': 2 ** 32 }

export async function floodServer() {
  const server = createServer((request, response) => {
    const route = ROUTES[request.url]
    return route ? route(request, response) : flood(response, JSON_TYPE)
  })

  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  }
}
