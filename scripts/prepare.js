/** npm builds a package that it takes from git only by this script, which also follows an install. */
import { realpathSync } from 'node:fs'
import { exitWith, SetupError } from '../bin/setup.js'
import { ensureBuilt } from './checkout.js'
import { root } from './tool.js'

const { env } = process

try {
  if (isGlobalFromGit()) {
    throw new SetupError(
      "npm can't install globally from git. Run `npm pack` with the same URL, and install that file.",
    )
  }
  if (!isOwnInstall()) await ensureBuilt()
} catch (error) {
  exitWith(error)
}

/**
 * npm prepares its clone by a second npm, which inherits --global. That one puts a link to the clone
 * in the package's place, and the first then deletes the clone and reports success.
 */
function isGlobalFromGit() {
  const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global'
  return isGlobal && Boolean(env._PACOTE_NO_PREPARE_)
}

/** Whether npm is working on this checkout, and not on a project that depends on it. */
function isOwnInstall() {
  const project = env.npm_config_local_prefix
  return project !== undefined && realpathSync.native(project) === realpathSync.native(root)
}
