import { setTimeout as sleep } from 'node:timers/promises'
import type { Api } from 'fiducial'

type Changes = Awaited<ReturnType<Api['overview']>>
export type Run = Changes['runs'][number]

export type RunNews = {
  readonly underWay: readonly Run[]
  /** Runs that have just failed. One that the operator denied is no news to them. */
  readonly failed: readonly Run[]
  /** Questions that have just been asked or settled. */
  readonly questions: Changes['questions']
  /** What a run has just found urgent, such as a monitor's anomaly. */
  readonly alerts: readonly { readonly run: number; readonly text: string }[]
  /** The first news of an experiment. What was told of another no longer holds. */
  readonly isFirst: boolean
}

const RETRY_MS = 250

/** Whether a run is acting, or will act with no need to be resumed. */
export function isUnderWay({ status, turn }: Run): boolean {
  return (status === 'queued' && turn === null) || status === 'running' || status === 'waiting'
}

/** Reports each change to the runs. Rejects once the engine no longer answers. */
export async function followRuns(api: Api, report: (news: RunNews) => void): Promise<never> {
  for (;;) await followExperiment(api, report)
}

/** Returns once the engine has another database, in which ids and sequence numbers start afresh. */
async function followExperiment(api: Api, report: (news: RunNews) => void): Promise<void> {
  const known = new Map<number, Run>()
  const underWay = new Map<number, Run>()

  const absorb = ({ runs, questions, messages }: Changes, { isHistory = false } = {}) => {
    const isNewlyFailed = (run: Run) =>
      run.status === 'failed' && run.ending !== 'denied' && known.get(run.id)?.status !== 'failed'
    const failed = isHistory ? [] : runs.filter(isNewlyFailed)

    for (const run of runs) {
      known.set(run.id, run)
      if (isUnderWay(run)) underWay.set(run.id, run)
      else underWay.delete(run.id)
    }
    const alerts = messages.flatMap(({ run, body }) => {
      return body.role === 'notice' && body.urgent ? { run, text: body.text } : []
    })
    const news = { failed, alerts, questions: isHistory ? [] : questions, isFirst: isHistory }
    report({ underWay: [...underWay.values()], ...news })
  }

  const { database } = await api.lab()
  const overview = await api.overview()
  absorb(overview, { isHistory: true })

  for (let after = overview.seq; ; ) {
    try {
      for await (const event of await api.events({ after })) {
        if (event.kind !== 'changes') continue
        after = event.seq
        absorb(event)
      }
    } catch {
      // The next request tells a broken connection from an engine that has ended.
    }
    await sleep(RETRY_MS)
    if ((await api.lab()).database !== database) return
  }
}
