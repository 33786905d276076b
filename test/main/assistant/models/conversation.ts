import { withFailover } from '../../../../main/assistant/models/failover.ts'
import { modelOf } from '../../../../main/assistant/models/providers.ts'
import { scriptedModel } from '../../../support/model-server.ts'

export const user = (text, frames = []) => ({ role: 'user', text, frames })

export const result = (request, text = 'ok', frames = []) => ({
  role: 'tool',
  request,
  text,
  frames,
})

export const call = (id, tool = 'scope.set', input = '{"z":1}') => ({ id, tool, arguments: input })

export const assistant = (...requests) => ({
  role: 'assistant',
  text: '',
  requests,
  model: 'scripted',
  provider: 'openai-compatible',
})

export const offer = (name) => ({ name, description: `Runs ${name}`, schema: { type: 'object' } })

/** A streamed piece of a call. */
export const piece = (name, input, rest = {}) => ({
  tool_calls: [{ ...rest, function: { name, arguments: input } }],
})

/** A goal and `count` rounds of one call each. `resultOf` gives a round's text and frames. */
export function rounds(count, resultOf = (round) => [`result ${round}`]) {
  const exchanges = Array.from({ length: count }, (_, index) => [
    assistant(call(`c${index + 1}`)),
    result(`c${index + 1}`, ...resultOf(index + 1)),
  ])
  return [user('The goal'), ...exchanges.flat()]
}

/** Counts in `read` the messages that it hands out. */
function historyOf(bodies) {
  const messages = bodies.map((body, index) => ({ id: index + 1, body }))
  const withFrames = messages.filter(({ body }) => body.frames?.length > 0)

  return {
    read: 0,
    opening: () => messages[0],
    firstWithFrames: (count) => withFrames.slice(0, count),
    lastWithFrames: (count) => withFrames.toReversed().slice(0, count),
    *newestFirst() {
      for (const message of messages.toReversed()) {
        this.read++
        yield message
      }
    },
  }
}

/** Keeps what the model reports in `texts` and `waits`. */
export function requestFor(bodies = [user('Focus')], changes = {}) {
  const texts = []
  const waits = []

  return {
    instructions: 'Run the microscope.',
    history: historyOf(bodies),
    tools: [offer('scope.set'), offer('scope.read')],
    signal: new AbortController().signal,
    picture: async (frame) => ({
      mediaType: 'image/png',
      base64: btoa(`pixels ${frame}`),
      caption: `Frame ${frame}`,
    }),
    onText: (text) => texts.push(text),
    onWait: (reason) => waits.push(reason),
    texts,
    waits,
    ...changes,
  }
}

/** The product's model, with two retries and next to no back-off. */
export const impatient = (...configs) => withFailover(configs.map(modelOf), [1, 1])

/** What the product makes of a server's reply. */
export async function received(reply, request = requestFor(), config = {}) {
  const server = await scriptedModel(() => reply, config.protocol)
  return impatient({ ...server.config, ...config }).reply(request)
}

/** The body that the product sends for a conversation, checked by the service's rules. */
export async function sent(bodies, config = {}, changes = {}) {
  const server = await scriptedModel([{ text: 'Done' }], config.protocol)
  await impatient({ ...server.config, ...config }).reply(requestFor(bodies, changes))
  return server.requests[0]
}

/** The frames whose pictures are in a request of any protocol, in their order. */
export function framesIn(body) {
  const pictures = JSON.stringify(body).matchAll(/(?:base64,|"data":")(cGl4ZWxz[\w+/=]+)/g)
  return [...pictures].map(([, base64]) => Number(atob(base64).split(' ')[1]))
}
