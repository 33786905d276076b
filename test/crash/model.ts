/** A model that follows a script. Asked the same again, it answers the same. */
import { chatCompletionsProblems } from '../support/model-service/chat-completions-rules.ts'
import { chatCompletionsEvents } from '../support/model-service/streams.ts'
import { serveOnLoopback } from './loopback.ts'

/** `scripts` has the calls of each reply, by the first word of the conversation. */
export async function startModel({ scripts, reach }) {
  const problems = []

  const server = await serveOnLoopback(async (body, response) => {
    const request = JSON.parse(body)
    problems.push(...chatCompletionsProblems(request))

    const [topic] = request.messages.find(({ role }) => role === 'user').content.match(/\w+/)
    const round = request.messages.filter(({ role }) => role === 'assistant').length
    const calls = scripts[topic][round]
    const reply = calls ? { text: 'On to the next step.', calls } : { text: `${topic} is done.` }
    const events = await Array.fromAsync(chatCompletionsEvents(reply, round))
    const chunks = events.map((event) => `data: ${JSON.stringify(event)}\n\n`)

    // The pause comes in the middle of the last call's arguments.
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    await new Promise((resolve) => response.write(chunks.slice(0, -2).join(''), resolve))
    await reach('reply')
    response.end(`${chunks.slice(-2).join('')}data: [DONE]\n\n`)
  })

  const config = { provider: 'openai-compatible', baseUrl: `${server.url}/v1`, model: 'scripted' }
  return { ...server, config, problems }
}
