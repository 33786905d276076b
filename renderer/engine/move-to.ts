import type { Run, Values } from '../../main/store/records.ts'
import { isUnderWay } from '../runs/run-kinds.ts'
import { api } from './api.ts'
import { useEngine } from './state.ts'

/** Sets parameters by hand, an instrument at a time, and throws at the first that doesn't arrive. */
export async function moveTo(targets: Values): Promise<void> {
  const instruments = useEngine.getState().lab?.instruments ?? []
  const known = instruments.flatMap(({ parameters }) => parameters.map(({ id }) => id))
  const missing = Object.keys(targets).filter((id) => !known.includes(id))
  if (missing.length > 0) throw new Error(`The lab has no ${missing.join(' or ')} now.`)

  for (const { name, parameters } of instruments) {
    const own = parameters.filter(({ id }) => id in targets)
    if (own.length === 0) continue

    const input = Object.fromEntries(own.map((each) => [each.name, targets[each.id]]))
    await callToEnd(`${name}.set`, input)
  }
}

/** Puts back all that a run has moved. A shutter opens only once the sample is in its place. */
export async function goBackToStart(run: number): Promise<void> {
  const origin = Object.entries(await api.origin({ run }))
  if (origin.length === 0) throw new Error('This run has moved nothing.')

  for (const kind of ['number', 'string']) {
    await moveTo(Object.fromEntries(origin.filter(([, value]) => typeof value === kind)))
  }
}

/** Makes a call by hand, and throws unless it completes. */
export async function callToEnd(tool: string, input: unknown): Promise<Run> {
  const run = await endOf(await api.call({ tool, input }))
  if (run.status !== 'completed') throw new Error(run.error ?? `${tool} is ${run.status}.`)
  return run
}

export function endOf(started: Run): Promise<Run> {
  return new Promise((resolve) => {
    const unsubscribe = useEngine.subscribe(check)
    check()

    function check() {
      const run = useEngine.getState().rows.runs.get(started.id) ?? started
      if (isUnderWay(run)) return
      unsubscribe()
      resolve(run)
    }
  })
}
