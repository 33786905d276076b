import { closeSync, openSync, readdirSync, readFileSync, writeFileSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { backUp } from '../../../main/export/backup.ts'
import { NOTEBOOK, Notebook } from '../../../main/store/notebook.ts'
import { openDatabase } from '../../../main/store/open-database.ts'
import { openLab, sweep } from '../../support/open-lab.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { workbench } from '../cli/workbench.ts'

test('a copy made in mid-run can be opened, and has its notebook', async () => {
  const lab = await openLab()
  const notebook = new Notebook(lab.database)
  notebook.calibrationsOf({ lab: '', imager: 'rig', setup: '{}' }).keep({ residual: 0.25 })
  await lab.approved(
    'scan',
    sweep(50, { imager: 'rig', field: { width: 8, height: 8, step: 0.05 } }),
  )
  await lab.sent('z=5')

  const folder = scratchFolder()
  const made = await backUp(lab.database, join(folder, 'monday.db'))
  await lab.api.stop()
  notebook.close()

  expect(readdirSync(folder).sort()).toEqual([
    'monday.db',
    'monday.db.frames',
    'monday.notebook.sqlite',
  ])
  const kept = openDatabase(made.notebook, NOTEBOOK)
  expect(kept.prepare('SELECT measured FROM calibrations').pluck().get()).toContain('0.25')
  kept.close()

  const copy = await openLab({ database: made.database })
  expect(copy.store.runs.get(1).status).toMatch(/interrupted|waiting/)
  expect((await copy.store.frames.load(4)).channels[0].pixels[0]).toBe(104)
})

test('a backup overwrites nothing, and a damaged database leaves no copy', async () => {
  const lab = await openLab()
  await lab.call('rig.set', { z: 1 })
  const page = lab.store
    .sql("SELECT rootpage FROM sqlite_schema WHERE name = 'calls'")
    .pluck()
    .get()
  await lab.engine.close()

  const folder = scratchFolder()
  writeFileSync(join(folder, 'old.db'), 'mine')
  await expect(backUp(lab.database, join(folder, 'old.db'))).rejects.toThrow('exists already')

  const file = openSync(lab.database, 'r+')
  writeSync(file, Buffer.alloc(4096, 0xee), 0, 4096, (page - 1) * 4096)
  closeSync(file)
  await expect(backUp(lab.database, join(folder, 'new.db'))).rejects.toThrow('was not backed up')

  expect(readdirSync(folder)).toEqual(['old.db'])
  expect(readFileSync(join(folder, 'old.db'), 'utf8')).toBe('mine')
})

test('the commands need only the database, and no instrument', async () => {
  const lab = await openLab()
  await lab.call('rig.acquire_image', {})
  await lab.engine.close()
  const { fiducial, folder } = workbench({ scope: { driver: 'left-at-the-beamline' } })

  const copied = await fiducial('backup', '--db', lab.database, '--out', 'copy.db', '--json')
  expect(copied.json).toMatchObject({ notebook: null })

  const made = await fiducial('export', '1', '--db', 'copy.db', '--out', 'home', '--json')
  expect(made).toMatchObject({ code: 0, json: { run: 1, status: 'completed', frames: 1 } })
  expect(readFileSync(made.json.report, 'utf8')).toContain('Frame 1')

  const missing = await fiducial('export', '1', '--db', 'typo.db', '--out', 'other')
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining('no database at') })
  expect(readdirSync(folder).sort()).toEqual(['copy.db', 'copy.db.frames', 'home', 'lab.yaml'])
})

test('a backup and an export from other processes are whole while a series is being written', async () => {
  const { fiducial, serve, folder } = workbench({ approval: { '*': 'allow' } })
  const { api } = await serve()
  const input = { count: 100_000, intervalMs: 20, width: 3.2, height: 3.2, step: 0.1 }
  await api.call({ tool: 'scope.acquire_series', input })
  await expect.poll(async () => (await api.overview()).frames.length).toBe(1)

  const [copied, exported] = await Promise.all([
    fiducial('backup', '--out', 'stick/copy.db', '--json'),
    fiducial('export', '1', '--out', 'home', '--json'),
  ])
  expect(copied).toMatchObject({ code: 0, json: { damaged: [] } })
  expect(exported).toMatchObject({ code: 0, json: { status: 'running', damaged: [] } })
  await api.stop()

  const { store } = await openLab({ database: join(folder, 'stick/copy.db') })
  const { count, last } = store.calls.get(1).result
  expect(store.frames.where('true')).toHaveLength(count)
  expect((await store.frames.load(last)).width).toBe(32)
})
