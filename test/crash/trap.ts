/** Inside the engine: the faults that can't come from outside, and news of its watchdogs. */
import { ChildProcess } from 'node:child_process'
import { fstatSync, ftruncateSync, writeSync } from 'node:fs'
import { open } from 'node:fs/promises'
import Sqlite from 'better-sqlite3'
import { killIfAlive } from './processes.ts'

let moment = JSON.parse(process.env.FIDUCIAL_TEST_MOMENT ?? '{}')
let count = 0
const watchdogs: number[] = []
/** For each file of pixels with writes that are not synced, where those begin. */
const unsynced = new Map()

// A watchdog inherits the environment, and loads this driver too.
delete process.env.FIDUCIAL_TEST_MOMENT

export function reach(kind: string): void {
  if (kind !== moment.kind || ++count !== moment.nth) return

  writeSync(process.stderr.fd, `TRAPPED ${Date.now()}\n`)
  if (moment.fault === 'kill-both') watchdogs.forEach(killIfAlive)
  tearWrites()
  process.kill(process.pid, 'SIGKILL')
}

/** As a power cut would: of what wasn't synced, the start is kept, then comes rubbish, then nothing. */
function tearWrites(): void {
  for (const [{ fd }, from] of unsynced) {
    if (fd < 0) continue

    const tornAt = from + Math.floor((fstatSync(fd).size - from) * moment.share)
    ftruncateSync(fd, tornAt)
    try {
      writeSync(fd, 'rubbish', tornAt)
    } catch (error) {
      // What is written past the cache can only be cut short.
      if (error.code !== 'EINVAL') throw error
    }
  }
}

export async function setTraps(): Promise<void> {
  await watchPixels()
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

/** Only pixels are written by `writev`. */
async function watchPixels(): Promise<void> {
  const any = await open(process.execPath)
  await any.close()
  const handles = Object.getPrototypeOf(any)
  const { writev, datasync } = handles

  handles.writev = async function (buffers, position) {
    if (!unsynced.has(this)) unsynced.set(this, position)
    const result = await writev.call(this, buffers, position)
    reach('torn')
    return result
  }

  handles.datasync = async function () {
    await datasync.call(this)
    unsynced.delete(this)
    reach('synced')
  }
}

/** Every write and every commit goes through `run`, which all statements share. */
function watchWrites(): void {
  const statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'))
  const { run } = statement

  statement.run = function (...values) {
    const result = run.apply(this, values)
    if (!this.database.name.endsWith('experiment.db')) return result

    if (this.database.inTransaction) {
      if (this.source.startsWith('INSERT INTO planes')) reach('pixels')
      reach('first-write')
      reach('write')
    } else {
      reach('commit')
    }
    return result
  }
}
