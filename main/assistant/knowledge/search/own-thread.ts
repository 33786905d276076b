import { extname } from 'node:path'
import type { Tinypool } from 'tinypool'
import { InputError } from '../../../../common/errors.ts'
import { withinMemory } from '../../../../common/worker/memory-watch.ts'
import type { Job, JobResult } from '../../../../common/worker/run-job.ts'

type Method = (...args: never[]) => unknown
type MethodName<Hosted> = { [Key in keyof Hosted]: Hosted[Key] extends Method ? Key : never }
type ArgumentsOf<Member> = Member extends (...args: infer Args) => unknown ? Args : never
type ResultOf<Member> = Member extends (...args: never[]) => infer Result ? Awaited<Result> : never

type Recipe = { readonly moduleUrl: string; readonly name: string; readonly args: unknown[] }

const MOST_HEAP_MB = 2048

/**
 * An object that lives in a worker of its own, which starts at the first call. Unlike `offThread`,
 * it keeps its state between calls, and never makes an instrument's numerics wait.
 */
export class OwnThread<Hosted extends object, Args extends unknown[] = unknown[]> {
  readonly #recipe: Recipe
  #pool: Promise<Tinypool> | undefined
  #isClosed = false

  /** `kind` must be exported under its own name by the module at `moduleUrl`. */
  constructor(moduleUrl: string, kind: new (...args: Args) => Hosted, ...args: Args) {
    this.#recipe = { moduleUrl, name: kind.name, args }
  }

  /** Calls run one at a time, in order. */
  async call<Name extends MethodName<Hosted>[keyof Hosted]>(
    method: Name,
    ...args: ArgumentsOf<Hosted[Name]>
  ): Promise<ResultOf<Hosted[Name]>> {
    if (this.#isClosed) throw new Error('Fiducial is closing.')

    this.#pool ??= startPool()
    return this.#send(await this.#pool, String(method), args)
  }

  /** As `call`, for work on a file that may unpack without end. If that rejects, `kill` it. */
  async callWithinMemory<Name extends MethodName<Hosted>[keyof Hosted]>(
    method: Name,
    ...args: ArgumentsOf<Hosted[Name]>
  ): Promise<ResultOf<Hosted[Name]>> {
    const calling = this.call(method, ...args)
    return this.#pool ? withinMemory(this.#pool, calling) : calling
  }

  /** Lets the calls under way finish, and then the object's own `close`. */
  async close(): Promise<void> {
    const pool = await this.#takePool()
    if (pool) await this.#send(pool, 'close', []).catch(() => undefined)
    await pool?.destroy()
  }

  /** Ends the thread in mid-call, which is safe only if it runs no native code. */
  async kill(): Promise<void> {
    await (await this.#takePool())?.destroy()
  }

  #takePool(): Promise<Tinypool> | undefined {
    const pool = this.#pool
    this.#pool = undefined
    this.#isClosed = true
    return pool
  }

  async #send<Result>(pool: Tinypool, method: string, args: unknown[]): Promise<Result> {
    const { name } = callHosted
    const job: Job = { moduleUrl: import.meta.url, name, args: [this.#recipe, method, args] }
    const result: JobResult<Result> = await pool.run(job)

    if ('inputError' in result) throw new InputError(result.inputError)
    return result.value
  }
}

async function startPool(): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool')
  const entry = `../../../../common/worker/run-job${extname(import.meta.url)}`

  return new Tinypool({
    filename: new URL(entry, import.meta.url).href,
    minThreads: 1,
    maxThreads: 1,
    resourceLimits: { maxOldGenerationSizeMb: MOST_HEAP_MB },
  })
}

let hosted: Record<string, (...args: unknown[]) => unknown> | undefined

/** Runs in the worker. SQLite's errors don't survive the way back, so they are made plain. */
export async function callHosted(recipe: Recipe, method: string, args: unknown[]) {
  try {
    hosted ??= new (await import(recipe.moduleUrl))[recipe.name](...recipe.args)
    return await hosted?.[method]?.(...args)
  } catch (error) {
    throw error instanceof InputError || !(error instanceof Error)
      ? error
      : new Error(error.message)
  }
}
