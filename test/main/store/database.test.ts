import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { changesAfter } from '../../../main/store/feed.ts'
import { Store } from '../../../main/store/store.ts'
import { openLab, sweep } from '../../support/open-lab.ts'
import { once } from '../../support/rig.ts'
import { scratchFolder } from '../../support/scratch.ts'

function fileMadeBy(make) {
  const file = join(scratchFolder(), 'experiment.db')
  make(file)
  return file
}

function runSql(file, sql) {
  new Sqlite(file).exec(sql).close()
}

test.each([
  [
    'from a newer version',
    (file) => {
      new Store(file).close()
      runSql(file, 'PRAGMA user_version = 999')
    },
    /newer Fiducial/,
  ],
  ["of another program's", (file) => runSql(file, 'CREATE TABLE notes (a)'), /another program/],
  ['that is no database', (file) => writeFileSync(file, 'x,y\n'.repeat(99)), /not a database/],
])('a file %s is refused untouched', (_name, make, message) => {
  const file = fileMadeBy(make)
  const before = readFileSync(file)

  expect(() => new Store(file)).toThrow(message)
  expect(readFileSync(file).equals(before)).toBe(true)
})

test('every commit is synced to a write-ahead log', async () => {
  const { store } = await openLab()
  expect(store.sql('PRAGMA journal_mode').get()).toEqual({ journal_mode: 'wal' })
  expect(store.sql('PRAGMA synchronous').get()).toEqual({ synchronous: 2 })
})

test("no action is sent while the database can't be written", async () => {
  const lab = await openLab()
  const run = await lab.api.call({ tool: 'rig.set', input: { z: 1 } })
  await lab.settled(run)
  const setReadOnly = (flag) => lab.store.sql(`PRAGMA query_only = ${flag}`).run()

  // The disk fails between a call's being accepted and its being sent.
  once(lab.rig, 'read', async () => {
    setReadOnly(1)
    setTimeout(setReadOnly, 50, 0)
    return 1
  })
  expect((await lab.call('rig.set', { z: 2 })).error).toContain("experiment.db can't be written")
  expect(lab.rig.ledger).toEqual(['z=1'])
})

test('a full disk leaves a failed call to be tried again by the next resume', async () => {
  const lab = await openLab()
  const setReadOnly = (flag) => lab.store.sql(`PRAGMA query_only = ${flag}`).run()
  once(lab.rig, 'write', () => Promise.reject(new Error('Jammed.')))
  const run = await lab.settled(await lab.approved('scan', sweep(1)))

  once(lab.rig, 'read', async () => {
    setReadOnly(1)
    setTimeout(setReadOnly, 50, 0)
    return 0
  })
  expect((await lab.resume(run)).error).toContain("can't be written")
  expect((await lab.resume(run)).status).toBe('completed')
})

test('an outcome is kept until the database takes it, and the next move waits', async () => {
  const lab = await openLab()
  const setReadOnly = (flag) => lab.store.sql(`PRAGMA query_only = ${flag}`).run()
  once(lab.rig, 'write', async (name, target) => {
    lab.rig.values[name] = target
    setReadOnly(1)
  })
  const run = await lab.approved('scan', sweep(2))

  for await (const event of await lab.api.events({ after: 0 })) {
    if (event.kind === 'delay') break
  }
  expect(lab.rig.ledger).toEqual(['z=1'])
  setReadOnly(0)
  expect((await lab.settled(run)).status).toBe('completed')
  expect(lab.rig.ledger).toEqual(['z=1', 'z=2'])
})

test('a frame of several chunks and channels comes back bit for bit', async () => {
  const { store } = await openLab()
  const channels = ['Fe', 'Zn'].map((name, offset) => {
    return {
      name,
      pixels: Float32Array.from({ length: 700 * 500 }, (_, i) => Math.tan(i + offset)),
    }
  })
  channels[0].pixels[7] = Number.NaN
  const frame = { width: 700, height: 500, geometry: null, dtype: 'float32', channels }
  const origin = { run: null, step: null, source: 'test', settings: {}, parameters: {}, labels: {} }

  const { id } = store.frames.insert(await store.frames.stage(frame, origin))
  const bytesOf = ({ name, pixels }) => [name, Buffer.from(pixels.buffer).toString('base64')]
  expect((await store.frames.load(id)).channels.map(bytesOf)).toEqual(channels.map(bytesOf))
})

test('following the feed from any point ends with the rows that a reload shows', async () => {
  const lab = await openLab()
  const axes = [{ parameter: 'rig.z', from: 0, to: 1, points: 200 }]
  const run = await lab.settled(await lab.approved('scan', { axes, measure: 'rig.signal' }))
  const calls = new Map()

  for (let seq = 0; seq < lab.store.seq; ) {
    const changes = changesAfter(lab.store, seq)
    for (const call of changes.calls) calls.set(call.id, call)
    seq = changes.seq
  }
  expect([...calls.values()]).toEqual((await lab.api.record({ run: run.id })).calls)
  expect(calls.size).toBe(400)
})
