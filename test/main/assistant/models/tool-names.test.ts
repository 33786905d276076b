import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { PROTOCOLS } from '../../../../main/assistant/models/presets.ts'
import { toolNames } from '../../../../main/assistant/models/tool-names.ts'
import { scriptedModel } from '../../../support/model-server.ts'
import { openLab } from '../../../support/open-lab.ts'
import {
  assistant,
  call,
  impatient,
  offer,
  received,
  requestFor,
  result,
  sent,
  user,
} from './conversation.ts'

test('dots become underscores, and a name that needs no change keeps it', () => {
  const names = toolNames(['scope.set', 'a.b', 'a_b'])

  expect(names.forModel('scope.set')).toBe('scope_set')
  expect(names.forModel('a_b')).toBe('a_b')
  expect(names.forModel('a.b')).toMatch(/^a_b_\w{8}$/)
})

test('any set of names maps both ways, the same in any order', () => {
  const part = fc.constantFrom('a', '.', '_', 'µ', ' ', 'x'.repeat(62))
  const name = fc.array(part, { minLength: 1, maxLength: 4 }).map((parts) => parts.join(''))

  fc.assert(
    fc.property(fc.uniqueArray(name, { maxLength: 30 }), (tools) => {
      const names = toolNames(tools)
      const reversed = toolNames(tools.toReversed())

      for (const tool of tools) {
        expect(names.forModel(tool)).toMatch(/^[\w-]{1,64}$/)
        expect(names.fromModel(names.forModel(tool))).toBe(tool)
        expect(reversed.forModel(tool)).toBe(names.forModel(tool))
      }
    }),
    { seed: 1 },
  )
})

test('a made-up name is stored as it came, and goes back in a valid form', async () => {
  const reply = await received({ calls: [{ name: 'move stage!' }] })
  const body = await sent([user('Go'), assistant(call('a', 'move stage!')), result('a')])

  expect(reply.requests[0].tool).toBe('move stage!')
  expect(body.messages[2].tool_calls[0].function.name).toBe('move_stage_')
})

test.for(PROTOCOLS)('%s: awkward names go out valid, and come back as ours', async (protocol) => {
  const names = ['a.b', 'a_b', 'kühler.set', `scope.${'x'.repeat(80)}`]
  const callAll = ({ tools }) => ({ calls: tools.map((tool) => tool.function ?? tool) })
  const model = impatient((await scriptedModel(callAll, protocol)).config)
  const tools = names.map(offer)

  const reply = await model.reply(requestFor(undefined, { tools }))
  const history = [user('Go'), reply, ...reply.requests.map(({ id }) => result(id))]
  const again = await model.reply(requestFor(history, { tools }))

  expect(reply.requests.map(({ tool }) => tool)).toEqual(names)
  expect(again.requests.map(({ tool }) => tool)).toEqual(names)
})

test.for(PROTOCOLS)(
  "%s takes the schemas of a real lab's tools and workflows",
  async (protocol) => {
    const model = await scriptedModel([{ text: 'Hi' }], protocol)
    model.config.contextTokens = 128_000
    const lab = await openLab({ model })

    expect((await lab.settled(await lab.chat())).result).toEqual({ reply: 'Hi' })
    expect(JSON.stringify(lab.model.requests[0].tools)).toContain('prefixItems')
  },
)
