import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync, truncateSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { clientFor } from '../../../main/server/reach.ts'
import { MAIN } from '../../main/cli/workbench.ts'
import { checkout, writeFiles } from '../../support/child-process.ts'

const HEAP_MB = 512

/** V8 reserves some 600 MB of this for each thread and never fills it, so see `peakMb` too. */
const ADDRESS_SPACE_MB = 5 * 1024

/** Only Linux holds a process to a size of all its data. Elsewhere the heap alone is capped. */
function capped(args, folder) {
  const node = [process.execPath, `--max-old-space-size=${HEAP_MB}`, MAIN, ...args]
  const limits = `ulimit -c 0 && ulimit -d ${ADDRESS_SPACE_MB * 1024}`
  const limit = ['sh', '-c', `${limits} && exec "$@"`, 'sh']
  const [command, ...rest] = process.platform === 'linux' ? [...limit, ...node] : node

  const cache = join(checkout, 'node_modules/.cache/node')
  const env = { ...process.env, FIDUCIAL_HOME: folder, NODE_COMPILE_CACHE: cache }
  return spawn(command, rest, { cwd: folder, env })
}

/** `fiducial serve` under the cap, in a folder that has these files. */
export async function cappedEngine(files) {
  const folder = mkdtempSync(join(tmpdir(), 'fiducial-'))
  writeFiles(folder, files)

  const child = capped(['serve'], folder)
  const ended = once(child, 'close')
  const address = await addressOf(child)
  const api = clientFor(address)

  /** Resolves with a run's whole record, once the run can go no further. */
  async function recordOf(starting) {
    const { id: run } = await starting
    for (;;) {
      const record = await api.record({ run })
      if (!['running', 'queued'].includes(record.runs[0].status)) return record
      await sleep(20)
    }
  }

  return {
    folder,
    address,
    api,
    recordOf,

    /** The most memory that the engine has ever held. Only Linux keeps the figure. */
    peakMb() {
      const status = readFileSync(`/proc/${child.pid}/status`, 'utf8')
      return Number(status.match(/VmHWM:\s*(\d+) kB/)[1]) / 1024
    },

    /** What a command writes to standard error. */
    command: (...args) => text(capped(args, folder).stderr),

    write(name, content) {
      writeFiles(folder, { [name]: content })
      return join(folder, name)
    },

    /** A file of zeros that is larger than the engine may grow. It takes no room on most disks. */
    huge(name) {
      truncateSync(this.write(name, ''), 3 * 2 ** 30)
      return join(folder, name)
    },

    async close() {
      child.kill('SIGKILL')
      await ended
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}

function addressOf(child) {
  let printed = ''

  return new Promise((resolve, reject) => {
    child.on('close', () => reject(new Error(printed)))
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (more) => {
        printed += more
        if (printed.includes('Ctrl-C')) resolve(printed.match(/http:\S+/)[0])
      })
    }
  })
}
