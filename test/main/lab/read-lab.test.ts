// biome-ignore-all lint/suspicious/noTemplateCurlyInString: lab files write variables this way
import { writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { parseLab, readLab } from '../../../main/lab/file/read-lab.ts'
import { MAX_LAB_FILE_BYTES } from '../../../main/lab/locations.ts'
import { scratchFolder } from '../../support/scratch.ts'

/** A driver whose instrument is what it was given. */
const echo = {
  options: z.strictObject({
    path: z.string().optional(),
    baud: z.int().default(9600),
    echo: z.boolean().optional(),
    axes: z.array(z.strictObject({ tolerance: z.number() })).optional(),
    home: z.union([z.literal('never'), z.strictObject({ speed: z.number() })]).optional(),
  }),
  connect: async (options, context) => ({ options, context }),
}
const drivers = { echo: async () => echo }

const LAB = `instruments:
  stage:
    driver: echo
    baud: 115200
limits:
  stage.z: [-20.5, 20]
safeState: { stage.lamp: off, stage.z: 0 }
approval:
  stage.set: ask
  "*": allow
  stage.home: deny
`

const parse = (text) => parseLab(text, { drivers })
const stage = (keys) => `instruments:\n  stage:\n    driver: echo\n    ${keys}\n`
const model = (keys) => `models: [{ provider: openai-compatible, baseUrl: "http://h/v1", ${keys} }]`
const connect = (lab) => lab.instruments[0].connect({ stateFile: 'state.json' })

function saved(content) {
  const file = join(scratchFolder(), 'beamline.yaml')
  writeFileSync(file, content)
  return file
}

afterEach(() => vi.unstubAllEnvs())

test('reads every section, and keeps the order of approval rules', async () => {
  const file = saved(LAB)
  const lab = await readLab(file, { drivers })

  expect(lab).toMatchObject({
    name: 'beamline',
    file,
    limits: { 'stage.z': [-20.5, 20] },
    safeState: { 'stage.lamp': 'off', 'stage.z': 0 },
    approval: [
      { pattern: 'stage.set', verdict: 'ask' },
      { pattern: '*', verdict: 'allow' },
      { pattern: 'stage.home', verdict: 'deny' },
    ],
  })
  expect((await connect(lab)).options).toEqual({ baud: 115200 })
  expect(lab.errorAt(['limits', 'stage.z'], 'No.').message).toBe(`${file}, line 6: No.`)
})

test('the built-in lab has one simulated microscope', async () => {
  expect(await readLab(null)).toMatchObject({
    file: null,
    instruments: [{ name: 'scope', driver: 'simulated-microscope' }],
  })
})

test('resolves paths against the file, and ~ against the home folder', async () => {
  const file = saved(LAB)
  const { context } = await connect(await readLab(file, { drivers }))

  expect(context.resolvePath('./a b.tif')).toBe(join(file, '..', 'a b.tif'))
  expect(context.resolvePath('~/a.tif')).toBe(join(homedir(), 'a.tif'))
  expect(context.resolvePath('~a.tif')).toBe(join(file, '..', '~a.tif'))
})

test.each([
  ['a byte order mark', `\ufeff${LAB}`],
  ['CRLF', LAB.replaceAll('\n', '\r\n')],
  ['CR', LAB.replaceAll('\n', '\r')],
  ['no-break spaces', LAB.replaceAll('  ', '\u00a0\u00a0').replaceAll(': ', ':\u00a0')],
  ['empty sections', `${LAB}models:\ninterlocks: []\nmcpServers: {}\nskills:\n`],
  ['JSON indented by tabs', JSON.stringify((await parse(LAB)).recorded, null, '\t')],
])('reads the same lab from a file with %s', async (_, text) => {
  const { limits, safeState, approval } = await parse(LAB)
  expect(await readLab(saved(text), { drivers })).toMatchObject({ limits, safeState, approval })
})

test('takes a Windows path as it is, bare or in single quotes', async () => {
  for (const path of ['C:\\temp\\new.tif', "'C:\\temp\\new.tif'", '"C:\\\\temp\\\\new.tif"']) {
    const { options } = await connect(await parse(stage(`path: ${path}`)))
    expect(options.path).toBe('C:\\temp\\new.tif')
  }
})

describe('variables', () => {
  test('stand for numbers and switches, also inside brackets', async () => {
    vi.stubEnv('LOW', '-2.5')
    vi.stubEnv('ON', 'true')
    const lab = await parse(`${stage('echo: ${ON}')}limits: { stage.z: [\${LOW}, 3] }`)

    expect(lab.limits).toEqual({ 'stage.z': [-2.5, 3] })
    expect((await connect(lab)).options.echo).toBe(true)
  })

  test('stay text where text is expected, as do bare numbers', async () => {
    vi.stubEnv('KEY', '007')
    const lab = await parse(model('model: 3.50, apiKey: ${KEY}'))
    expect(lab.models[0]).toMatchObject({ model: '3.50', apiKey: '007' })
  })

  test("can't add YAML or further variables", async () => {
    const text = 'x }]\napproval: { "*": allow } # ${HOME} $&'
    vi.stubEnv('NAME', text)
    const lab = await parse(model('model: ${NAME}'))

    expect(lab.models[0].model).toBe(text)
    expect(lab.approval).toEqual([])
  })

  test('are not quoted in an error', async () => {
    vi.stubEnv('KEY', 'sk-secret')
    const error = await parse(stage('baud: ${KEY}')).catch((error) => error)
    expect(error.message).toMatch(/line 4.*Expected a number/)
    expect(error.message).not.toContain('sk-secret')
  })
})

test('records the lab without keys, and with variables unexpanded', async () => {
  vi.stubEnv('NAME', 'private')
  const { recorded } = await parse(
    stage('path: tcp://me:pass@rig/a?token=t') +
      model('model: ${NAME}, apiKey: sk-1, contextTokens: 8000'),
  )

  expect(recorded.instruments.stage.path).toBe('tcp://rig/a')
  expect(recorded.models).toEqual([
    {
      provider: 'openai-compatible',
      baseUrl: 'http://h/v1',
      model: '${NAME}',
      contextTokens: 8000,
    },
  ])
})

test.each([
  ['\nlimit:\n  a.z: [0, 1]', /line 2: limit: Unknown key. Did you mean "limits"\?$/],
  ['SAFESTATE: {}', /Did you mean "safeState"/],
  ['colour: red', /Known here: instruments, limits/],
  [stage('buad: 1'), /line 4: instruments.stage.buad: .*"baud"/],
  [stage('axes:\n      - tolerance: 1\n      - tolerence: 1'), /line 6: .*axes\[1\].*"tolerance"/],
  [stage('home: { sped: 1 }'), /line 4: .*home.sped: .*"speed"/],
  [model('modle: m'), /models\[0\].modle: .*"model"/],
  [
    'instruments:\n  s:\n    driver: ecko',
    /line 3: There is no driver "ecko". Did you mean "echo"/,
  ],
  ['instruments:\n  s: { driver: constructor }', /no driver "constructor"/],
  ['instruments:\n  s: { baud: 1 }', /line 2: instruments.s.driver: This key is missing/],
  ['instruments:\n  a.b: { driver: echo }', /line 2: .*no dots/],
  ['instruments:\n  image: { driver: echo }', /line 2: .*taken by the image tools/],
  ['limits:\n  a.x: [0, 1]\n  a.z: [5, -5]', /line 3: limits.a.z: The low limit is above/],
  ['limits:\n  a.z: [-1,5, 1,5]', /line 2: .*1.5, not 1,5/],
  ['limits:\n  a.z: [0, 5 um]', /line 2: .*no quotes, unit or comma/],
  ['limits:\n  a.z: [0, .nan]', /line 2: .*finite/],
  ['limits:\n  a.z:', /line 2: .*\[low, high\]/],
  ['limits:\n  a.z: [0, 1]\n  a.z: [0, 9]', /line 3: This key is given twice/],
  [stage('axes: [{ tolerance: 0,5 }]'), /line 4: .*1.5, not 1,5/],
  ['safeState:\n  a.lamp:', /line 2: .*a number, or one of/],
  ['approval:\n  a.set: yes', /line 2: .*allow or ask or deny/],
  ['approval:\n  *.set: deny', /line 2: .*needs quotes/],
  ['approval:\n  *: deny', /line 2: .*needs quotes/],
  ['skills: ./skills', /line 1: skills: .*list/],
  ['interlocks:\n  - { parameter: a.t, withn: [0, 1] }', /line 2: .*Did you mean "within"/],
  ['interlocks:\n  - { parameter: a.t, within: [1, 0] }', /line 2: .*low limit is above/],
  ['interlocks:\n  - { parameter: a.t, within: [0, 1], resumeAfter: 30 }', /with its unit/],
  ['interlocks:\n  - { parameter: a.t, within: [0, 1], resumeWithin: [0, 2] }', /inside `within`/],
  ['budget: { exposure: 5 weeks }', /with its unit/],
  ['web:\n  search: { provider: google, engineId: e1 }', /line 2: .*ended.*provider: serper/],
  ['web:\n  read: { provider: direct, allowPrivate: [10.0.0.0/33] }', /line 2: .*a range/],
  ['safeState:\n  a.z: ${FIDUCIAL_UNSET}', /line 2: .*FIDUCIAL_UNSET is not set/],
  [stage('path: ${A:-b}'), /line 4: .*Write a variable as/],
  [stage('path: "C:\\temp\\new.tif"'), /line 4: .*single quotes/],
  [stage('path: "C:\\data\\a.tif"'), /line 4: .*single quotes/],
  ['limits:\n\ta.z: [0, 1]', /line 2: .*tab/],
  ['limits: {}\n---\nlimits: {}', /line 2: A second document/],
  ['```yaml\nlimits: {}\n```', /line 1: Remove the ```/],
  ['limits: &a { b: *a }', /circular/],
  ['# nothing\n', /is empty/],
  ['- a', /isn't a lab file/],
])('refuses %j, and names the cause', async (text, message) => {
  const error = await parse(text).catch((error) => error)
  expect(error).toBeInstanceOf(InputError)
  expect(error.message).toMatch(message)
})

test('refuses a file that is missing, a folder, too large or not UTF-8', async () => {
  await expect(readLab(join(scratchFolder(), 'no.yaml'))).rejects.toThrow(/no.yaml: .*no such file/)
  await expect(readLab(scratchFolder())).rejects.toThrow(/a folder/)
  await expect(readLab(saved('#'.repeat(MAX_LAB_FILE_BYTES + 1)))).rejects.toThrow(/limit of 1 MB/)
  await expect(readLab(saved(Buffer.from(`\ufeff${LAB}`, 'utf16le')))).rejects.toThrow(/UTF-8/)
})
