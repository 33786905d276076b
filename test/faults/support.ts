import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { MAIN } from '../main/cli/workbench.ts'
import { startProgram } from '../support/child-process.ts'

/** Starts `fiducial` at a workbench, with bubblewrap's `mounts` laid over the real folders. */
export function startWithMounts({ folder, env }, mounts, args) {
  const wrapping = ['--die-with-parent', '--dev-bind', '/', '/', ...mounts]
  return startProgram('bwrap', [...wrapping, process.execPath, MAIN, ...args], { cwd: folder, env })
}

/** Expects a command to have ended with `code` and one message, which holds each of `parts`. */
export function expectRefusal({ code, stderr }, expectedCode, ...parts) {
  expect(stderr.trim().split('\n'), stderr).toHaveLength(1)
  for (const part of parts) expect(stderr).toContain(part)
  expect(code).toBe(expectedCode)
}

/** A digest of each file in a folder, but for SQLite's index of a log, which holds no data. */
export function digestsIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter(
    (name) => !/(-shm|\.frames)$/.test(name),
  )
  const digestOf = (name) => createHash('sha256').update(readFileSync(join(folder, name)))
  return Object.fromEntries(names.map((name) => [name, digestOf(name).digest('hex')]))
}
