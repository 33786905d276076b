/** The npm scripts for a developer: `node scripts/run.js TASK [ARGUMENTS]`. Each works in a fresh clone. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { findNode } from '../bin/find-node.js'
import { exitCodeOf, runScript } from '../bin/run-script.js'
import { exitWith, SetupError } from '../bin/setup.js'
import { ensureBuilt, ensureInstalled, removeBuild } from './checkout.js'
import { NO_PYTHON, testPython, toolOptions, toolScript } from './tool.js'

const TYPESCRIPT_PROJECTS = ['.', 'electron', 'renderer', 'scripts', 'resources']

/** npm runs a script in the package's folder, but a user's paths are relative to their own. */
const callersFolder = process.env.INIT_CWD

/** @type {Record<string, (args: string[]) => Promise<void>>} */
const tasks = {
  async start(args) {
    await ensureBuilt()
    const cli = new URL('../bin/cli-child.js', import.meta.url)
    await runScript(cli, args, { startedByNpm: true, cwd: callersFolder })
  },

  build: ensureBuilt,

  async prepack() {
    removeBuild()
    await ensureBuilt()
  },

  async test(args) {
    await ensureBuilt()
    await run(['scripts/test.js', ...args])
  },

  async 'test:crash'(args) {
    await ensureBuilt()
    if (args.length === 0) await run([toolScript('vitest'), 'run', 'test/faults'])
    await run(['test/crash/main.ts', ...args])
  },

  async bench(args) {
    await ensureBuilt()
    await run(['test/bench/main.ts', ...args])
  },

  async lint(args) {
    await ensureInstalled()
    await run([toolScript('@biomejs/biome', 'biome'), 'check', '--error-on-warnings', ...args])
    await run(['scripts/check-imports.js'])
    await runPython(['ruff', 'check'])
    await runPython(['ruff', 'format', '--check'])
  },

  async typecheck() {
    await ensureInstalled()
    for (const project of TYPESCRIPT_PROJECTS) {
      await run([toolScript('typescript', 'tsc'), '--noEmit', '--project', project])
    }
    await runPython(['mypy'], 'resources/python')
  },
}

try {
  const [name = '', ...args] = process.argv.slice(2)
  const task = tasks[name]
  if (!task) throw new SetupError(`Name a task: ${Object.keys(tasks).join(', ')}.`)

  await task(args)
} catch (error) {
  exitWith(error)
}

/** @param {string[]} args */
async function run(args) {
  const node = await findNode()
  await follow(spawn(node, args, { ...toolOptions(node), stdio: 'inherit' }))
}

/** @param {string[]} args A module, and its arguments. */
async function runPython(args, folder = '.') {
  if (!testPython) return console.log(`Skipped ${args.join(' ')}: ${NO_PYTHON}.`)

  const cwd = new URL(`../${folder}`, import.meta.url)
  await follow(spawn(testPython, ['-m', ...args], { cwd, stdio: 'inherit' }))
}

/**
 * A failure sets the exit code, and lets the task go on to report the rest.
 *
 * @param {import('node:child_process').ChildProcess} child
 */
async function follow(child) {
  const [code, signal] = await once(child, 'exit')
  process.exitCode ||= exitCodeOf(code, signal)
}
