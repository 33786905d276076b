import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../common/errors.ts'
import type { Reading } from '../../instruments/contract.ts'
import { isReadInPassing, type LabParameter, read } from '../executor/lab-parameter.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { Readbacks } from '../tasks/live-events.ts'

const INTERVAL_MS = 200

export async function readAll(parameters: readonly LabParameter[]): Promise<Readbacks> {
  const entries = await Promise.all(
    parameters.map(async (parameter) => {
      const reading = await look(parameter).catch((error: unknown) => ({ error: messageOf(error) }))
      return [parameter.id, reading] as const
    }),
  )
  return Object.fromEntries(entries)
}

/** What measures when it is read shows what a call last found. */
async function look(parameter: LabParameter): Promise<Reading> {
  if (isReadInPassing(parameter)) return read(parameter)
  return { value: parameter.last.value ?? 'not measured', at: Date.now(), quality: 'stale' }
}

/** Reads every parameter over and over, but only while somebody is looking. */
export class Watcher {
  readonly #toolbox: Toolbox
  readonly #publish: (readbacks: Readbacks) => void
  #viewers = 0
  #isPolling = false

  constructor(toolbox: Toolbox, publish: (readbacks: Readbacks) => void) {
    this.#toolbox = toolbox
    this.#publish = publish
  }

  watchUntil(signal: AbortSignal): void {
    if (signal.aborted) return

    this.#viewers++
    signal.addEventListener('abort', () => this.#viewers--, { once: true })
    if (!this.#isPolling) void this.#poll()
  }

  async #poll(): Promise<void> {
    this.#isPolling = true
    while (this.#viewers > 0) {
      this.#publish(await readAll(this.#toolbox.parameters))
      await sleep(INTERVAL_MS, undefined, { ref: false })
    }
    this.#isPolling = false
  }
}
