/** A model that follows a script, and asks again for what a fault cut short. */
import { chatCompletionsProblems } from '../support/model-service/chat-completions-rules.ts'
import { chatCompletionsEvents } from '../support/model-service/streams.ts'
import { FAULTY } from './instrument.ts'
import { serveOnLoopback } from './loopback.ts'

export const ONCE_MORE = 'Once more.'

/** The refusals that come of a fault, and not of the call itself. */
export const PASSING = new RegExp(`${FAULTY}|can't be written`)

/** `scripts` has the calls of each reply, by the first word of the conversation. */
export async function startModel({ scripts, reach }) {
  const problems = []

  const server = await serveOnLoopback(async (body, response) => {
    const request = JSON.parse(body)
    problems.push(...chatCompletionsProblems(request))

    const [topic] = request.messages.find(({ role }) => role === 'user').content.match(/\w+/)
    const round = request.messages.filter(({ role }) => role === 'assistant').length
    const reply = nextReply(scripts[topic], request.messages) ?? { text: `${topic} is done.` }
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

function nextReply(script, messages) {
  const results = messages.filter(({ role }) => role === 'tool').map(({ content }) => content)

  for (let calls of script) {
    if (results.length === 0) return { text: 'On to the next step.', calls }

    while (calls.length > 0) {
      if (results.length === 0) return { text: ONCE_MORE, calls }
      calls = leftOver(calls, results.splice(0, calls.length))
    }
  }
  return undefined
}

/** The calls of a reply that are to be asked for again. A limit or a denial ends the step. */
function leftOver(calls, results) {
  const first = results.findIndex((result) => !result.startsWith('succeeded'))
  if (first < 0 || calls[first].name === 'scan') return []

  const isSetback = /^(failed|stopped|skipped)/.test(results[first]) || PASSING.test(results[first])
  return isSetback ? calls.slice(first) : []
}
