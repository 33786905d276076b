import { expect, test } from 'vitest'
import { scriptedModel } from '../../../../support/model-server.ts'
import { sealOf } from '../../../../support/model-service/responses-rules.ts'
import { moves, openLab } from '../../../../support/open-lab.ts'
import { impatient, received, requestFor, result, sent, user } from '../conversation.ts'

const protocol = 'responses'
const thought = { thinking: 'Hm', text: 'Moving', calls: [{ id: 'a', name: 'scope_set' }] }
const typesIn = ({ input }) => input.map(({ type, role }) => type ?? role)

async function history(reply = thought) {
  return [user('Go'), await received(reply, requestFor(), { protocol }), result('a')]
}

test('OpenAI is asked over Responses, to store nothing and to leave optional inputs so', async () => {
  const body = await sent(undefined, { protocol, reasoningEffort: 'high' })

  expect(body).toMatchObject({ store: false, reasoning: { effort: 'high' } })
  expect(body.tools[0].strict).toBe(false)
})

test('reasoning goes back unchanged and in its place, also after a restart', async () => {
  const model = await scriptedModel(
    [{ ...moves({ z: 1 }), thinking: 'Hm' }, { text: 'Ok' }],
    protocol,
  )
  const first = await openLab({ model })
  const run = await first.settled(await first.chat())

  const lab = await first.reopen()
  await lab.answer('approve')
  await expect.poll(() => lab.store.runs.get(run.id).status).toBe('completed')

  expect(model.requests[1].input.slice(1, 4)).toMatchObject([
    { type: 'reasoning', id: 'rs_0', encrypted_content: sealOf('rs_0') },
    { type: 'function_call', id: 'fc_0_0', name: 'rig_set' },
    { type: 'function_call_output', call_id: 'call_0_0' },
  ])
})

test.for([{ model: 'spare' }, { provider: 'azure-openai' }])('%j gets none', async (other) => {
  const body = await sent(await history(), { protocol, ...other })
  expect(typesIn(body)).toEqual(['user', 'assistant', 'function_call', 'function_call_output'])
})

test('reasoning that led to nothing is not sent back', async () => {
  const reply = await received({ thinking: 'Hm', finish: 'length' }, requestFor(), { protocol })
  const body = await sent([user('Go'), reply, user('Well?')], { protocol })
  expect(typesIn(body)).toEqual(['user'])
})

test("reasoning that another account can't read is left out of a second try", async () => {
  const refusal = { status: 400, error: 'The encrypted content could not be verified.' }
  const server = await scriptedModel([refusal, { text: 'Ok' }], protocol)

  const reply = await impatient(server.config).reply(requestFor(await history()))

  expect(reply.text).toBe('Ok')
  expect(server.requests.map((body) => typesIn(body).includes('reasoning'))).toEqual([true, false])
})
