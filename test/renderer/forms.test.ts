import { expect, test } from 'vitest'
import { drivers } from '../../instruments/drivers.ts'
import { jsonSchemaOf } from '../../main/executor/parse-input.ts'
import { workflows } from '../../main/workflows/catalogue.ts'
import { fillGroup, withName } from '../../renderer/forms/schema/fill.ts'
import { inputOf, kindOf, simplify, withoutFrames } from '../../renderer/forms/schema/shape.ts'
import { withEndAt, withStep } from '../../renderer/forms/schema/stack.ts'
import { parseFormulas, parseNumbers } from '../../renderer/forms/schema/typed-lists.ts'
import { mistakesIn } from '../../renderer/forms/schema/validator.ts'
import { jogSteps } from '../../renderer/instruments/jog-steps.ts'
import { search } from '../../renderer/palette/search.ts'
import { openLab } from '../support/open-lab.ts'

/** A simulated microscope that has taken one frame, and what its forms are filled from. */
async function microscopeAt(position) {
  const scope = { driver: 'simulated-microscope', overshoot: 1 }
  const { api, call, store } = await openLab({ keys: { instruments: { scope } }, drivers })
  await call('scope.set', position)
  const { result } = await call('scope.acquire_image', { width: 6.4, step: 0.1 })

  const lab = await api.lab()
  const readings = Object.entries(position).map(([name, value]) => [`scope.${name}`, { value }])
  const frames = [store.frames.get(result.frame)]
  const schemaOf = (name) => simplify(lab.workflows.find((each) => each.name === name).schema)
  return { api, schemaOf, state: { lab, frames, readbacks: Object.fromEntries(readings) } }
}

test('each numerical workflow is admitted as its form fills it, also near a limit', async () => {
  const { api, schemaOf, state } = await microscopeAt({ x: 100, y: -20, z: -48 })
  const filled = (name) => inputOf(schemaOf(name), fillGroup(schemaOf(name), {}, {}, state))

  expect(filled('autofocus')).toEqual({ imager: 'scope', parameter: 'scope.z', range: [-48, -38] })
  expect(filled('survey').sites).toEqual([{ x: 100, y: -20, set: { 'scope.z': -48 } }])
  expect(fillGroup(schemaOf('survey'), { area: {} }, {}, state).area).toEqual({
    x: [62, 138],
    y: [-58, 18],
  })

  for (const name of [
    'scan',
    'autofocus',
    'calibrate',
    'optimize',
    'adaptive-scan',
    'roi-search',
    'track',
    'survey',
  ]) {
    expect(mistakesIn(schemaOf(name), filled(name)), name).toEqual([])
    await expect(api.start({ workflow: name, input: filled(name) }), name).resolves.toBeDefined()
  }

  const renamed = { ...filled('autofocus'), parameter: 'scope.x' }
  expect(withName(schemaOf('autofocus'), renamed, {}, state).range).toEqual([0, 200])

  const sites = [{ x: 1, y: 2 }]
  expect(fillGroup(schemaOf('survey'), { sites }, {}, state)).toEqual({ imager: 'scope', sites })
})

const formOf = (name) => {
  const { input } = workflows.find((each) => each.name === name)
  return simplify(jsonSchemaOf(input, { hints: true }))
}

test('models are not shown the hints', () => {
  expect(JSON.stringify(formOf('scan'))).toContain('x-form')
  expect(JSON.stringify(workflows.map(({ input }) => jsonSchemaOf(input)))).not.toContain('x-form')
})

test('a group that was typed in and cleared is left out, unless choosing it means something', () => {
  const draft = { field: { width: undefined }, track: { radius: undefined }, times: undefined }
  expect(inputOf(formOf('survey'), draft)).toEqual({ track: {} })
})

test("a mistake is told in words, and only for the union's member that was chosen", () => {
  const measure = { sharpness: 'scope', field: { width: -1 } }
  const draft = { parameter: 'scope.z', range: [0, null], measure, budget: 2.5 }

  expect(mistakesIn(formOf('adaptive-scan'), draft).map(({ stack }) => stack)).toEqual([
    'Range to: Fill this in.',
    'Measure › Field › Width: It must be above 0.',
    'Budget: It must be a whole number.',
  ])
})

test("a Python server's references, nulls and self-containing parts get controls", () => {
  const Node = { type: 'object', properties: { next: { $ref: '#/$defs/Node' } } }
  const { properties } = simplify({
    type: 'object',
    $defs: { Node, Mode: { type: 'string', enum: ['fly', 'step'] } },
    properties: {
      dwell: { anyOf: [{ type: 'number' }, { type: 'null' }], default: null },
      mode: { allOf: [{ $ref: '#/$defs/Mode' }] },
      node: { $ref: '#/$defs/Node' },
    },
  })

  expect(Object.values(properties).map(kindOf)).toEqual(['number', 'choice', 'group'])
  expect(kindOf(properties.node.properties.next)).toBe('json')
})

test('an object with no listed keys is typed as JSON, unless it takes none', () => {
  expect(kindOf({ type: 'object', properties: {}, additionalProperties: true })).toBe('json')
  expect(kindOf({ type: 'object', properties: {} })).toBe('group')
})

test("a preset keeps an image's file, and not a frame's number", () => {
  const kept = (reference) => withoutFrames(formOf('track'), { imager: 'scope', reference })
  expect(kept(12)).toEqual({ imager: 'scope' })
  expect(kept('cell.tif')).toEqual({ imager: 'scope', reference: 'cell.tif' })
})

test("a stack's step is kept exactly, and never takes the top higher", () => {
  expect(withStep({ range: [-2, 2] }, 0.3)).toEqual({ range: [-2, 1.9], points: 14 })
  expect(withStep({ range: [0, 0.3] }, 0.1)).toEqual({ range: [0, 0.3], points: 4 })
  for (const step of [0, -1, 5, Number.NaN]) {
    expect(withStep({ range: [-2, 2], points: 5 }, step)).toEqual({ range: [-2, 2] })
  }
})

test("a stack's end is taken from its site's focus, or with none makes the stack absolute", () => {
  expect(withEndAt({ range: [-1, 1] }, 1, 12.3, 10.1)).toEqual({ range: [-1, 2.2] })
  expect(withEndAt({ range: [-1, 1] }, 1, 12.3)).toEqual({ range: [null, 12.3], absolute: true })
})

test('jog steps are larger than the tolerance, and small beside the limits', () => {
  expect(jogSteps({ limits: [-5, 5], tolerance: 0.05 })).toEqual({
    steps: [0.1, 0.2, 0.5, 1],
    usual: 0.1,
  })
  expect(jogSteps({ limits: null, tolerance: 0.001 }).usual).toBe(0.01)
})

test('the palette matches whole pieces of words, titles first', () => {
  const commands = [
    { title: 'survey', group: 'Workflows', detail: 'Does not stop at a bad site' },
    { title: 'scope.set to position', group: 'Tools' },
    { title: 'Stop everything', group: 'Runs' },
  ]
  expect(search(commands, 'STOP').map(({ title }) => title)).toEqual(['Stop everything', 'survey'])
})

test.for(['1, 2.5, -3', '1,2.5,-3,', '1\t2.5\t−3', '1\r\n2.5\r\n-3\r\n', '1; 2.5; -3'])(
  'reads %j as a list of numbers',
  (text) => expect(parseNumbers(text, 'Values')).toEqual([1, 2.5, -3]),
)

test('a typed list that could mean two things is refused', () => {
  expect(() => parseNumbers('1,5\n2,5', 'Values')).toThrow('Use a point for decimals')
  expect(() => parseFormulas('a = 1\na = 2', 'Derive')).toThrow('two of a')
  expect(() => parseFormulas('bl.det / bl.i0', 'Derive')).toThrow('as name = expression')
  expect(parseFormulas(' a=b / c \r\n\r\nd: -a', 'Derive')).toEqual({ a: 'b / c', d: '-a' })
})
