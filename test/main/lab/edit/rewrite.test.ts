// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are a lab file's variables
import { readFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { entriesOf, withEdit } from '../../../../main/lab/edit/edits.ts'
import { contentOf, rewrite } from '../../../../main/lab/edit/rewrite.ts'

const LAB = `# Hutch B
instruments:
    scope:   {driver: simulated-microscope, seed: \${SEED}}   # borrowed
    stage:
        driver: grbl
        serialNumber: 007    # on the label

# Mind the detector.
limits:   # in um
    scope.z: [ -20,20 ]  # the short objective

models:
- provider: openai-compatible # the first
  model: a
- provider: openai-compatible # the second
  model: b
`

const edited = (text, edit) => rewrite(text, 'lab.yaml', withEdit(contentOf(text, 'lab'), edit))
const limit = { action: 'add', section: 'limits', name: 'scope.x', value: [-1.5, 2] }
const change = (section, name, value) => ({ action: 'change', section, name, value })
const remove = (section, name) => ({ action: 'remove', section, name })

test.each([
  ['LF', (text) => text],
  ['CRLF and a BOM', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['no last line end', (text) => text.trimEnd()],
])('adds one line and leaves every other byte, with %s', (_, saved) => {
  const wanted = LAB.replace('objective\n', 'objective\n    scope.x: [-1.5, 2]\n')
  expect(edited(saved(LAB), limit)).toBe(saved(wanted))
  expect(edited(saved(wanted), remove('limits', 'scope.x'))).toBe(saved(LAB))
})

test('changes only the values that differ', () => {
  const scope = { driver: 'simulated-microscope', seed: '${SEED}', sample: 'C:\\a, b.tif' }
  const stage = { driver: 'grbl', serialNumber: 7, feed: 100 }

  expect(edited(LAB, change('limits', 'scope.z', [-20, 5]))).toBe(LAB.replace('20 ]', '5 ]'))
  expect(edited(LAB, change('instruments', 'scope', scope))).toBe(
    LAB.replace('${SEED}}', '${SEED}, sample: "C:\\\\a, b.tif"}'),
  )
  expect(edited(LAB, change('instruments', 'stage', stage))).toBe(
    LAB.replace('label\n', 'label\n        feed: 100\n'),
  )
})

test("removes an entry with its own comments, and keeps its neighbours'", () => {
  expect(edited(LAB, remove('models', '0'))).toBe(LAB.replace(/.*first\n.*\n/, ''))

  const empty = edited(LAB, remove('limits', 'scope.z'))
  expect(empty).toBe(LAB.replace(/.*objective\n/, ''))
  expect(edited(empty, limit)).toBe(LAB.replace(/scope\.z.*/, 'scope.x: [-1.5, 2]'))
})

const SECTIONS = {
  instruments: [
    'instruments: # instruments 1',
    '  # instruments 2',
    '  scope:',
    '    driver: simulated-microscope',
    '    # instruments 3, of scope',
    '',
    '  # instruments 4',
  ],
  limits: ['limits:', '  scope.z: [0, 1]', '  # limits 1', '#  limits 2'],
  mcpServers: ['mcpServers: # mcpServers 1', '  # mcpServers 2'],
  models: ['models:', '  # models 1', '  - model: a', '    # models 2, of a', '  # models 3'],
}

test('no edit takes a comment out of its section, whatever the layout', () => {
  const add = (section, name, value) => ({ action: 'add', section, name, value })
  const edits = fc.subarray([
    limit,
    add('instruments', 'xas', { driver: 'simulated-spectrometer' }),
    add('mcpServers', 'rig', { command: 'rig' }),
    add('models', '', { model: 'b' }),
  ])
  const layouts = fc.shuffledSubarray(Object.values(SECTIONS), { minLength: 1 })
  const lineEnds = fc.constantFrom('\n', '\r\n')

  const property = fc.property(layouts, edits, lineEnds, (sections, chosen, lineEnd) => {
    const before = sections.flat().join(lineEnd)
    const after = chosen.reduce(edited, before)
    expect(after.match(/#.*/g)).toEqual(before.match(/#.*/g))

    for (const section of after.split(/^(?=\w)/m)) {
      const owners = [...section.matchAll(/# +(\w+)/g)].map(([, owner]) => owner)
      expect(owners.filter((owner) => !section.startsWith(owner))).toEqual([])
    }
    expect(after).not.toMatch(/xas:.*of scope|model: b.*of a/s)
  })
  fc.assert(property, { seed: 1, numRuns: 200 })
})

test('keeps a lab that is JSON as JSON', () => {
  const lab = { instruments: { scope: { driver: 'grbl' } }, limits: { 'scope.z': [0, 1] } }

  for (const indent of [0, 2]) {
    const text = edited(JSON.stringify(lab, null, indent), limit)
    expect(JSON.parse(edited(text, remove('limits', 'scope.z'))).limits).toEqual({
      'scope.x': [-1.5, 2],
    })
  }
})

test('refuses to change a value that an anchor shares with another', () => {
  const text = 'limits:\n  scope.x: &travel [0, 1]\n  scope.y: *travel\n'

  expect(() => edited(text, change('limits', 'scope.x', [0, 2]))).toThrow(/in an editor/)
  expect(() => edited(text, remove('limits', 'scope.x'))).toThrow(/in an editor/)
})

test('writes any value so that it reads back, in any layout', async () => {
  const example = readFileSync('resources/labs/microprobe/lab.yaml', 'utf8')
  const key = fc.constantFrom('driver', 'seed', 'parameters', 'a b', 'x.y', 'true', '*')
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.integer(), fc.boolean(), fc.string(), fc.constantFrom('${A}', 'a\nb', null)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
    ),
  }))
  const places = fc.constantFrom([LAB, 'scope'], [LAB, 'stage'], [example, 'probe'])

  const property = fc.property(places, fc.array(value, { maxLength: 3 }), ([lab, name], values) => {
    let text = lab
    for (const next of values) {
      const content = contentOf(text, 'lab')
      const wanted = { ...content, instruments: { ...content.instruments, [name]: next } }
      text = rewrite(text, 'lab', wanted)
      expect(contentOf(text, 'lab')).toEqual(wanted)
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 100 })
})

const SECRETS = `mcpServers:
  rig: { command: rig, args: [--token, hunter1, --api-key=hunter2], env: { DB: hunter3, K: "\${K}" } }
  far: { url: "https://me:hunter4@far/mcp?token=hunter5", headers: { X-Auth: hunter6 } }
`

test('shows no secret, and keeps those that come back masked', () => {
  const entries = entriesOf(contentOf(SECRETS, 'lab'), 'mcpServers')
  expect(JSON.stringify(entries)).not.toContain('hunter')
  expect(entries[0].value.env.K).toBe('${K}')

  const rig = { ...entries[0].value, command: 'rig2' }
  expect(edited(SECRETS, change('mcpServers', 'rig', rig))).toBe(SECRETS.replace('rig,', 'rig2,'))

  const far = { ...entries[1].value, url: entries[1].value.url.replace('far', 'near') }
  expect(() => edited(SECRETS, change('mcpServers', 'far', far))).toThrow(/url has a hidden part/)
})

test.each([
  '{ "mcpServers": { "rig": { "command": "rig", "env": { "MODE": "sim" } } } }',
  '```json\r\n{\r\n\t// Ours\r\n\t"servers": {"rig": {"command":"rig", "env":{"MODE":"sim"},}}\r\n}\r\n```',
  '  "rig": { "command": "rig", "env": { "MODE": "sim" } },',
])("takes another client's block: %j", (text) => {
  expect(edited(LAB, { action: 'paste', text })).toBe(
    `${LAB}\nmcpServers:\n    rig:\n        command: rig\n        env:\n            MODE: sim\n`,
  )
})

test('refuses a pasted key, without repeating it', () => {
  const text = '"rig": { "command": "rig", "env": { "RIG_API_KEY": "hunter2" } }'
  expect(() => edited(LAB, { action: 'paste', text })).toThrow(
    /^RIG_API_KEY holds a secret(?!.*hunter)/,
  )
})
