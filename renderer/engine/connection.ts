import { ORPCError } from '@orpc/client'
import { flushSync } from 'react-dom'
import { clamp } from '../../common/numbers.ts'
import type { EngineEvent } from '../../main/server/contract.ts'
import { api } from './api.ts'
import { receive, startAfresh, useEngine } from './state.ts'

const RETRY_MS = 1000

/**
 * A fast run is drawn in batches, which leaves the page time to hear Stop. The longer that one
 * takes to draw, the longer the rest after it.
 */
const REST = { leastMs: 50, mostMs: 500, timesTheDrawing: 8 }

/** Follows the engine for as long as the page is open. */
export async function stayConnected(): Promise<never> {
  while (true) {
    try {
      await follow()
      // An engine that says goodbye may have a successor, for which the next request waits.
      useEngine.setState({ connection: 'reopening' })
    } catch (error) {
      const refused = error instanceof ORPCError && error.status === 401
      useEngine.setState({ connection: refused ? 'refused' : 'lost' })
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS))
    }
  }
}

async function follow(): Promise<void> {
  const [lab, overview, canOperate] = await Promise.all([
    api.lab(),
    api.overview(),
    api.canOperate(),
  ])
  useEngine.setState({ canOperate })
  startAfresh(lab, overview)

  const batch: EngineEvent[] = []
  let restUntil = 0

  function deliver() {
    const began = performance.now()
    flushSync(() => receive(batch.splice(0)))
    restUntil = performance.now() + restAfter(performance.now() - began)
  }

  for await (const event of await api.events({ after: overview.seq, console: true })) {
    if (batch.push(event) === 1) setTimeout(deliver, restUntil - performance.now())
  }
  receive(batch.splice(0))
}

function restAfter(drawingMs: number): number {
  return clamp(drawingMs * REST.timesTheDrawing, REST.leastMs, REST.mostMs)
}
