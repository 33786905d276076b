/** The two ways of knowing a parameter's value: by asking the server, or by remembering. */

import { type Json, valueAt } from '../../../common/json.ts'
import { shortened } from '../../../common/text/shorten.ts'
import type { Reading, Value } from '../../contract.ts'
import { overloadIn } from '../../reading.ts'
import type { Server } from '../server/server.ts'
import type { ParameterOptions } from './options.ts'
import type { Readout } from './readout.ts'

export interface Gauge {
  read(): Promise<Reading>
  /** Runs the call that sets the parameter to `target`. */
  during(target: Value, send: () => Promise<unknown>): Promise<unknown>
}

type Choices = ParameterOptions['values']

const DECIMAL = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i

export function measuredGauge(id: string, readout: Readout, path: string, values: Choices): Gauge {
  return {
    during: (_, send) => send(),

    async read() {
      const { value: answer, at, isFresh } = await readout.read()
      const found = pick(id, answer, path)
      const value = values ? choiceOf(id, found, values) : numberOf(id, found)
      return { value, at, quality: isFresh ? 'good' : 'stale' }
    },
  }
}

/**
 * With no read tool, all that is known is what the server last accepted. That no longer counts
 * once a set has gone wrong or the connection has been lost.
 */
export function rememberedGauge(server: Server): Gauge {
  let value: Value = 'unknown'
  let isKnown = false

  server.onChange(() => {
    isKnown &&= server.isOnline
  })

  return {
    read: async () => ({ value, at: Date.now(), quality: isKnown ? 'good' : 'stale' }),

    async during(target, send) {
      isKnown = false
      await send()
      value = target
      isKnown = true
    },
  }
}

export function pick(id: string, answer: Json, path: string): Json {
  const found = valueAt(answer, path)
  if (found !== undefined) return found
  throw new Error(`${id}: there is no "${path}" in ${quote(answer)}.`)
}

/** JSON has no NaN, so a server says null for it. */
export function numberOf(id: string, found: Json): number {
  if (found === null) return Number.NaN
  if (typeof found === 'number') return found
  if (typeof found === 'string' && DECIMAL.test(found)) return Number(found)

  const overload = typeof found === 'string' && overloadIn(found)
  if (overload) return overload
  throw new Error(`${id}: the server gave ${quote(found)}, which is not a number.`)
}

/** A state that can't be chosen, such as "moving", is shown as the server words it. */
function choiceOf(id: string, found: Json, values: NonNullable<Choices>): string {
  if (typeof found === 'object') throw new Error(`${id}: ${quote(found)} is not a choice.`)

  const isSame = (choice: string) => choice.toLowerCase() === String(found).toLowerCase()
  const choices = values.map(String)
  return choices.includes(String(found)) ? String(found) : (choices.find(isSame) ?? String(found))
}

function quote(value: Json): string {
  return shortened(JSON.stringify(value), 120)
}
