import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { backUp } from '../../main/export/backup.ts'
import { Store } from '../../main/store/store.ts'
import { workbench } from '../main/cli/workbench.ts'
import { openLab, sweep } from '../support/open-lab.ts'
import { makeRig } from '../support/rig.ts'
import { scratchFolder } from '../support/scratch.ts'
import { digestsIn, expectRefusal } from './support.ts'

const PAGE = 4096
const LOG_FRAME = 24 + PAGE

function overwrite(file, at, bytes) {
  const opened = fs.openSync(file, 'r+')
  fs.writeSync(opened, bytes, 0, bytes.length, at)
  fs.closeSync(opened)
}

const sizeOf = (file) => fs.statSync(file).size
const garbleHeader = (file) => overwrite(file, 0, Buffer.alloc(32, 'garbage'))
const zeroPages = (file, at) => overwrite(file, at - (at % PAGE), Buffer.alloc(2 * PAGE))

/** A lab that has taken two images of 128 kB, and saved a position in its notebook. */
async function usedLab() {
  const lab = await openLab()
  const field = { width: 64, height: 64, step: 0.25 }
  await lab.settled(await lab.approved('scan', sweep(2, { imager: 'rig', field })))
  await lab.call('position.save', { name: 'home' })
  return lab
}

async function closedDatabase() {
  const { database, engine } = await usedLab()
  await engine.close()
  return database
}

/** The files as a crash leaves them, with the latest commits in the log. */
async function crashedDatabase(suffixes = ['', '-wal']) {
  const { database } = await usedLab()
  const copy = join(scratchFolder(), 'experiment.db')
  for (const suffix of suffixes) fs.copyFileSync(database + suffix, copy + suffix)
  return copy
}

async function expectRefusedUntouched(database, message) {
  const rig = makeRig()
  rig.driver.connect = () => expect.unreachable('An instrument was connected.')
  const before = digestsIn(dirname(database))

  const opening = openLab({ rig, database })
  await expect(opening).rejects.toThrow(database)
  await expect(opening).rejects.toThrow(message)
  expect(digestsIn(dirname(database))).toEqual(before)
}

test.for([
  ['a garbled header', garbleHeader],
  ['its second half cut off', (file) => fs.truncateSync(file, sizeOf(file) / 2)],
  ['zeroed pages among its tables', (file) => zeroPages(file, 30 * PAGE)],
])('a database with %s is refused before any instrument is connected', async ([, damage]) => {
  const database = await closedDatabase()
  damage(database)

  await expectRefusedUntouched(database, /damaged\. Put a backup in its place/)
})

test.for([
  ['a garbled header', garbleHeader],
  ['zeroed pages', (log) => zeroPages(log, Math.floor(sizeOf(log) / 2))],
  ['one changed byte', (log) => overwrite(log, 32 + 90 * LOG_FRAME + 2000, Buffer.of(0xa5))],
])('a log with %s is refused, where SQLite would forget what was sent', async ([, damage]) => {
  const database = await crashedDatabase()
  damage(`${database}-wal`)

  await expectRefusedUntouched(database, /-wal, is damaged.*resume no run/)
  await expect(backUp(database, join(scratchFolder(), 'copy.db'))).rejects.toThrow('is damaged')
})

test('a log is not thrown away because its database has been emptied', async () => {
  const database = await crashedDatabase()
  fs.truncateSync(database)

  await expectRefusedUntouched(database, /is empty or missing, but its log is there/)
})

test.for([
  ['is whole', () => {}],
  ['ends in mid-frame', (log) => fs.truncateSync(log, sizeOf(log) - 100)],
  ['has its last commit torn', (log) => overwrite(log, sizeOf(log) - 600, Buffer.alloc(512, 1))],
])('a log that %s, as after a power cut, is opened', async ([, tear]) => {
  const database = await crashedDatabase()
  tear(`${database}-wal`)

  const { store } = await openLab({ database })
  expect(store.runs.get(1).status).toBe('completed')
})

test.for([
  ['was deleted', (log) => fs.rmSync(log)],
  ['was cut short', (log) => fs.truncateSync(log, Math.floor(sizeOf(log) * 0.8))],
])('a log that %s after its commits were made is refused, until told', async ([, lose]) => {
  const database = await crashedDatabase(['', '-wal', '.mark'])
  lose(`${database}-wal`)
  await expectRefusedUntouched(database, /lost its latest commits.*delete .*\.mark.*resume no run/)

  fs.rmSync(`${database}.mark`)
  const { engine } = await openLab({ database })
  await engine.close()
  expect(fs.readdirSync(dirname(database))).not.toContain('experiment.db.mark')
})

test('a database that was moved away after a crash makes room for a new one', async () => {
  const database = await crashedDatabase(['.mark'])
  const lab = await (await openLab({ database })).reopen()

  expect((await lab.call('rig.set', { z: 1 })).id).toBe(1)
})

function enlarge(database) {
  const padded = new Store(database)
  padded.sql('INSERT INTO cachedReplies VALUES (?, 0, 0, ?)').run('padding', 'x'.repeat(17e6))
  const { rootpage } = padded.sql("SELECT rootpage FROM sqlite_schema WHERE name = 'calls'").get()
  padded.close()
  return { callsAt: (rootpage - 1) * PAGE }
}

test('a large file with a damaged record is refused too', async () => {
  const database = await closedDatabase()
  overwrite(database, enlarge(database).callsAt, Buffer.alloc(PAGE))

  await expectRefusedUntouched(database, /damaged\. Put a backup in its place/)
})

test.for([
  ['a garbled header', garbleHeader],
  ['zeroed pages', (file) => zeroPages(file, 4 * PAGE)],
])('with %s in the notebook, no image is taken without its calibration', async ([, damage]) => {
  const database = await closedDatabase()
  const notebook = join(dirname(database), 'fiducial-notebook.sqlite')
  damage(notebook)
  const before = fs.readFileSync(notebook)

  const lab = await openLab({ database })
  for (const [tool, input] of [
    ['rig.acquire_image', {}],
    ['position.save', { name: 'other' }],
    ['memory.save', { text: 'The slit is 20 um' }],
  ]) {
    const { error } = await lab.call(tool, input)
    expect(error).toMatch(/notebook\.sqlite: .* The file is damaged\. Put a backup/)
  }

  await lab.engine.close()
  expect(lab.rig.ledger).toEqual([])
  expect(fs.readFileSync(notebook).equals(before)).toBe(true)
})

test('the command line says it in one line', async () => {
  const database = await closedDatabase()
  zeroPages(database, 30 * PAGE)

  const ended = await workbench().fiducial('call', 'scope.acquire_image', '--db', database)
  expectRefusal(ended, 2, database, 'The file is damaged')
})
