import { cpSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'

const CHUNK_BYTES = 2 ** 20

/**
 * Copies the kept experiment of format 1 to `database`. It adds `more` frames of 2 MB as that format
 * stored them, with ids from 1001, each filled with its number from 1.
 */
export function oldExperiment(database, more = 0) {
  cpSync(join(import.meta.dirname, '1', 'experiment.db'), database)
  const sqlite = new Sqlite(database)
  const addRow = sqlite.prepare(
    `INSERT INTO frames VALUES (?, NULL, NULL, 2048, 1024, 'null', 'uint8', '["a"]', 'x', '{}', '{}', '{}', 0)`,
  )
  const addPixels = sqlite.prepare('INSERT INTO pixels VALUES (?, 0, ?, ?)')

  sqlite.transaction(() => {
    for (let number = 1; number <= more; number++) {
      addRow.run(1000 + number)
      for (const offset of [0, CHUNK_BYTES]) {
        addPixels.run(1000 + number, offset, Buffer.alloc(CHUNK_BYTES, number))
      }
    }
  })()
  sqlite.close()
  return database
}
