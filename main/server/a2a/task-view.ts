/** A run as its caller sees it. All of it is read from the database. */

import { pictureParts } from '../../../common/a2a/parts.ts'
import { valueAt } from '../../../common/json.ts'
import { questionsIn } from '../../assistant/outside-agents/agent-run.ts'
import type { Engine } from '../../lab/engine.ts'
import { withChildren } from '../../store/lineage.ts'
import type { Run, RunStatus } from '../../store/records.ts'
import type { RemoteTask } from '../../store/remote-tasks.ts'
import type { Store } from '../../store/store.ts'
import {
  Artifact,
  Message,
  type Task,
  TaskNotFoundError,
  TaskState,
  type TaskStatus,
} from './sdk.ts'

const IN_RUNS = 'run IN (SELECT value FROM json_each(?))'

const MOST_PICTURES = 4

/** In base64, this stays under the 4 MB at which the library's client drops a stream. */
const MAX_PICTURES_BYTES = 2.5 * 2 ** 20

/** `auth-required` is the protocol's wait for a yes from elsewhere, through which a stream stays open. */
const STATES: Partial<Record<RunStatus, TaskState>> = {
  waiting: TaskState.TASK_STATE_AUTH_REQUIRED,
  completed: TaskState.TASK_STATE_COMPLETED,
  failed: TaskState.TASK_STATE_FAILED,
  cancelled: TaskState.TASK_STATE_CANCELED,
}

/** A failure's own words may name the lab's files, services and accounts. */
const REMARKS: Partial<Record<RunStatus, string>> = {
  queued: 'Waiting for another run to free the instruments.',
  paused: "Paused by the lab's operator.",
  interrupted: 'The lab went down during this task. It waits for the operator to resume it.',
  failed: "The lab's operator can see why it failed.",
  cancelled: "Ended by its caller or by the lab's operator.",
}

export type Detail = { readonly historyLength?: number; readonly includeArtifacts?: boolean }

/** Another caller's task is not found, just as one that doesn't exist. */
export function findTask(store: Store, caller: string, taskId: string): RemoteTask {
  const task = store.remoteTasks.first('caller = ? AND taskId = ?', caller, taskId)
  if (!task) throw new TaskNotFoundError('You have no task with this id.')
  return task
}

export function stateOf(status: RunStatus): TaskState {
  return STATES[status] ?? TaskState.TASK_STATE_WORKING
}

export function hasEnded(status: TaskStatus | undefined): boolean {
  return !isWaiting(status) && status?.state !== TaskState.TASK_STATE_WORKING
}

export function isWaiting(status: TaskStatus | undefined): boolean {
  return status?.state === TaskState.TASK_STATE_AUTH_REQUIRED
}

export async function viewOf(engine: Engine, task: RemoteTask, detail: Detail = {}): Promise<Task> {
  const { historyLength = 1, includeArtifacts = true } = detail
  const { taskId, contextId, messageId } = task
  const run = engine.store.runs.get(task.run)
  const status = statusOf(engine.store, task)

  const parts = [{ text: valueAt(run.input, 'message') }]
  const request = Message.fromJSON({ messageId, taskId, contextId, role: 'ROLE_USER', parts })
  const history = historyLength > 0 ? [request] : []
  const artifacts = includeArtifacts ? await artifactsOf(engine, run) : []
  return { id: taskId, contextId, status, history, artifacts, metadata: undefined }
}

export function statusOf(store: Store, { run: id, taskId, contextId }: RemoteTask): TaskStatus {
  const run = store.runs.get(id)
  const text = remarkOn(store, run)
  const messageId = `${taskId}-${store.seq}`
  const message = { messageId, taskId, contextId, role: 'ROLE_AGENT', parts: [{ text }] }

  return {
    state: stateOf(run.status),
    message: text ? Message.fromJSON(message) : undefined,
    timestamp: new Date(run.updatedAt).toISOString(),
  }
}

export function replyArtifact(text: string): Artifact {
  return Artifact.fromJSON({ artifactId: 'reply', name: 'Reply', parts: [{ text }] })
}

function remarkOn(store: Store, run: Run): string | undefined {
  if (run.status === 'waiting') {
    const question = questionsIn(store, run.id).at(-1)
    return question && `Waiting for the lab's operator: ${question.text}`
  }
  if (run.status !== 'running') return REMARKS[run.status]

  const isRunning = `${IN_RUNS} AND endedAt IS NULL AND status = 'started'`
  return store.calls.first(isRunning, treeOf(store, run))?.summary
}

/** The reply, and pictures of the last frames that the run took. */
async function artifactsOf({ store, picture }: Engine, run: Run): Promise<Artifact[]> {
  if (run.status !== 'completed') return []

  const latest = `${IN_RUNS} ORDER BY id DESC LIMIT ${MOST_PICTURES}`
  const pictures: Artifact[] = []
  let room = MAX_PICTURES_BYTES

  for (const { id } of store.frames.where(latest, treeOf(store, run))) {
    const drawn = await picture(id)
    room -= drawn.bytes.length
    if (room < 0) break

    const named = Artifact.fromJSON({ artifactId: `frame-${id}`, name: `Frame ${id}` })
    pictures.unshift({ ...named, parts: pictureParts(drawn, id) })
  }
  return [replyArtifact(String(valueAt(run.result, 'reply'))), ...pictures]
}

function treeOf(store: Store, run: Run): string {
  return JSON.stringify(withChildren(store, run).map(({ id }) => id))
}
