import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { openLab } from '../../../support/open-lab.ts'

export const PYTHON = '/usr/bin/python3'

export function needsPython(context) {
  const { status } = spawnSync(PYTHON, ['-c', 'import numpy, matplotlib'])
  context.skip(status !== 0, `${PYTHON} has no numpy and matplotlib`)
}

export function needsSandbox(context) {
  const { status } = spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true'])
  context.skip(status !== 0, 'bubblewrap is not installed, or may not run here')
}

export function needsLinux(context) {
  context.skip(process.platform !== 'linux', 'needs sh, links and /proc')
}

export async function openWorkspace({ workspace = {}, keys = {}, ...options } = {}) {
  const lab = await openLab({
    ...options,
    keys: { workspace: { python: PYTHON, sandbox: 'auto', ...workspace }, ...keys },
  })

  return {
    ...lab,
    folder: (name = 'operator') => join(`${lab.database}.workspaces`, name),
    sh: (command) => lab.call('run_command', { command }),
    python: (code, more) => lab.call('run_python', { code, ...more }),
  }
}

/** A model's reply that makes one call. */
export function asks(name, input) {
  return { calls: [{ name, arguments: input }] }
}

/** A `sleep` that no other test runs, and a count of the processes that are running it. */
export function sleeper() {
  const seconds = `100.${process.pid}${process.hrtime.bigint()}`
  const isIt = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `sleep\0${seconds}\0`
    } catch {
      return false
    }
  }
  return { command: `sleep ${seconds}`, count: () => readdirSync('/proc').filter(isIt).length }
}
