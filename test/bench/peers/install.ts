/** The programs that Fiducial is compared with. They are installed at first use. */
import { execFileSync, execSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

const folder = import.meta.dirname

/** The script that runs a conversation in LangGraph. */
export function langGraph() {
  const stamp = join(folder, 'node_modules', '.installed')
  const wanted = `${process.version}\n${readFileSync(join(folder, 'package.json'), 'utf8')}`

  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
    console.error('Installing LangGraph. Its SQLite saver is compiled, which takes a few minutes.')
    rmSync(join(folder, 'node_modules'), { recursive: true, force: true })
    execSync('npm install --no-package-lock --no-audit --no-fund', {
      cwd: folder,
      env: { ...process.env, ...localHeaders() },
      stdio: ['ignore', 'ignore', 'inherit'],
    })
    writeFileSync(stamp, wanted)
  }
  return join(folder, 'langgraph.ts')
}

export const blueskyPython = () => pythonWith('Bluesky', ['bluesky-base', 'ophyd'])

export const botorchPython = () => pythonWith('BoTorch', ['botorch', 'pytorch=*=cpu*'])

export const ashlarPython = () =>
  pythonWith('ASHLAR', ['python=3.11', 'pip', 'openjdk'], ['ashlar'])

const BRIDGE_PEERS = [
  'pymmcore-plus',
  'mm-test-adapters',
  'ophyd',
  'bluesky',
  'acquire-zarr',
  'scikit-image',
]

/** One Python for the bridge and for the programs beside it, so that both use the same libraries. */
export function bridgePython() {
  return (
    process.env.FIDUCIAL_TEST_PYTHON ||
    pythonWith('pymmcore-plus', ['python=3.12', 'pip'], BRIDGE_PEERS)
  )
}

/** A Python that has these packages. Undefined if there is no micromamba to install them with. */
function pythonWith(name, packages, fromPyPI = []) {
  const prefix = join(folder, 'node_modules', `.${name.toLowerCase()}`)
  const python = join(prefix, process.platform === 'win32' ? 'python.exe' : 'bin/python')
  if (existsSync(python)) return python

  try {
    console.error(`Installing ${name}.`)
    const create = ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge']
    execFileSync('micromamba', [...create, ...packages], { stdio: 'pipe' })
    if (fromPyPI.length > 0)
      execFileSync(python, ['-m', 'pip', 'install', ...fromPyPI], { stdio: 'pipe' })
    return python
  } catch (error) {
    rmSync(prefix, { recursive: true, force: true })
    console.error(`${name} could not be installed: ${error.message}`)
    return undefined
  }
}

/** Compiles against this Node's own headers where it has them, so that nothing is downloaded. */
function localHeaders() {
  const prefix = dirname(dirname(process.execPath))
  if (!existsSync(join(prefix, 'include/node/node.h'))) return {}

  return { npm_config_nodedir: prefix, npm_config_build_from_source: 'true' }
}
