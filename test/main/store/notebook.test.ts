import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { parseLab } from '../../../main/lab/file/read-lab.ts'
import { imagerKey } from '../../../main/lab/imager-key.ts'
import { Notebook } from '../../../main/store/notebook.ts'
import { Store } from '../../../main/store/store.ts'
import { openLab } from '../../support/open-lab.ts'
import { scratchFolder } from '../../support/scratch.ts'

const KEY = { lab: '', imager: 'scope', setup: '{}' }
const measured = (residual) => ({ unit: 'um', residual })

function open(database = join(scratchFolder(), 'monday.db')) {
  const notebook = new Notebook(database)
  onTestFinished(() => notebook.close())
  return { notebook, calibrations: notebook.calibrationsOf(KEY) }
}

test('is made at its first entry, which another experiment in the folder sees at once', () => {
  const folder = scratchFolder()
  const [monday, tuesday] = [open(join(folder, 'monday.db')), open(join(folder, 'tuesday.db'))]

  expect(tuesday.calibrations.current()).toBeUndefined()
  expect(existsSync(tuesday.notebook.file)).toBe(false)

  monday.calibrations.keep(measured(0.1))
  expect(tuesday.calibrations.current()).toMatchObject(measured(0.1))
})

test("a preset is one lab's, for one workflow, in every experiment of the folder", () => {
  const folder = scratchFolder()
  const [monday, tuesday] = ['monday.db', 'tuesday.db'].map(
    (name) => open(join(folder, name)).notebook,
  )
  monday.presetsOf('').save('survey', 'Night', { times: 2 })
  monday.presetsOf('').save('survey', 'night', { times: 3 })

  expect(tuesday.presetsOf('').of('survey')).toEqual([{ name: 'night', input: { times: 3 } }])
  expect([tuesday.presetsOf('').of('scan'), tuesday.presetsOf('other.yaml').of('survey')]).toEqual([
    [],
    [],
  ])

  tuesday.presetsOf('').delete('survey', 'NIGHT')
  expect(monday.presetsOf('').of('survey')).toEqual([])
})

test('the latest calibration counts, and dropping it brings back no older one and erases none', () => {
  const { notebook, calibrations } = open()
  calibrations.keep(measured(0.1))
  calibrations.keep(measured(0.2))
  expect(calibrations.current()).toMatchObject({ id: 2, residual: 0.2 })

  calibrations.drop()
  expect(calibrations.current()).toBeUndefined()

  const sqlite = new Sqlite(notebook.file, { readonly: true })
  expect(sqlite.prepare('SELECT count(measured) FROM calibrations').pluck().get()).toBe(2)
  sqlite.close()
})

test("a calibration belongs to one lab file's imager, as it was set up", async () => {
  const { notebook } = open()
  const folder = scratchFolder()
  async function calibrationsIn(name, entry, more = '') {
    const file = join(folder, name)
    const config = await parseLab(`instruments: { scope: { ${entry} } }\n${more}`, { file })
    return notebook.calibrationsOf(imagerKey(config, notebook.file, 'scope'))
  }
  const driver = 'driver: simulated-microscope'
  const own = await calibrationsIn('a.yaml', `${driver}, seed: 2`)
  own.keep(measured(0.1))

  const edited = await calibrationsIn('a.yaml', `seed: 2, ${driver}`, 'limits: { scope.z: [0, 1] }')
  expect(edited.current()).toMatchObject(measured(0.1))
  expect((await calibrationsIn('b.yaml', `${driver}, seed: 2`)).current()).toBeUndefined()
  expect((await calibrationsIn('a.yaml', `${driver}, bayer: true`)).current()).toBeUndefined()

  const slower = await calibrationsIn('a.yaml', `${driver}, seed: 3, timeoutMs: 9000`)
  expect(slower.current()).toMatchObject(measured(0.1))
  slower.drop()
  expect(own.current()).toBeUndefined()
})

test('a newer notebook is left untouched, and no image is taken with a geometry in doubt', async () => {
  const database = join(scratchFolder(), 'monday.db')
  const { notebook, calibrations } = open(database)
  calibrations.keep(measured(0.1))
  notebook.close()

  const sqlite = new Sqlite(notebook.file)
  sqlite.pragma('user_version = 99')
  sqlite.close()
  const before = readFileSync(notebook.file)

  const lab = await openLab({ database })
  const { error } = await lab.call('rig.acquire_image', {})
  expect(error).toMatch(/fiducial-notebook.sqlite: .* written by a newer Fiducial/)
  expect(lab.rig.ledger).toEqual([])
  expect(readFileSync(notebook.file).equals(before)).toBe(true)
})

test("is not mistaken for an experiment's database", () => {
  const { notebook, calibrations } = open()
  calibrations.keep(measured(0.1))
  expect(() => new Store(notebook.file)).toThrow(/It was not changed/)
})
