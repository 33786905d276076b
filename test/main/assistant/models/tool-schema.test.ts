/** The server fails a test on any schema that a service would refuse. */
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { schemaCheck } from '../../../../common/json-schema.ts'
import { portableSchema } from '../../../../main/assistant/models/schemas/portable.ts'
import { labWith, READ_ONLY, scriptedServer } from '../../../instruments/mcp/servers.ts'
import { scriptedModel } from '../../../support/model-server.ts'
import { openLab, resultsIn } from '../../../support/open-lab.ts'
import { offer, sent } from './conversation.ts'

const NUMBER = { type: 'number' }
const GEMINI = { provider: 'gemini', model: 'gemini-flash-latest' }
const SERVICES = [{ protocol: 'messages' }, { protocol: 'responses' }, GEMINI]

const taking = (properties, more = {}) => ({ type: 'object', properties, ...more })
const needing = (properties) => taking(properties, { required: Object.keys(properties) })

const ABSOLUTE = needing({ mode: { const: 'to' }, x: NUMBER })
const RELATIVE = needing({ mode: { const: 'by' }, dx: NUMBER })
const MOVE = { type: 'object', oneOf: [ABSOLUTE, RELATIVE] }
const TREE = taking({ below: { type: 'array', items: { $ref: '#/$defs/Tree' } } })

const AWKWARD = {
  oneOf: MOVE,
  anyOf: taking({ x: NUMBER, y: NUMBER }, { anyOf: [{ required: ['x'] }, { required: ['y'] }] }),
  allOf: { allOf: [needing({ z: NUMBER }), { $ref: '#/definitions/M' }], definitions: { M: MOVE } },
  root: { $ref: '#/$defs/Tree', $defs: { Tree: TREE } },
  itself: { anyOf: [{ $ref: '#' }, taking({ next: { $ref: '#' } })] },
  conditions: taking({ x: NUMBER }, { not: { required: ['y'] }, enum: [{ x: 1 }] }),
  pointers: taking({ 'a/b': NUMBER, b: { $ref: '#/properties/a~1b' }, c: { $ref: 'other.json' } }),
  draft4: taking({ x: { ...NUMBER, minimum: 0, exclusiveMinimum: true, required: true } }),
  tuple: taking({ at: { type: 'array', items: [NUMBER, { type: 'string' }] } }),
  lists: taking({ any: { type: ['array', 'null'] }, all: { type: 'array', items: true } }),
  types: taking({ a: { type: 'float' }, b: { type: 'any' }, c: { type: ['int', 'integer'] } }),
  nulls: { type: 'object', properties: null, required: null, description: null },
  keys: needing({ 'time (s)': NUMBER, θ: NUMBER, φ: NUMBER, [`k${'e'.repeat(70)}y`]: NUMBER }),
  pattern: taking({ name: { type: 'string', pattern: '^\\p{L}+$', format: 'uri' } }),
  choices: taking({ bin: { enum: [1, 2, 4] }, gain: { enum: ['', 'high'] }, on: { const: true } }),
  missing: taking({ x: true, never: false }, { required: ['x', 'x', 'absent'] }),
}

async function offered(schema, config = {}) {
  const { tools } = await sent(undefined, config, { tools: [{ ...offer('t'), schema }] })
  return tools[0].function.parameters
}

test.for(SERVICES)('%j takes every awkward schema', async (config) => {
  const tools = Object.entries(AWKWARD).map(([name, schema]) => ({ ...offer(name), schema }))
  expect((await sent(undefined, config, { tools })).tools).toHaveLength(tools.length)
})

test("Gemini takes the schemas of a real lab's tools and workflows", async () => {
  const model = await scriptedModel([{ text: 'Hi' }])
  Object.assign(model.config, GEMINI)
  const lab = await openLab({ model })

  expect((await lab.settled(await lab.chat())).result).toEqual({ reply: 'Hi' })
})

test('a union at the top becomes one object, which tells its alternatives in words', async () => {
  expect(await offered(MOVE)).toEqual({
    type: 'object',
    description: 'Give exactly one of: { mode: "to", x }; { mode: "by", dx }.',
    properties: { mode: { anyOf: [{ const: 'to' }, { const: 'by' }] }, x: NUMBER, dx: NUMBER },
    required: ['mode'],
  })
})

test("what looks like a keyword in a tool's own names and values is left alone", async () => {
  const label = { type: 'object', default: { title: 'a', type: 'float' } }
  const schema = taking({ title: { type: 'string' }, anyOf: NUMBER, label })

  expect(await offered(schema)).toEqual(schema)
})

test('Gemini is told in words what its schemas have no keyword for', async () => {
  const schema = taking({
    bin: { type: 'integer', enum: [1, 2], description: 'Binning' },
    time: { type: ['number', 'null'], exclusiveMinimum: 0 },
  })

  expect((await offered(schema, GEMINI)).properties).toEqual({
    bin: { type: 'integer', description: 'Binning (enum: [1,2])' },
    time: { type: 'number', nullable: true, description: '(exclusiveMinimum: 0)' },
  })
})

test('references that multiply are followed only so far', async () => {
  const twice = (level) => [0, 1].map(() => ({ $ref: `#/$defs/${level + 1}` }))
  const levels = Array.from({ length: 40 }, (_, level) => [level, { anyOf: twice(level) }])
  const schema = { $ref: '#/$defs/0', ...taking({ a: twice(0)[0] }) }

  const shown = await offered({ ...schema, $defs: Object.fromEntries(levels) }, GEMINI)

  expect(JSON.stringify(shown).length).toBeLessThan(50_000)
})

test('one object requires no more than the original, and lacks none of its keys', async () => {
  const key = fc.constantFrom('a', 'b', 'c')
  const part = fc.constantFrom(NUMBER, { type: 'string' }, { const: 1 }, { minimum: 2 })
  const { object } = fc.letrec((tie) => {
    const some = fc.array(tie('object'), { minLength: 1, maxLength: 2 })
    const own = { properties: fc.dictionary(key, part), required: fc.uniqueArray(key) }
    const plain = fc.record(own, { requiredKeys: [] })
    const joined = fc.record(
      { ...own, anyOf: some, oneOf: some, allOf: some },
      { requiredKeys: [] },
    )
    return { object: fc.oneof({ maxDepth: 2 }, plain, joined) }
  })
  const input = fc.dictionary(key, fc.constantFrom(1, 3, 'text'))

  const keysIn = ({ properties = {}, anyOf = [], oneOf = [], allOf = [] }) => [
    ...Object.keys(properties),
    ...[...anyOf, ...oneOf, ...allOf].flatMap(keysIn),
  ]

  await fc.assert(
    fc.property(object, input, (schema, value) => {
      fc.pre(!schemaCheck(schema, 'it')(value))
      const { properties, required = [] } = portableSchema(schema)

      expect(Object.keys(value)).toEqual(expect.arrayContaining(required))
      expect(new Set(Object.keys(properties))).toEqual(new Set(keysIn(schema)))
    }),
    { seed: 1, numRuns: 200 },
  )
})

test("a server's tools are called by their own keys, and held to their own schemas", async () => {
  const listing = (inputSchema) => ({ listed: { ...READ_ONLY, inputSchema } })
  const server = scriptedServer({ move: listing(MOVE), count: listing(needing({ 'θ/°': NUMBER })) })
  const keyIn = ({ tools }) => {
    const { parameters } = tools.find((tool) => tool.function.name === 'rig_count').function
    return parameters.required[0]
  }
  const calls = [
    (body) => ({ name: 'rig_count', arguments: { [keyIn(body)]: 2 } }),
    () => ({ name: 'rig_move', arguments: { mode: 'to', dx: 1 } }),
    () => ({ name: 'rig_move', arguments: { mode: 'by', dx: 1 } }),
  ]
  const replies = (body, round) => (calls[round] ? { calls: [calls[round](body)] } : { text: 'Ok' })
  const lab = await labWith(server.block, {}, { replies })

  await lab.settled(await lab.chat())

  const last = lab.model.requests.at(-1)
  const [first] = last.messages.flatMap((message) => message.tool_calls ?? [])
  expect(server.callsOf('count')).toEqual([{ 'θ/°': 2 }])
  expect(JSON.parse(first.function.arguments)).toEqual({ [keyIn(last)]: 2 })
  expect(resultsIn(last)[1]).toMatch(/^refused/)
  expect(server.callsOf('move')).toEqual([{ mode: 'by', dx: 1 }])
})

test.for(['instrument', 'general'])('past 128 tools of the %s kind, go by name', async (origin) => {
  const tools = Array.from({ length: 200 }, (_, index) => ({ ...offer(`t${index}`), origin }))
  const body = await sent(undefined, { contextTokens: 128_000 }, { tools })

  expect(body.tools.at(-1).function.description).toContain('t199')
})
