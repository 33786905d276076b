/** Reading an engine's database from outside. */
import { copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { NO_ROWS } from '../../main/store/feed.ts'
import { Store } from '../../main/store/store.ts'
import { digestOf } from './instrument.ts'

/** The calls that are committed as started at this instant. */
export function startedCallsIn(folder) {
  const sqlite = new Sqlite(join(folder, 'experiment.db'), { readonly: true })
  const calls = sqlite.prepare(`SELECT id, tool, sent FROM calls WHERE status = 'started'`).all()
  sqlite.close()
  return calls.map((call) => ({ ...call, sent: JSON.parse(call.sent) }))
}

/** What a dead engine left. A copy is read, so that the next engine has the log to recover. */
export async function remainsIn(folder) {
  const copy = join(folder, 'copy')
  rmSync(copy, { recursive: true, force: true })
  mkdirSync(copy)

  for (const name of ['experiment.db', 'experiment.db-wal']) {
    if (existsSync(join(folder, name))) copyFileSync(join(folder, name), join(copy, name))
  }

  const store = new Store(join(copy, 'experiment.db'))
  try {
    return await read(store)
  } finally {
    store.close()
  }
}

async function read(store) {
  const tables = Object.keys(NO_ROWS).map((name) => [name, store[name].where('true ORDER BY id')])
  const rows = Object.fromEntries(tables)

  const digests = new Map()
  for (const { id } of rows.frames) {
    digests.set(id, await store.frames.load(id).then(digestOf, (error) => error.message))
  }

  const damage = [
    ...store.sql('PRAGMA integrity_check').all(),
    ...store.sql('PRAGMA foreign_key_check').all(),
  ].filter((row) => row.integrity_check !== 'ok')

  const strayPixels = store.sql('SELECT frame FROM pixels EXCEPT SELECT id FROM frames').all()
  return { ...rows, digests, damage, strayPixels }
}
