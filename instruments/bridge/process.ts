/** One Python process that serves an instrument, and the requests that are under way in it. */
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { onCutLines } from '../../common/cut-lines.ts'
import { ContactLost, errorCode, InputError } from '../../common/errors.ts'
import type { JsonObject } from '../../common/json.ts'
import { packagePath } from '../../common/own-package.ts'
import { signalFamily } from '../../common/process-family.ts'
import type { Hide } from '../../common/secrets.ts'
import type { Operation } from '../contract.ts'
import { encodeMessage, freeChunk, MessageReader } from './messages.ts'
import type { Description, Failure, Incoming } from './protocol.ts'

/** A library has this long to let go of its hardware, as a cooled camera may need. */
const CLOSING_MS = 12_000

/** Time for the last words of one that has exited, whose own children may keep its pipes open. */
const DRAIN_MS = 200

export interface Launch {
  readonly python: string
  readonly folder: string
  /** A library may say back a password that it was given. */
  readonly hide: Hide
  onLog(text: string): void
  onDescribed(description: Description): void
}

export type Answer<Result> = { readonly result: Result; readonly arrays: ArrayBuffer }

interface Pending {
  resolve(answer: Answer<unknown>): void
  reject(error: Error): void
  progress?(fraction: number): void
}

/** An import failed. Whoever chose the interpreter knows the remedy. */
export class MissingModule extends InputError {
  readonly module: string

  constructor(module: string, message: string) {
    super(message)
    this.module = module
  }
}

export class BridgeProcess {
  /** Resolves, with how it went, once the process has gone. */
  readonly ended: Promise<string>

  readonly #launch: Launch
  readonly #child: ChildProcessWithoutNullStreams
  readonly #reader = new MessageReader((message, arrays) => this.#take(message as Incoming, arrays))
  readonly #pending = new Map<number, Pending>()
  #lastId = 0
  #lastWords = ''
  #whyGone: string | undefined

  constructor(launch: Launch) {
    this.#launch = launch
    const { ELECTRON_RUN_AS_NODE, ...env } = process.env

    this.#child = spawn(launch.python, [packagePath('resources', 'python', 'serve_bridge.py')], {
      cwd: launch.folder,
      env: { ...env, PYTHONIOENCODING: 'utf-8', PYTHONUNBUFFERED: '1' },
      // It must outlive a killed engine, to make its instrument safe, and never see a Ctrl-C.
      detached: true,
      windowsHide: true,
    })
    this.#child.stdin.on('error', () => {})
    this.#child.stdout.on('data', (chunk: Buffer) => {
      this.#reader.take(chunk)
      freeChunk(chunk)
    })
    onCutLines(this.#child.stderr, (line) => this.#hear(launch.hide(line)))
    this.ended = this.#awaitEnd()
  }

  get isAlive(): boolean {
    return this.#whyGone === undefined
  }

  /** With an `operation` it is an act, which is told of an abort and then still answers. */
  async request<Result>(
    method: string,
    input: JsonObject = {},
    operation?: Operation,
  ): Promise<Answer<Result>> {
    operation?.signal.throwIfAborted()
    const id = this.send(method, input)
    const cancel = () => this.send('cancel', { operation: id })
    operation?.signal.addEventListener('abort', cancel)

    try {
      const { promise, resolve, reject } = Promise.withResolvers<Answer<unknown>>()
      if (this.#whyGone) reject(new Error(this.#whyGone))
      this.#pending.set(id, { resolve, reject, progress: operation?.progress })
      return (await promise) as Answer<Result>
    } finally {
      this.#pending.delete(id)
      operation?.signal.removeEventListener('abort', cancel)
    }
  }

  /** Waits for no answer. Returns the request's number. */
  send(method: string, input: JsonObject = {}): number {
    const id = ++this.#lastId
    if (!this.#whyGone) this.#child.stdin.write(encodeMessage({ ...input, id, method }))
    return id
  }

  /** It lets go of its instrument, and sets nothing. */
  async close(): Promise<void> {
    this.send('close')
    const kill = setTimeout(() => signalFamily(this.#child, 'SIGKILL'), CLOSING_MS).unref()
    await this.ended
    clearTimeout(kill)
  }

  #take(message: Incoming, arrays: ArrayBuffer): void {
    const { onLog, onDescribed, hide } = this.#launch
    const pending = 'id' in message ? this.#pending.get(message.id) : undefined

    if ('log' in message) onLog(hide(message.log))
    else if ('described' in message) onDescribed(message.described)
    else if ('progress' in message) pending?.progress?.(message.progress)
    else if ('failure' in message) pending?.reject(errorOf(message.failure, hide))
    else pending?.resolve({ result: message.result, arrays })
  }

  /** A fatal error is followed by a stack, which tells less than it does. */
  #hear(line: string): void {
    if (line.trim() === '') return
    if (!this.#lastWords.startsWith('Fatal Python error')) this.#lastWords = line.trim()
    this.#launch.onLog(line)
  }

  async #awaitEnd(): Promise<string> {
    const child = this.#child
    const cause = await new Promise<Error | string>((resolve) => {
      const exited = () => resolve(child.signalCode ?? `exit code ${child.exitCode}`)
      child.on('error', resolve).on('close', exited)
      child.on('exit', () => setTimeout(exited, DRAIN_MS))
    })
    for (const pipe of child.stdio) pipe?.destroy()

    const why = this.#describeEnd(cause)
    this.#whyGone = why
    const Failed = this.#reader.hasGreeted ? ContactLost : InputError
    for (const { reject } of this.#pending.values()) reject(new Failed(why))
    return why
  }

  #describeEnd(cause: Error | string): string {
    const { python } = this.#launch
    const remedy = 'Give python in the lab file the path of a Python of 3.10 or later.'
    const words = this.#lastWords.replace(/[^.?!]$/, '$&.')

    if (typeof cause !== 'string') {
      const problem = errorCode(cause) === 'ENOENT' ? 'is not there' : "can't be run"
      return `The Python interpreter ${python} ${problem}. ${remedy}`
    }
    if (!this.#reader.hasGreeted) return `${python} did not start (${cause}). ${words} ${remedy}`
    return `Its Python process ended (${cause}).${words && ` Its last words: ${words}`}`
  }
}

function errorOf(failure: Failure, hide: Hide): Error {
  const text = hide(failure.text)
  if (failure.kind === 'missing') return new MissingModule(failure.module, text)
  const Failed = { input: InputError, lost: ContactLost, failed: Error }[failure.kind]
  return new Failed(text)
}
