/** Inside the engine: kills it at those moments that can't be seen from outside. */
import { writeSync } from 'node:fs'
import Sqlite from 'better-sqlite3'

const moment = JSON.parse(process.env.FIDUCIAL_TEST_MOMENT ?? '{}')
let count = 0

export function reach(kind: string): void {
  if (kind !== moment.kind || ++count !== moment.nth) return

  writeSync(process.stderr.fd, 'TRAPPED\n')
  process.kill(process.pid, 'SIGKILL')
}

/** Every write and every commit goes through `run`, which all statements share. */
export function watchWrites(): void {
  const statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'))
  const { run } = statement
  let hasPixels = false

  statement.run = function (...values) {
    const result = run.apply(this, values)
    if (!this.database.name.endsWith('experiment.db')) return result

    if (this.database.inTransaction) {
      hasPixels = this.source.startsWith('INSERT INTO pixels')
      reach('first-write')
      reach('write')
    } else {
      reach('commit')
    }

    if (hasPixels) reach('pixels')
    return result
  }
}
