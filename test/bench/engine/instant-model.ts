/** A child: a model server that answers every request at once, with one call of `tool`. */
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { childInput } from '../child.ts'
import { answer, callOf } from './instant-reply.ts'

const { tool } = childInput()
let count = 0

const server = createServer(async (request, response) => {
  const body = await buffer(request).catch(() => undefined)
  if (!body) return response.destroy()

  count++
  const input = tool === 'rig_set' ? { x: count } : { x: count, y: 0 }
  answer(response, body, callOf(count, tool, input))
})

server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}/v1`))
