import { wordsIn } from '../../../common/a2a/parts.ts'
import type { Engine } from '../../lab/engine.ts'
import type { RemoteTask } from '../../store/remote-tasks.ts'
import type { Artifact, StreamResponse, TaskStatus } from './sdk.ts'
import { hasEnded, replyArtifact, statusOf, viewOf } from './task-view.ts'

export type Events = AsyncGenerator<StreamResponse, void, undefined>

/** The task, and then each change of it, until it ends, its caller is `gone` or the lab closes. */
export async function* followTask(engine: Engine, task: RemoteTask, gone: AbortSignal): Events {
  const { store } = engine
  const since = store.seq
  const first = await viewOf(engine, task)
  yield { payload: { $case: 'task', value: first } }
  if (hasEnded(first.status)) return

  let told = remarkIn(first.status)
  let written = ''

  for await (const event of engine.events(since, 'program', gone)) {
    if (event.kind === 'reply' && event.run === task.run && event.text) {
      // The words of a later round replace those of an earlier one.
      const append = written !== '' && event.text.startsWith(written)
      const piece = append ? event.text.slice(written.length) : event.text
      written = event.text
      yield artifactUpdate(task, replyArtifact(piece), { append, lastChunk: false })
    }
    if (event.kind !== 'changes') continue

    const status = statusOf(store, task)
    if (hasEnded(status)) {
      for (const artifact of (await viewOf(engine, task)).artifacts) {
        yield artifactUpdate(task, artifact, { append: false, lastChunk: true })
      }
      return yield statusUpdate(task, status)
    }

    if (remarkIn(status) !== told) yield statusUpdate(task, status)
    told = remarkIn(status)
  }
}

function remarkIn(status: TaskStatus | undefined): string {
  return wordsIn(status?.message?.parts ?? [])
}

function statusUpdate({ taskId, contextId }: RemoteTask, status: TaskStatus): StreamResponse {
  const value = { taskId, contextId, status, metadata: undefined }
  return { payload: { $case: 'statusUpdate', value } }
}

function artifactUpdate(
  { taskId, contextId }: RemoteTask,
  artifact: Artifact,
  chunk: { readonly append: boolean; readonly lastChunk: boolean },
): StreamResponse {
  const value = { taskId, contextId, artifact, ...chunk, metadata: undefined }
  return { payload: { $case: 'artifactUpdate', value } }
}
