/** One child run of a task, with its retries. */
import type { Json } from '../../../common/json.ts'
import { withChildren } from '../../store/lineage.ts'
import type { Run } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import { ChildFailed } from '../../tasks/child-run.ts'
import type { Authorship } from '../../tasks/declaration.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import type { Task } from './flow-file.ts'
import { entry, log } from './log.ts'

type ChildRequest = Authorship & {
  readonly task: Pick<Task, 'name' | 'retries'>
  readonly workflow: string
  readonly input: Json
  readonly folder?: string
  /** The agent who is to speak. */
  readonly speaker?: string
}

/** The operator gave up one task's run. */
export class TaskCancelled extends Error {
  override readonly name = 'TaskCancelled'
}

/** Returns the result of the child that completed. */
export async function runChild(run: RunContext, request: ChildRequest): Promise<Json> {
  const { name, retries = 0 } = request.task

  for (let retry = 1; ; retry++) {
    const attempt = run.named(`try-${retry}`)
    const child = await startChild(attempt, request)
    if (child.status === 'completed') return child.result
    if (child.status === 'cancelled') throw new TaskCancelled(`Run ${child.id} was cancelled.`)

    const error = child.error ?? `Run ${child.id} is ${child.status}.`
    if (retry > retries) throw new ChildFailed(child, error)

    const obstacle = await attempt.decide(async ({ store }) => whyNoRetry(store, child))
    if (obstacle) throw new ChildFailed(child, `${error} It was not retried, because ${obstacle}.`)

    const event = { task: name, kind: 'retried', child: child.id } as const
    await log(attempt, event, `Retry ${retry} of ${retries}, since nothing was sent. ${error}`)
  }
}

function startChild(run: RunContext, { task, workflow, input, speaker, ...options }: ChildRequest) {
  return run.child(workflow, input, {
    ...options,
    title: speaker && `${task.name}: ${speaker}`,
    announce(child) {
      const sentence = `Started ${speaker ?? workflow} as run ${child}.`
      return entry({ task: task.name, kind: 'started', child }, sentence)
    },
  })
}

function whyNoRetry(store: Store, child: Run): string | null {
  const runs = withChildren(store, child).map(({ id }) => id)
  const hasActed = (id: number) =>
    store.calls.first(`run = ? AND effect = 'act' AND startedAt IS NOT NULL`, id)
  const wasDenied = (id: number) =>
    store.questions.first(`run = ? AND answer ->> 'kind' = 'deny'`, id)

  if (runs.some(hasActed)) return 'it had already acted'
  return runs.some(wasDenied) ? 'the operator had said no' : null
}
