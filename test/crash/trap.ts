/** Inside the engine: the faults that can't come from outside, and news of its watchdogs. */
import { ChildProcess } from 'node:child_process'
import { writeSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { killIfAlive } from './processes.ts'

let moment = JSON.parse(process.env.FIDUCIAL_TEST_MOMENT ?? '{}')
let count = 0
const watchdogs: number[] = []

// A watchdog inherits the environment, and loads this driver too.
delete process.env.FIDUCIAL_TEST_MOMENT

export function reach(kind: string): void {
  if (kind !== moment.kind || ++count !== moment.nth) return

  writeSync(process.stderr.fd, `TRAPPED ${Date.now()}\n`)
  if (moment.fault === 'kill-both') watchdogs.forEach(killIfAlive)
  process.kill(process.pid, 'SIGKILL')
}

export function setTraps(): void {
  watchWrites()
  watchChildren()
  process.on('message', obey)
}

function obey(order): void {
  if (order === 'throw') {
    setTimeout(() => {
      throw new Error('A timer of the driver threw.')
    })
    return
  }
  moment = order
  count = 0
}

/** A watchdog is told of before it can have been given any orders. */
function watchChildren(): void {
  const { spawn } = ChildProcess.prototype

  ChildProcess.prototype.spawn = function (options) {
    const result = spawn.call(this, options)
    if (!options.args.at(-1).includes('watchdog')) return result

    watchdogs.push(this.pid)
    writeSync(process.stderr.fd, `WATCHDOG ${this.pid}\n`)
    return result
  }
}

/** Every write and every commit goes through `run`, which all statements share. */
function watchWrites(): void {
  const statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'))
  const { run } = statement
  let hasPixels = false

  statement.run = function (...values) {
    const result = run.apply(this, values)
    if (!this.database.name.endsWith('experiment.db')) return result

    if (this.database.inTransaction) {
      hasPixels = this.source.startsWith('INSERT INTO planes')
      reach('first-write')
      reach('write')
    } else {
      reach('commit')
    }

    if (hasPixels) reach('pixels')
    return result
  }
}
