import { useState } from 'react'
import type { Run } from '../../main/store/records.ts'
import { api } from '../engine/api.ts'
import { endOf } from '../engine/move-to.ts'
import { useEngine } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { isLiveRun, isManual, isUnderWay } from '../runs/run-kinds.ts'

/** How long a jog may wait behind another call. Any later, it would take the operator by surprise. */
const PATIENCE_MS = 2000

/** One step for one click. A click during a move by hand is not kept for later, but is counted. */
export function useJog(instrument: string, parameter: string) {
  const request = useRequest()
  const [ignored, setIgnored] = useState(0)

  function jog(by: number): void {
    const runs = [...useEngine.getState().rows.runs.values()]
    if (
      request.pending ||
      runs.some((run) => isManual(run) && isUnderWay(run) && !isLiveRun(run))
    ) {
      setIgnored((count) => count + 1)
      return
    }
    void request.attempt(() => step(`${instrument}.set`, { [parameter]: { by } }))
  }

  return { ...request, jog, ignored, forget: () => setIgnored(0) }
}

async function step(tool: string, input: unknown): Promise<void> {
  const run = await api.call({ tool, input })
  let isWithdrawn = false

  const timer = setInterval(() => {
    if (!isBehindAnother(run)) return
    isWithdrawn = true
    api.cancel({ run: run.id }).catch(() => undefined)
  }, PATIENCE_MS)
  const { status, error } = await endOf(run).finally(() => clearInterval(timer))

  if (status === 'completed' || status === 'stopped') return
  if (isWithdrawn) throw new Error('The step was withdrawn: another call kept it waiting.')
  throw new Error(error ?? `The step is ${status}.`)
}

function isBehindAnother({ id }: Run): boolean {
  const running = [...useEngine.getState().rows.calls.values()].filter(
    (call) => call.status === 'started',
  )
  return running.length > 0 && running.every((call) => call.run !== id)
}
