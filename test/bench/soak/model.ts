import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { answer, callOf } from '../engine/instant-reply.ts'

export const ROUNDS_A_FRAME = 4

/** A run that has ended or stuck asks for nothing more. */
const PATIENCE_MS = 120_000

/** An instant model that asks for three moves and then an image, and notes when each round began. */
export async function startModel() {
  const times = []
  const rounds = new EventEmitter()

  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined)
    if (!body) return response.destroy()
    if (!body.includes('"tools":')) return answer(response, body, { content: 'All is steady.' })

    answer(response, body, replyIn(times.push(performance.now())))
    rounds.emit('round')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  async function reaches(round) {
    while (times.length < round) {
      await once(rounds, 'round', { signal: AbortSignal.timeout(PATIENCE_MS) })
    }
  }

  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`
  return { baseUrl, times, reaches, close: () => server.close() }
}

function replyIn(round) {
  return round % ROUNDS_A_FRAME === 0
    ? callOf(round, 'scope_acquire_image', {})
    : callOf(round, 'scope_set', { x: round % 37 })
}
