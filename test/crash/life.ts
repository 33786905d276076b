/** One engine process, from its start to its death. */
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import type { Kind, Moment } from './moments.ts'

const CHECKOUT = join(import.meta.dirname, '../..')
const COMPILE_CACHE = process.env.NODE_COMPILE_CACHE ?? join(CHECKOUT, 'node_modules/.cache/node')

/** The built command, as the launcher runs it: it dies with the process that started it. */
const COMMAND = join(CHECKOUT, 'bin/cli-child.js')

export class Life {
  /** `starting` until it serves, then perhaps `resuming`, and `running` once it asks for anything. */
  phase = 'starting'
  errors = ''

  /** Undefined if it dies before it serves. */
  readonly address: Promise<string | undefined>
  readonly ended: Promise<unknown>
  readonly #child
  readonly #moment: Moment | undefined
  #count = 0
  #wasShot = false

  /** With no `moment`, it lives until `end`. */
  constructor(folder: string, moment?: Moment) {
    const files = ['--lab', join(folder, 'lab.yaml'), '--db', join(folder, 'experiment.db')]
    const env = {
      ...process.env,
      FIDUCIAL_HOME: folder,
      FIDUCIAL_TEST_MOMENT: JSON.stringify(moment ?? {}),
      NODE_COMPILE_CACHE: COMPILE_CACHE,
    }

    this.#moment = moment
    this.#child = fork(COMMAND, ['serve', '--json', ...files], { env, execArgv: [], silent: true })
    this.#child.stderr.on('data', (text) => {
      this.errors += text
    })
    this.ended = once(this.#child, 'close')
    this.address = addressIn(this.#child.stdout)
  }

  get wasKilled(): boolean {
    return this.#wasShot || this.errors.includes('TRAPPED')
  }

  /** Told of each event that can be seen from outside. Resolves to true if that was its last. */
  async reach(kind: Kind): Promise<boolean> {
    if (kind !== 'read' && kind !== 'timer') this.phase = 'running'
    if (kind !== this.#moment?.kind || ++this.#count !== this.#moment.nth) return false

    if (kind === 'timer') {
      setTimeout(() => this.kill(), this.#moment.delayMs)
      return false
    }

    await this.kill()
    return true
  }

  async kill(): Promise<void> {
    if (this.#child.kill('SIGKILL')) this.#wasShot = true
    await this.ended
  }

  /** Only an engine that exits by itself writes the compile cache. */
  async end(): Promise<void> {
    this.#child.kill('SIGTERM')
    await this.ended
  }
}

function addressIn(output): Promise<string | undefined> {
  return new Promise((resolve) => {
    let text = ''
    output.on('close', () => resolve(undefined))
    output.on('data', (more) => {
      text += more
      if (text.endsWith('\n}\n')) resolve(JSON.parse(text).address)
    })
  })
}
