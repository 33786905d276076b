/** Builds this system's installers into release/. Arguments go to electron-builder. */
import { join } from 'node:path'
import { findNode } from '../bin/find-node.js'
import { exitWith, runSetupStep } from '../bin/setup.js'
import { ensureBuilt, ensureInstalled } from './checkout.js'
import { root, toolOptions, toolScript } from './tool.js'

const TOOLS = join(root, 'installers')

try {
  await ensureBuilt()
  await ensureInstalled(TOOLS)

  const node = await findNode()
  const builder = toolScript('electron-builder', 'electron-builder', TOOLS)
  const args = [builder, '--publish=never', ...process.argv.slice(2)]
  await runSetupStep(node, args, toolOptions(node))
} catch (error) {
  exitWith(error)
}
