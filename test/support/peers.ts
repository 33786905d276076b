import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { NO_PYTHON, testPython } from '../../scripts/tool.js'

/** A program from the environment that FIDUCIAL_TEST_PEERS names, or else from PATH. */
export function findPeer(program) {
  const { FIDUCIAL_TEST_PEERS: prefix, PATH = '' } = process.env
  const folders = [...(prefix ? [join(prefix, 'bin')] : []), ...PATH.split(delimiter)]
  const name = process.platform === 'win32' ? `${program}.exe` : program
  return folders.map((folder) => join(folder, name)).find(existsSync)
}

/** The path of an outside program. Skips the test, and says why, where it is absent. */
export function peer(context, program) {
  const path = findPeer(program)
  context.skip(!path, `${program} is neither in FIDUCIAL_TEST_PEERS nor on PATH`)
  return path
}

/** The Python that has the bridge's libraries. Skips the test, and says why, where there is none. */
export function bridgePython(context) {
  context.skip(!testPython, NO_PYTHON)
  return testPython
}
