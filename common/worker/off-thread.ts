import { extname } from 'node:path'
import type { Options, Tinypool } from 'tinypool'
import { InputError } from '../errors.ts'
import { withinMemory } from './memory-watch.ts'
import type { Job, JobResult } from './run-job.ts'

/** Left alone, V8 keeps enlarging its space for new objects for as long as a thread is busy. */
const STEADY_HEAP = { maxYoungGenerationSizeMb: 6 }

let pool: Promise<Tinypool> | undefined
let jobsUnderWay = 0

/** Virtual time must stand still meanwhile, or the wait for a job would run out at once. */
export function areWorkersBusy(): boolean {
  return jobsUnderWay > 0
}

/**
 * Makes a version of `work` that runs in a worker, so that the engine's thread stays free for Stop.
 * `work` must be exported under its own name by the module at `moduleUrl`.
 *
 * Arguments are copied, unless they are backed by a SharedArrayBuffer. Typed arrays in the result
 * are moved, so `work` must not keep them.
 */
export function offThread<Args extends unknown[], Result>(
  moduleUrl: string,
  work: (...args: Args) => Result,
): (...args: Args) => Promise<Awaited<Result>> {
  return async (...args): Promise<Awaited<Result>> => {
    pool ??= startPool()
    jobsUnderWay++
    try {
      return await runIn<Awaited<Result>>(await pool, { moduleUrl, name: work.name, args })
    } finally {
      jobsUnderWay--
    }
  }
}

/** As `offThread`, for work of minutes, which must not keep a run's numerics waiting for a worker. */
export function onOwnThread<Args extends unknown[], Result>(
  moduleUrl: string,
  work: (...args: Args) => Result,
): (...args: Args) => Promise<Awaited<Result>> {
  return async (...args): Promise<Awaited<Result>> => {
    const thread = await openThread()
    try {
      return await thread.take(moduleUrl, work)(...args)
    } finally {
      await thread.close()
    }
  }
}

/** A worker for one purpose. `take` is its `offThread`, and `close` ends whatever it is doing. */
export async function openThread() {
  const own = await startPool({ maxThreads: 1, resourceLimits: STEADY_HEAP })

  return {
    take<Args extends unknown[], Result>(moduleUrl: string, work: (...args: Args) => Result) {
      return (...args: Args) => runIn<Awaited<Result>>(own, { moduleUrl, name: work.name, args })
    },
    close: () => own.destroy(),
  }
}

/**
 * As `onOwnThread`, but a signal or too much memory ends the thread in mid-work, so `work` may run
 * no native code.
 */
export function onStoppableThread<Args extends unknown[], Result>(
  moduleUrl: string,
  work: (...args: Args) => Result,
): (signal: AbortSignal, ...args: Args) => Promise<Awaited<Result>> {
  return async (signal, ...args): Promise<Awaited<Result>> => {
    const starting = startPool()
    const own = await starting
    try {
      const job = { moduleUrl, name: work.name, args }
      return await withinMemory(starting, runIn<Awaited<Result>>(own, job, signal))
    } finally {
      await own.destroy()
    }
  }
}

async function runIn<Value>(workers: Tinypool, job: Job, signal?: AbortSignal): Promise<Value> {
  const result: JobResult<Value> = await workers.run(job, { signal })
  if ('inputError' in result) throw new InputError(result.inputError)
  return result.value
}

async function startPool(options: Options = {}): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool')
  // The extension is .ts when the source is run as it is, and .js in a build.
  const filename = new URL(`run-job${extname(import.meta.url)}`, import.meta.url).href
  return new Tinypool({ filename, minThreads: 1, maxThreads: 2, idleTimeout: 60_000, ...options })
}
