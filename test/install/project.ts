/** A user's project outside the checkout, into which npm installs Fiducial. */
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import spawn from 'cross-spawn'
import { isSuitable } from '../../bin/find-node.js'

/** Debian's own Node is too old for Fiducial, and is what a user there installs with. */
async function oldNode() {
  const nodes = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'node'))

  for (const node of nodes.filter(existsSync)) {
    const { stdout } = await promisify(execFile)(node, ['--version'])
    if (/^v2\d/.test(stdout) && !isSuitable(stdout.slice(1))) return node
  }
  return undefined
}

const PATH = [dirname((await oldNode()) ?? process.execPath), process.env.PATH].join(delimiter)

/** The variables of a user's terminal in `folder`, with the project's commands on its path. */
export function terminalIn(folder, env = {}) {
  return {
    cwd: folder,
    env: {
      ...process.env,
      PATH: [join(folder, 'node_modules', '.bin'), PATH].join(delimiter),
      FIDUCIAL_HOME: join(folder, 'home'),
      ...env,
    },
  }
}

/** Resolves with what the command printed. Rejects with its complaints if it fails. */
export function runIn(folder, command, args, env = {}) {
  const child = spawn(command, args, terminalIn(folder, env))
  const printed = { stdout: '', stderr: '' }

  for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (printed[name] += text))

  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      if (code === 0) resolve(printed.stdout)
      else reject(new Error(`${command} ended with ${code}.\n${printed.stdout}${printed.stderr}`))
    })
  })
}

export function npmInstall(folder, source, env = {}) {
  const quietly = ['--prefer-offline', '--no-audit', '--no-fund']
  return runIn(folder, 'npm', ['install', '--prefix', folder, ...quietly, source], env)
}
