import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'
import { entriesOf, withEdit } from '../../../main/lab/edit/edits.ts'
import { parseLab } from '../../../main/lab/file/read-lab.ts'
import { Notebook } from '../../../main/store/notebook.ts'
import { writeFiles } from '../../support/child-process.ts'
import { openLab, sweep } from '../../support/open-lab.ts'
import { makeRig } from '../../support/rig.ts'
import { scratchFolder } from '../../support/scratch.ts'

const DRIVER = `
import { ContactLost, defineDriver, z } from '${new URL('../../../main/index.ts', import.meta.url)}'

const Secret = z.string().meta({ secret: true })

export default defineDriver({
  options: z.looseObject({
    login: Secret.min(3).optional(),
    units: z.array(z.union([z.number(), z.object({ unlock: Secret.default('') })])).optional(),
  }),
  async connect({ login, pass }, { log }) {
    log('Sent ' + login)
    const read = async () => {
      throw new ContactLost('No answer to ' + pass)
    }
    return {
      description: 'A safe',
      parameters: { level: { kind: 'number', description: 'Level', read } },
      tools: [{ name: 'who', description: 'Who', input: z.object({}), run: async () => ({ login }) }],
    }
  },
})`

const SECRETS = {
  login: 'hunter-login',
  units: [1, { unlock: 'hunter-unit' }],
  pass: 'hunter-pass',
  passphrase: 'hunter phrase',
  pin: 7319,
  args: ['--pass', 'hunter-flag', '--pin=7319'],
}
const PLAIN = { bypass: 'valve-one', passes: 300, spin: 'parallel', lamp: { pin: 13 } }

async function labWithOwnDriver() {
  const folder = scratchFolder()
  writeFiles(folder, { 'safe.js': DRIVER, 'package.json': '{ "type": "module" }' })
  const content = { instruments: { safe: { driver: './safe.js', ...SECRETS, ...PLAIN } } }
  const config = await parseLab(JSON.stringify(content), { file: join(folder, 'lab.yaml') })
  return { content, config }
}

test('neither the record nor Setup has what is marked or named as a secret', async () => {
  const { content, config } = await labWithOwnDriver()
  const [{ value: shown }] = entriesOf(content, 'instruments')

  for (const entry of [config.recorded.instruments.safe, shown]) {
    expect(JSON.stringify(entry)).not.toMatch(/hunter|7319/)
    expect(entry).toMatchObject(PLAIN)
  }

  const change = (value) =>
    withEdit(content, { action: 'change', section: 'instruments', name: 'safe', value })
  expect(change({ ...shown, passes: 4 }).instruments.safe).toMatchObject(SECRETS)
  expect(() => change({ ...shown, login: 'another' })).toThrow('login holds a secret')
})

test("a user's driver can't say a secret in its log, its errors or its results", async () => {
  const { config } = await labWithOwnDriver()
  const log = []
  const safe = await config.instruments[0].connect({ log: (text) => log.push(text) })

  expect(log).toEqual(['Sent [hidden]'])
  expect(await safe.tools[0].run({})).toEqual({ login: '[hidden]' })
  await expect(safe.parameters.level.read()).rejects.toMatchObject({
    name: 'ContactLost',
    message: 'No answer to [hidden]',
  })
})

test('a run that was recorded with a secret goes on unasked, and the secret leaves its record', async () => {
  const rig = makeRig()
  rig.driver.options = z.object({ pass: z.string(), login: z.string().meta({ secret: true }) })
  const entry = { driver: 'rig', pass: 'hunter-pass', login: 'hunter-login' }
  const before = await openLab({ rig, keys: { instruments: { rig: entry } } })
  const run = await before.settled(await before.api.start({ workflow: 'scan', input: sweep(2) }))

  const recordWith = (pass) =>
    JSON.stringify({ instruments: { rig: { ...entry, pass } }, models: [] })
  before.store.sql('UPDATE labs SET content = ?').run(recordWith('hunter-pass'))
  before.store.sql('INSERT INTO labs (content) VALUES (?)').run(recordWith('hunter-older'))

  const lab = await before.reopen()
  await lab.answer('approve')
  expect((await lab.settled(run)).status).toBe('completed')
  expect(JSON.stringify(lab.store.sql('SELECT content FROM labs').all())).not.toContain('hunter')
})

test('a calibration that was kept under a setup with a secret still holds, for that setup alone', () => {
  const notebook = new Notebook(join(scratchFolder(), 'a.db'))
  onTestFinished(() => notebook.close())
  const of = (cam) =>
    notebook.calibrationsOf({ lab: '', imager: 'cam', setup: JSON.stringify({ cam }) })
  of({ args: ['--pin=7319'], gain: 2, pass: 'hunter' }).keep({ residual: 0.25 })

  expect(of({ args: ['--pin=••••••'], gain: 3 }).current()).toBeUndefined()
  expect(of({ args: ['--pin=••••••'], gain: 2 }).current()).toMatchObject({ residual: 0.25 })
})
