/** The Python in which a bridge runs: the lab file's, or an environment made at first use. */
import { execFile, spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { parse } from 'yaml'
import { onCutLines } from '../../common/cut-lines.ts'
import { InputError } from '../../common/errors.ts'
import { packagePath } from '../../common/own-package.ts'
import { endWithUs, OWN_FAMILY } from '../../common/process-family.ts'
import type { DriverContext } from '../contract.ts'
import type { MissingModule } from './process.ts'

const IS_WINDOWS = process.platform === 'win32'

/** The usual name comes first: the newest Python is the last to get its wheels. */
const PYTHONS = IS_WINDOWS
  ? ['py', 'python', 'python3']
  : ['python3', 'python', 'python3.13', 'python3.12', 'python3.11', 'python3.10']

const IS_NEW_ENOUGH = 'import sys; sys.exit(sys.version_info < (3, 10))'
const UNFINISHED = 'unfinished-'
const DAY_MS = 24 * 3_600_000

/** The lines of pip's and of uv's that tell how far it has got, without any version. */
const PROGRESS = /^(Collecting [\w.-]+|Downloading [\w.-]+(?= )|Installing collected packages)/
const PROGRESS_MS = 2000

/** Modules that drivers often import, and that pip knows by another name. */
const PACKAGES: Readonly<Record<string, string>> = {
  cv2: 'opencv-python',
  epics: 'pyepics',
  PIL: 'pillow',
  serial: 'pyserial',
  usb: 'pyusb',
  yaml: 'pyyaml',
  zmq: 'pyzmq',
}

export interface Interpreter {
  readonly path: string
  /** The error, with its remedy. */
  explain(missing: MissingModule): InputError
}

type Tell = (progress: string) => void

/** By folder. Two instruments of one driver, or an engine and the next, share one making. */
const makings = new Map<string, { readonly done: Promise<void>; readonly listeners: Set<Tell> }>()

export async function interpreterFor(extra: string, context: DriverContext): Promise<Interpreter> {
  const requirements = requirementsOf(extra)
  const path = context.python.interpreter ?? (await ownPython(extra, requirements, context))

  return {
    path,
    explain({ module, message }) {
      const named = (requirement: string) => requirement.replaceAll('-', '_').startsWith(module)
      const wanted = requirements.some(named) ? requirements : [PACKAGES[module] ?? module]
      const command = [path, '-m', 'pip', 'install', ...wanted].map(quoted).join(' ')
      const where = message.startsWith('ModuleNotFoundError') ? '' : `${message} `
      return new InputError(
        `${where}${context.name} needs the Python package ${module}. Install it with: ${command} ` +
          '- or give python in the lab file an interpreter that has it.',
      )
    },
  }
}

/** What `pyproject.toml` asks for. Its arrays of texts are YAML too. */
export function requirementsOf(extra: string): string[] {
  const project = readFileSync(packagePath('resources', 'python', 'pyproject.toml'), 'utf8')

  return ['dependencies', extra].flatMap((key): string[] => {
    const [, list = '[]'] = new RegExp(`^${key} = (\\[.*?\\])$`, 'ms').exec(project) ?? []
    return parse(list)
  })
}

/** Each driver has its own, so that no install changes the packages under a running bridge. */
async function ownPython(extra: string, requirements: string[], context: DriverContext) {
  const hash = createHash('sha256').update(requirements.join()).digest('hex').slice(0, 8)
  const folder = join(context.python.environments, `${extra}-${hash}`)
  if (existsSync(pythonIn(folder))) return pythonIn(folder)

  const listeners = makings.get(folder)?.listeners ?? new Set<Tell>()
  const tell: Tell = (progress) => {
    for (const listener of listeners) listener(progress)
  }
  const done = makings.get(folder)?.done ?? make(folder, requirements, tell)
  makings.set(folder, { done, listeners })

  const opening = `Its Python packages are being installed, once only.`
  listeners.add((progress) => context.reportOffline(`${opening} ${progress}.`))
  context.reportOffline(opening)

  await done.finally(() => makings.delete(folder))
  return pythonIn(folder)
}

/** It gets its name only when it is whole. One whose base interpreter has gone is replaced. */
async function make(folder: string, requirements: string[], tell: Tell): Promise<void> {
  const parent = dirname(folder)
  await mkdir(parent, { recursive: true })
  await removeAbandoned(parent)
  const draft = await mkdtemp(join(parent, UNFINISHED))

  try {
    for (const command of await commandsFor(draft, requirements)) await run(command, draft, tell)
    if (existsSync(pythonIn(folder))) return // Another engine was quicker.

    await rm(folder, { recursive: true, force: true })
    await rename(draft, folder)
  } finally {
    await rm(draft, { recursive: true, force: true })
  }
}

async function commandsFor(folder: string, requirements: string[]): Promise<string[][]> {
  const python = pythonIn(folder)
  if (await succeeds('uv', '--version')) {
    return [
      ['uv', 'venv', '--seed', '--python', '>=3.10', folder],
      ['uv', 'pip', 'install', '--python', python, ...requirements],
    ]
  }

  const install = ['-m', 'pip', 'install', '--no-input', '--disable-pip-version-check']
  return [
    [await findPython(), '-m', 'venv', folder],
    [python, ...install, '--prefer-binary', ...requirements],
  ]
}

async function findPython(): Promise<string> {
  for (const python of PYTHONS) {
    if (await succeeds(python, '-c', IS_NEW_ENOUGH)) return python
  }
  throw new InputError(
    'No Python of 3.10 or later was found. Install Python or uv, ' +
      'or give python in the lab file the path of an interpreter.',
  )
}

function succeeds(program: string, ...args: string[]): Promise<boolean> {
  return promisify(execFile)(program, args, { windowsHide: true }).then(
    () => true,
    () => false,
  )
}

async function run([program = '', ...args]: string[], folder: string, tell: Tell): Promise<void> {
  const cwd = dirname(folder)
  const child = spawn(program, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'], ...OWN_FAMILY })
  const spare = endWithUs(child)
  const said: string[] = []
  let progress: string | undefined
  const telling = setInterval(() => progress && tell(progress), PROGRESS_MS)

  for (const output of [child.stdout, child.stderr]) {
    onCutLines(output, (line) => {
      progress = PROGRESS.exec(line)?.[0] ?? progress
      if (line.trim()) said.push(line.trim())
    })
  }

  const [code] = await once(child, 'close').finally(() => {
    clearInterval(telling)
    spare()
  })
  if (code === 0) return
  throw new InputError(
    `Its Python packages could not be installed: ${said.slice(-6).join(' ').slice(-600)} ` +
      'With no network, give python in the lab file an interpreter that has them.',
  )
}

/** What a killed engine left. A newer one may be another engine's work in hand. */
async function removeAbandoned(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const path = join(parent, name)
    const isOld = name.startsWith(UNFINISHED) && Date.now() - (await stat(path)).mtimeMs > DAY_MS
    if (isOld) await rm(path, { recursive: true, force: true })
  }
}

function pythonIn(folder: string): string {
  return IS_WINDOWS ? join(folder, 'Scripts', 'python.exe') : join(folder, 'bin', 'python')
}

function quoted(word: string): string {
  return /^[\w./\\:-]+$/.test(word) ? word : `"${word}"`
}
