import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { vi } from 'vitest'
import { bridgePython } from '../../support/peers.ts'
import { scratchFolder } from '../../support/scratch.ts'

/** The lab file's keys for `python/hutch.py` as `hutch`, and the files that are its hardware. */
export function bridgedHutch(context, options = {}) {
  const python = bridgePython(context)
  vi.stubEnv('PYTHONPATH', join(import.meta.dirname, 'python'))
  context.onTestFinished(() => vi.unstubAllEnvs())

  const folder = scratchFolder()
  const at = (name) => join(folder, name)
  const ledger = () => (existsSync(at('ledger')) ? readFileSync(at('ledger'), 'utf8') : '')
  const lines = () => ledger().split('\n').filter(Boolean)
  writeFileSync(at('shutter'), 'open')

  const parameters = {
    z: { unit: 'um', limits: [-20, 20] },
    shutter: { values: ['closed', 'open'] },
  }
  const hutch = {
    driver: 'pymeasure',
    class: 'hutch.Hutch',
    args: [folder],
    parameters,
    ...options,
  }

  return {
    keys: { python, instruments: { hutch } },
    at,
    lines,
    put: (name, text = '') => writeFileSync(at(name), text),
    remove: (name) => rmSync(at(name)),
    shutter: () => readFileSync(at('shutter'), 'utf8'),
    /** What it was sent, in order. */
    sent: () => lines().filter((line) => !line.startsWith('connect')),
    /** The id of each process that has connected. */
    pids: () => lines().flatMap((line) => /^connect (\d+)/.exec(line)?.slice(1).map(Number) ?? []),
  }
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}
