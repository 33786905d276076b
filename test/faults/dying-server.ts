/**
 * Prints its address, and kills itself part-way through its first reply, whose content type and
 * beginning are its arguments. Only what an MCP client asks on connecting is answered in full.
 */
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

const [type, halfReply] = process.argv.slice(2)

const serverInfo = { name: 'Pump', version: '1' }
const GREETINGS = {
  initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo },
  'tools/list': { tools: [{ name: 'dose', inputSchema: { type: 'object' } }] },
}

const server = createServer(async (request, response) => {
  if (request.method !== 'POST') return response.writeHead(405).end()

  const { id, method = 'tools/call' } = JSON.parse((await text(request)) || '{}')
  if (method === 'tools/call') {
    response.writeHead(200, { 'content-type': type })
    return response.write(halfReply, () => process.kill(process.pid, 'SIGKILL'))
  }

  if (id === undefined) return response.writeHead(202).end()
  response.writeHead(200, { 'content-type': 'application/json' })
  response.end(JSON.stringify({ jsonrpc: '2.0', id, result: GREETINGS[method] ?? {} }))
})

server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`))
