import { readFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('..', import.meta.url))

/**
 * The script behind a package's command. Node runs it directly, so no platform needs a shell.
 *
 * @param {string} name
 * @param {string} command
 * @param {string} project The folder in which the package is installed.
 */
export function toolScript(name, command = name, project = root) {
  const folder = join(project, 'node_modules', name)
  return join(folder, readJson(join(folder, 'package.json')).bin[command])
}

/**
 * Spawn options for a tool: in the checkout, and with `node` first on the path.
 *
 * @param {string} node
 */
export function toolOptions(node) {
  return { cwd: root, env: { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH } }
}

/** @param {string} file */
export function readJson(file) {
  return JSON.parse(readFileSync(file, 'utf8'))
}

/** The interpreter that has Python's linter, type checker and test runner, and the bridge's libraries. */
export const testPython = process.env.FIDUCIAL_TEST_PYTHON

export const NO_PYTHON = 'FIDUCIAL_TEST_PYTHON names no Python with the libraries of the bridge'
