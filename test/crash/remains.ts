/** Reading an engine's database from outside. */
import { copyFileSync, existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { NO_ROWS } from '../../main/store/feed.ts'
import { Store } from '../../main/store/store.ts'
import { digestOf } from './instrument.ts'

const SAFE_RECORDS = `SELECT status, startedAt FROM calls
  WHERE run IN (SELECT id FROM runs WHERE title LIKE 'Safe state:%')`

/** The calls that are committed as started at this instant. */
export function startedCallsIn(folder) {
  const calls = peek(folder, `SELECT id, tool, sent FROM calls WHERE status = 'started'`)
  return calls.map((call) => ({ ...call, sent: JSON.parse(call.sent) }))
}

/** The job's status at this instant, if it has begun. */
export function statusIn(folder) {
  return peek(folder, 'SELECT status FROM runs WHERE id = 1')[0]?.status
}

export function safeRecordsIn(folder) {
  return peek(folder, SAFE_RECORDS)
}

function peek(folder, query) {
  const sqlite = new Sqlite(join(folder, 'experiment.db'), { readonly: true })
  try {
    // An engine can be killed before it has made its tables.
    const isMade = sqlite.prepare(`SELECT 1 FROM sqlite_schema WHERE name = 'runs'`).get()
    return isMade ? sqlite.prepare(query).all() : []
  } finally {
    sqlite.close()
  }
}

/** What a dead engine left. A copy is read, so that the next engine has the log to recover. */
export async function remainsIn(folder) {
  const copy = join(folder, 'copy')
  rmSync(copy, { recursive: true, force: true })
  mkdirSync(copy)

  for (const name of ['experiment.db', 'experiment.db-wal']) {
    if (existsSync(join(folder, name))) copyFileSync(join(folder, name), join(copy, name))
  }

  symlinkSync(join(folder, 'experiment.db.frames'), join(copy, 'experiment.db.frames'), 'junction')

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

  return { ...rows, digests, damage, safeRecords: store.sql(SAFE_RECORDS).all() }
}
