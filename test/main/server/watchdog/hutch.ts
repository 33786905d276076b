import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { workbench } from '../../cli/workbench.ts'

/** A user's driver whose shutter, like hardware, outlasts its process. Files in its folder break it. */
const DRIVER = `
  import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
  import { setTimeout as sleep } from 'node:timers/promises'
  import { z } from 'fiducial'

  const at = (name) => new URL(name, import.meta.url)
  const note = (line) => appendFileSync(at('ledger'), line + '\\n')
  const reading = (value) => ({ value, at: Date.now(), quality: 'good' })
  let position = 0

  const shutter = {
    kind: 'choice', description: 'Shutter', choices: ['closed', 'open'],
    read: async () => reading(readFileSync(at('shutter'), 'utf8')),
    async write(to) {
      if (existsSync(at('stuck'))) throw new Error('Stuck.')
      if (existsSync(at('slow'))) await sleep(3000)
      writeFileSync(at('shutter'), to)
      note('shutter=' + to)
    },
  }
  const axis = {
    kind: 'number', description: 'Focus', unit: 'um',
    read: async () => reading(position),
    async write(to, { signal }) {
      note('z=' + to)
      while (existsSync(at('hold'))) await sleep(20, 0, { signal })
      if (existsSync(at('jam'))) throw new Error('Jammed.')
      position = to
    },
  }

  export default {
    options: z.object({}),
    async connect(_options, { name }) {
      note('connect ' + name)
      setInterval(() => { if (existsSync(at('throw'))) throw new Error('Oops') }, 20).unref()
      const close = async () => note('close ' + name)
      return { description: 'A rig', parameters: { z: axis, shutter }, stop: async () => {}, close }
    },
  }`

const SCAN = { axes: [{ parameter: 'rig.z', from: 1, to: 2, points: 2 }], measure: 'rig.z' }
export const RUN_SCAN = ['run', 'scan', '--input', JSON.stringify(SCAN), '--approve', 'all']

/** A workbench whose lab has that driver as `rig`, with its shutter open and in the safe state. */
export function hutch(sections = {}) {
  const instruments = { rig: { driver: './rig.mjs' }, other: { driver: './rig.mjs' } }
  const bench = workbench({ instruments, safeState: { 'rig.shutter': 'closed' }, ...sections })
  const at = (name) => join(bench.folder, name)
  const put = (name, text = '') => writeFileSync(at(name), text)
  const ledger = () => (existsSync(at('ledger')) ? readFileSync(at('ledger'), 'utf8') : '')
  const shutter = () => readFileSync(at('shutter'), 'utf8')
  put('rig.mjs', DRIVER)
  put('shutter', 'open')

  return {
    ...bench,
    put,
    remove: (name) => rmSync(at(name)),
    ledger,
    shutter,
    untilClosed: () => expect.poll(shutter).toBe('closed'),

    /** A `run` of a scan that has hung in its first move. */
    async midScan(...flags) {
      put('hold')
      const program = bench.start([...RUN_SCAN, ...flags])
      await expect.poll(ledger).toContain('z=1')
      return program
    },
  }
}

/** The ids of the watchdogs that a program has started. */
export function watchdogsOf({ child }) {
  const listed = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })

  return listed
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, parent, ...args]) => Number(parent) === child.pid && /watchdog/.test(args.at(-1)))
    .map(([pid]) => Number(pid))
}

export async function kill(program) {
  program.child.kill('SIGKILL')
  await program.ended
}

export function hasEnded(pid) {
  const state = () => execFileSync('ps', ['-o', 'state=', '-p', `${pid}`], { encoding: 'utf8' })
  try {
    return state().startsWith('Z')
  } catch {
    return true
  }
}
