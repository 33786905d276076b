import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { clientFor } from '../../../main/server/reach.ts'
import { checkout, startProgram } from '../../support/child-process.ts'
import { scratchFolder } from '../../support/scratch.ts'

export const MAIN = join(checkout, 'dist/main/cli/main.js')

export const SCAN =
  '{ axes: [{ parameter: scope.z, from: 0, to: 4, points: 3 }], measure: scope.x }'

/** A folder with a saved lab, in which real `fiducial` processes run. */
export function workbench({ scope = {}, ...sections } = {}) {
  const folder = scratchFolder()
  const lab = join(folder, 'lab.yaml')
  const instruments = { scope: { driver: 'simulated-microscope', travelMs: 0, ...scope } }
  writeFileSync(lab, JSON.stringify({ instruments, ...sections }, null, 2))

  const env = { FIDUCIAL_HOME: folder, FORCE_COLOR: undefined, NODE_COMPILE_CACHE: COMPILE_CACHE }
  const start = (args, cwd = folder) =>
    startProgram(process.execPath, [MAIN, ...args], { cwd, env })

  async function finish(program) {
    const code = await program.ended
    const { stdout, stderr } = program
    const json = program.child.spawnargs.includes('--json') ? JSON.parse(stdout) : undefined
    return { code, stdout, stderr, json }
  }

  async function serve(...args) {
    const program = start(['serve', ...args])
    await expect.poll(() => program.stdout + program.stderr).toContain('Ctrl-C')

    const [address] = program.stdout.match(/http:\S+/)
    return { program, address, api: clientFor(address) }
  }

  return { folder, lab, env, start, finish, serve, fiducial: (...args) => finish(start(args)) }
}

/** Spares each process the compiling of the engine. */
const COMPILE_CACHE = join(checkout, 'node_modules/.cache/node')
