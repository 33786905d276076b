/** Brings a checkout up to date: its packages with the lockfile, and its build with the source. */
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { findNode } from '../bin/find-node.js'
import { withLock } from '../bin/lock.js'
import { runSetupStep } from '../bin/setup.js'
import { readJson, root, toolOptions, toolScript } from './tool.js'

const LOCK = join(root, '.setup.lock')

/** A build checks no types: `npm run typecheck` does. */
const TARGETS = [
  {
    name: 'the engine',
    sources: [
      'main',
      'instruments',
      'common',
      'scripts/build-engine.js',
      'tsconfig.json',
      'package-lock.json',
    ],
    folder: 'dist',
    command: () => ['scripts/build-engine.js'],
  },
  {
    name: 'the console',
    sources: ['electron', 'renderer', 'common', 'electron.vite.config.ts', 'package-lock.json'],
    folder: 'out',
    command: () => [
      toolScript('electron-vite'),
      'build',
      '--ignoreConfigWarning',
      '--logLevel=warn',
    ],
  },
]

/** @typedef {(typeof TARGETS)[number]} Target */

/** Overrides what an npm above this one leaves in the environment, such as --global or --dry-run. */
const INSTALL_FLAGS =
  '--include=dev --global=false --location=project --dry-run=false --no-audit --no-fund'

/** @param {string} folder Of a package.json and its lockfile. */
export async function ensureInstalled(folder = root) {
  if (isInstalled(folder)) return

  await withLock(LOCK, async () => {
    if (!isInstalled(folder)) await install(folder)
  })
}

export function ensureBuilt() {
  return buildStale(TARGETS)
}

export function ensureEngineBuilt() {
  return buildStale(TARGETS.filter(({ folder }) => folder === 'dist'))
}

/** @param {Target[]} targets */
async function buildStale(targets) {
  await ensureInstalled()
  if (targets.every(isBuilt)) return

  await withLock(LOCK, async () => {
    for (const target of targets) if (!isBuilt(target)) await build(target)
  })
}

export function removeBuild() {
  for (const { folder } of TARGETS) rmSync(join(root, folder), { recursive: true, force: true })
}

/** @param {string} folder */
function isInstalled(folder) {
  // npm writes this file last.
  if (!existsSync(join(folder, 'node_modules', '.package-lock.json'))) return false

  const { packages } = readJson(join(folder, 'package-lock.json'))
  return Object.entries(packages).every(([path, { version, optional, link, resolved }]) => {
    if (!path || optional) return true

    const wanted = link ? packages[resolved].version : version
    const manifest = join(folder, path, 'package.json')
    return existsSync(manifest) && readJson(manifest).version === wanted
  })
}

/** @param {string} folder */
async function install(folder) {
  console.error('Installing packages...')

  // `npm ci` empties node_modules first, even while a program is running from it.
  const verb = existsSync(join(folder, 'node_modules')) ? 'install --no-save' : 'ci'

  // On Windows npm is a batch file, which only a shell can run.
  const options = { ...toolOptions(await findNode()), cwd: folder, shell: true }
  await runSetupStep(`npm ${verb} ${INSTALL_FLAGS}`, [], options)
}

/** @param {Target} target */
function isBuilt(target) {
  const stamp = stampOf(target)
  return existsSync(stamp) && readFileSync(stamp, 'utf8') === listSources(target)
}

/** @param {Target} target */
async function build(target) {
  console.error(`Building ${target.name}...`)
  const node = await findNode()

  // Listed first, so that a file saved during the build leaves it stale.
  const sources = listSources(target)
  rmSync(stampOf(target), { force: true })
  await runSetupStep(node, target.command(), toolOptions(node))
  writeFileSync(stampOf(target), sources)
}

/** @param {Target} target */
function stampOf({ folder }) {
  return join(root, folder, '.sources')
}

/** @param {Target} target */
function listSources({ sources }) {
  return sources.flatMap(describeFiles).join('\n')
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function describeFiles(path) {
  const stats = statSync(join(root, path), { throwIfNoEntry: false })
  if (!stats) return []
  if (!stats.isDirectory()) return [`${path} ${stats.size} ${stats.mtimeMs}`]

  return readdirSync(join(root, path)).flatMap((name) => describeFiles(join(path, name)))
}
