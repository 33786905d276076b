import type { RequestListener } from 'node:http'
import { getRequestListener } from '@hono/node-server'
import type { Hono } from 'hono'
import type { Engine, Follower } from '../lab/engine.ts'
import type { EngineEvent } from '../lab/event-feed.ts'

/** The engine behind an address. While one is replaced by the next, requests wait for it. */
export class EngineSlot {
  #engine: Engine
  #replacing: Promise<void> | undefined
  #requests = 0
  readonly #listeners: ((engine: Engine) => void)[] = []

  constructor(engine: Engine) {
    this.#engine = engine
  }

  get engine(): Engine {
    return this.#engine
  }

  /** Whether something is under way that may take long to end. */
  get isAtWork(): boolean {
    return !this.#engine.isAtRest || this.#engine.agents.isAsking
  }

  get isServing(): boolean {
    return this.#requests > 0
  }

  /** Whether the engine could be closed now without cutting anything short. */
  get isQuiet(): boolean {
    return !this.isServing && !this.isAtWork
  }

  /** The engine, once any replacement is over. Rejects if that left none. */
  async ready(): Promise<Engine> {
    while (this.#replacing) await this.#replacing
    return this.#engine
  }

  /** Serves one request, during which the engine stays. */
  async use<Result>(work: (engine: Engine) => Result | Promise<Result>): Promise<Result> {
    while (this.#replacing) await this.#replacing

    this.#requests += 1
    try {
      return await work(this.#engine)
    } finally {
      this.#requests -= 1
    }
  }

  /** For a request that has no more need of the engine while it waits for `work`. */
  async aside<Result>(work: Promise<Result>): Promise<Result> {
    this.#requests -= 1
    try {
      return await work
    } finally {
      this.#requests += 1
    }
  }

  /** `next` closes the engine, and opens its successor. */
  replace(next: (old: Engine) => Promise<Engine>): Promise<void> {
    this.#replacing = next(this.#engine).then((engine) => {
      this.#engine = engine
      this.#replacing = undefined
      for (const listener of this.#listeners) listener(engine)
    })
    return this.#replacing
  }

  /** Hears of each successor before any request reaches it. */
  onReplaced(listener: (engine: Engine) => void): void {
    this.#listeners.push(listener)
  }

  /** Serves HTTP with an app for each engine in turn. */
  serve(createApp: (engine: Engine) => Hono): RequestListener {
    const appOf = oneForEach(createApp)
    const fetch: Hono['fetch'] = (...request) =>
      this.use((engine) => appOf(engine).fetch(...request))

    return getRequestListener(fetch, { overrideGlobalObjects: false })
  }

  /** A program's events, which go on through each engine that has the same database. */
  async *events(
    after: number,
    follower: Follower,
    signal?: AbortSignal,
  ): AsyncGenerator<EngineEvent, void, void> {
    let engine = this.#engine
    let seq = after

    for (;;) {
      for await (const event of engine.events(seq, follower, signal)) {
        if (event.kind === 'changes') seq = event.seq
        yield event
      }

      const next = await this.ready()
      if (signal?.aborted || next === engine || next.store.file !== engine.store.file) return
      engine = next
    }
  }
}

/** Makes something once for each engine. */
export function oneForEach<Made>(make: (engine: Engine) => Made): (engine: Engine) => Made {
  const made = new WeakMap<Engine, Made>()

  return (engine) => {
    const one = made.get(engine) ?? make(engine)
    made.set(engine, one)
    return one
  }
}
