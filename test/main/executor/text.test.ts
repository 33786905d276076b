import { expect, test } from 'vitest'
import { z } from 'zod'
import { parseTypedInput } from '../../../common/yaml/typed-input.ts'
import { defineWorkflow, done } from '../../../main/index.ts'
import { openEngine } from '../../../main/lab/engine.ts'
import { parseLab } from '../../../main/lab/file/read-lab.ts'
import { moves, openLab, sweep } from '../../support/open-lab.ts'
import { makeRig } from '../../support/rig.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { readBack } from '../export/read-back.ts'
import { ALLOW_ALL, servedLab } from '../server/mcp/agent-lab.ts'

const TEXTS = ['007', '1e3', 'true', '', ' a  "b", \'c\' ', 'Fe₂O₃ <é>', 'unknown']

function rigWithText(first = 'first') {
  const file = {
    kind: 'text',
    description: 'A file name',
    maxBytes: 20,
    read: async () => ({ value: rig.values.file, at: Date.now(), quality: 'good' }),
    write: (text, operation) => rig.on.write('file', text, operation),
  }
  const rig = makeRig({ more: { file } })
  rig.values.file = first
  return rig
}

test('a text is set, read and recorded exactly', async () => {
  const lab = await openLab({ rig: rigWithText() })

  for (const file of TEXTS) {
    const was = lab.rig.values.file
    const run = await lab.call('rig.set', { file })
    expect([run.result, lab.rig.values.file]).toEqual([{ file }, file])
    expect(lab.calls(run)[0].summary).toBe(
      `Set rig.file ${JSON.stringify(was)} → ${JSON.stringify(file)}`,
    )
    expect((await lab.call('rig.read', {})).result.file).toBe(file)
  }
})

test('a number, or a text that is too long, is refused, and one that is changed fails', async () => {
  const lab = await openLab({ rig: rigWithText() })

  await expect(lab.call('rig.set', { file: 7 })).rejects.toThrow('expected string')
  await expect(lab.call('rig.set', { file: 'é'.repeat(11) })).rejects.toThrow(
    'file holds at most 20 bytes, and this text has 22',
  )
  expect(lab.rig.values.file).toBe('first')

  lab.rig.on.write = async (name, text) => Object.assign(lab.rig.values, { [name]: `${+text}` })
  const { error } = await lab.call('rig.set', { file: '007' })
  expect(error).toContain('rig.file: was sent to "007", but reads "7".')
})

test.for([
  ['scan', { axes: [{ parameter: 'rig.file', from: 1, to: 2, points: 2 }], measure: 'rig.z' }],
  ['scan', sweep(2, { measure: 'rig.file' })],
  ['monitor', { measure: 'rig.file', interval: '1s', equals: 'a' }],
  ['adaptive-scan', { parameter: 'rig.z', range: [0, 1], measure: 'rig.file', budget: 12 }],
  ['optimize', { parameters: { 'rig.file': [0, 1] }, measure: 'rig.z', goal: 'max', budget: 5 }],
])('%s says that a text is no axis or measure', async ([workflow, input]) => {
  const lab = await openLab({ rig: rigWithText() })
  const ending = lab.api.start({ workflow, input }).then(lab.settled)
  const reason = await ending.then(({ error }) => error, String)

  expect(reason).toContain('rig.file is a text')
  expect(lab.rig.ledger).toEqual([])
})

test.for(['limits', 'maxStep'])('a text can have no %s', async (key) => {
  const keys = { [key]: { 'rig.file': key === 'limits' ? [0, 1] : 1 } }
  await expect(openLab({ rig: rigWithText(), keys })).rejects.toThrow('rig.file is a text')
})

test.for(['007', '1e3', 'true', '1.50'])('%s in the lab file is that text', async (typed) => {
  const rig = rigWithText(typed)
  const yaml = `instruments: { rig: { driver: rig } }
safeState: { rig.file: ${typed}, rig.z: 01 }
interlocks: [{ parameter: rig.file, within: [${typed}, other] }]`
  const config = await parseLab(yaml, { drivers: { rig: async () => rig.driver } })
  const engine = await openEngine(config, `${scratchFolder()}/experiment.db`)

  try {
    expect([engine.description.faults, config.interlocks[0].within]).toEqual([[], [typed, 'other']])
    rig.values.file = 'other'
    await engine.tasks.stop()
    expect(rig.values).toMatchObject({ file: typed, z: 1 })
  } finally {
    await engine.close()
  }
})

test('what is typed for a text stays as typed, and all else is read as before', async () => {
  const lab = (await openLab({ rig: rigWithText() })).engine.description
  const typed = (name, text) => parseTypedInput(text, '--input', { name, lab })

  expect(typed('rig.set', '{ file: 007, z: 007 }')).toEqual({ file: '007', z: 7 })
  expect(typed('other.set', '{ file: 007 }')).toEqual({ file: 7 })
  expect(typed('survey', '{ sites: [{ set: { rig.file: True, rig.z: 1e1 } }] }')).toEqual({
    sites: [{ set: { 'rig.file': 'True', 'rig.z': 10 } }],
  })
})

test('an interlock trips on any text but its own', async () => {
  const keys = { interlocks: [{ parameter: 'rig.file', within: ['007'] }] }
  const lab = await openLab({ rig: rigWithText('007'), keys })
  expect((await lab.call('rig.set', { z: 1 })).status).toBe('completed')

  lab.rig.values.file = ''
  const { error } = await lab.call('rig.set', { z: 2 })
  expect(error).toContain('rig.file read "", and must be 007')
})

test("a model's grant covers the very text that it names", async () => {
  const replies = [...['007', '007', '7'].map((file) => moves({ file })), { text: 'Done' }]
  const lab = await openLab({ rig: rigWithText('two\nlines'), replies })
  await lab.chat()
  await lab.answer({
    kind: 'approve',
    grant: [{ tool: 'rig.set', ranges: { 'rig.file': ['007'] } }],
  })

  await expect.poll(() => lab.store.questions.open()[0]?.text).toContain('"007" → "7"')
  expect(lab.model.requests).toHaveLength(3)
  expect(JSON.stringify(lab.model.requests[0])).toContain(String.raw`rig.file \"two\\nlines\"`)
})

test('an outside agent is offered a text, and sets it', async () => {
  const lab = await servedLab({ rig: rigWithText(), keys: ALLOW_ALL })
  const { tools, call } = await lab.connect()

  const { file } = tools.find(({ name }) => name === 'rig_set').inputSchema.properties
  expect(file).toEqual({ type: 'string', description: 'A file name (at most 20 bytes)' })
  expect(await call('rig_set', { file: '1e3' })).toMatchObject({ result: { file: '1e3' } })
})

test.for(['007', 'unknown', ''])('a change from "%s" is noticed and undone', async (file) => {
  const lab = await openLab({ rig: rigWithText(file) })
  lab.rig.on.expose = async () => lab.api.pause({})
  const run = await lab.settled(await lab.approved('scan', sweep(2, { imager: 'rig' })))
  lab.rig.on.expose = async () => {}

  lab.rig.values.file = '7'
  await lab.api.resume({ run: run.id })
  expect((await lab.question()).body.differences).toMatchObject([{ was: file, now: '7' }])
  await lab.answer('restore')

  await expect.poll(() => lab.store.runs.get(run.id).status).toBe('completed')
  expect(lab.rig.values.file).toBe(file)
})

test('texts are exported as they are', async (context) => {
  const naming = defineWorkflow({
    name: 'naming',
    description: 'Takes an image under each name.',
    version: 1,
    input: z.strictObject({}),
    state: z.object({}),
    title: () => 'Naming',
    grant: async () => [
      { tool: 'rig.set', ranges: { 'rig.file': TEXTS } },
      { tool: 'rig.acquire_image', ranges: {} },
    ],
    start: () => ({}),
    async step(_, run) {
      for (const text of TEXTS) {
        const value = await run.set('rig.file', text)
        await run.acquire('rig')
        run.record({ series: 'names', position: [], values: [{ name: 'file', unit: '', value }] })
      }
      return done({})
    },
  })
  const lab = await openLab({ rig: rigWithText(), workflows: [naming] })
  const run = await lab.settled(await lab.approved('naming', {}))
  const { csv, nexus, tiff } = await readBack(context, lab, run)

  expect(csv['measurements/run_1_names.csv'].map(([first]) => first)).toEqual(['file', ...TEXTS])
  expect(nexus.entry.run_1_names.file.value).toEqual(TEXTS)
  expect(tiff.map((each) => each['fiducial/parameters']['rig.file'] ?? '')).toEqual(TEXTS)
})
