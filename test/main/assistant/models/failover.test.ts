import { expect, test } from 'vitest'
import { createModel } from '../../../../main/assistant/models/providers.ts'
import { scriptedModel } from '../../../support/model-server.ts'
import { impatient, received, requestFor, user } from './conversation.ts'

test('asks only the first model while it answers', async () => {
  const first = await scriptedModel([{ text: 'One' }])
  const second = await scriptedModel([])

  const reply = await createModel([first.config, second.config]).reply(requestFor())

  expect(reply.text).toBe('One')
  expect(second.requests).toEqual([])
})

test.for([400, 401, 503])('goes to the next model after a %i, and says so', async (status) => {
  const first = await scriptedModel([{ status, error: 'Not now' }, { text: 'One' }])
  const second = await scriptedModel([{ text: 'Two' }])
  const model = createModel([first.config, { ...second.config, model: 'spare' }])

  const reply = await model.reply(requestFor())

  expect(reply).toMatchObject({ text: 'Two', model: 'spare' })
  expect(reply.warnings).toEqual([expect.stringMatching(/^scripted: .*Not now.*spare answered/)])
  expect((await model.reply(requestFor())).model).toBe('scripted')
})

test('retries a transient failure after a visible wait, and starts the text over', async () => {
  const server = await scriptedModel([{ text: 'Half', finish: null }, { text: 'Whole' }])
  const request = requestFor()

  const reply = await createModel([server.config]).reply(request)

  expect(reply.text).toBe('Whole')
  expect(request.texts).toEqual(['Half', '', 'Whole'])
  expect(request.waits).toEqual(['scripted: The reply ended unfinished. Trying again in 1 s.'])
})

test('names each model and its cause when all fail, retrying only what may pass', async () => {
  const busy = await scriptedModel(() => ({ status: 503, error: 'Overloaded' }))
  const wrong = await scriptedModel(() => ({ status: 404, error: 'No such model' }))
  const model = impatient({ ...busy.config, model: 'a' }, { ...wrong.config, model: 'b' })

  await expect(model.reply(requestFor())).rejects.toThrow(
    /^a: .*503 Overloaded.* b: .*404 No such model.*Check baseUrl and model\.$/,
  )
  expect([busy.requests.length, wrong.requests.length]).toEqual([3, 1])
})

test('says which server is not running', async () => {
  const server = await scriptedModel([])
  await server.close()

  await expect(impatient(server.config).reply(requestFor())).rejects.toThrow(
    /^scripted: Can't reach 127\.0\.0\.1:\d+ \(.*ECONNREFUSED/,
  )
})

test("doesn't blame the model for a picture that can't be drawn", async () => {
  const picture = () => Promise.reject(new Error('No frame 4'))
  const request = requestFor([user('Look', [4])], { picture })

  await expect(received({ text: 'Hm' }, request)).rejects.toThrow(/^No frame 4$/)
  expect(request.waits).toEqual([])
})

test.for([
  ['the reply streams', 'onText', { text: 'Thinking', finish: null, ending: 'stall' }],
  ['it waits to retry', 'onWait', { status: 429, headers: { 'retry-after': '600' } }],
  ['a picture is drawn', 'picture', { text: 'Unseen' }],
])('Stop ends a request while %s', async ([, moment, reply]) => {
  const stop = new AbortController()
  const reason = new Error('Stopped')
  const request = requestFor([user('Look', [1])], {
    signal: stop.signal,
    [moment]: () => new Promise(() => setImmediate(() => stop.abort(reason))),
  })

  await expect(received(reply, request)).rejects.toBe(reason)
})
