import { wordsIn } from '../../common/a2a/parts.ts'
import { type Message, type Part, type StreamResponse, type Task, TaskState } from './sdk.ts'

/** A task that needs authorisation goes on by itself once its own side has given that. */
const UNDER_WAY = [
  TaskState.TASK_STATE_UNSPECIFIED,
  TaskState.TASK_STATE_SUBMITTED,
  TaskState.TASK_STATE_WORKING,
  TaskState.TASK_STATE_AUTH_REQUIRED,
]

/** What a remote agent has told of its work on one message, put together. */
export class RemoteTask {
  /** Empty until the agent has named it. */
  id = ''
  context = ''
  state = TaskState.TASK_STATE_UNSPECIFIED
  /** What came with the latest state. */
  remark: readonly Part[] = []
  #artifacts = new Map<string, readonly Part[]>()

  get isUnderWay(): boolean {
    return UNDER_WAY.includes(this.state)
  }

  /** An artifact that was streamed comes in pieces, cut anywhere. */
  get words(): string {
    const made = [...this.#artifacts.values()].map((parts) => wordsIn(parts, ''))
    return [...new Set([...made, wordsIn(this.remark)])].filter(Boolean).join('\n')
  }

  get parts(): Part[] {
    return [...this.#artifacts.values(), this.remark].flat()
  }

  hear({ payload }: StreamResponse): void {
    switch (payload?.$case) {
      case 'message':
        this.#takeReply(payload.value)
        break
      case 'task':
        this.take(payload.value)
        break
      case 'statusUpdate':
        this.#takeStatus({ ...payload.value, id: payload.value.taskId })
        break
      case 'artifactUpdate': {
        const { artifactId = '', parts = [] } = payload.value.artifact ?? {}
        const earlier = payload.value.append ? (this.#artifacts.get(artifactId) ?? []) : []
        this.#artifacts.set(artifactId, [...earlier, ...parts])
      }
    }
  }

  take(task: Task): void {
    this.#takeStatus(task)
    if (task.artifacts.length === 0) return

    this.#artifacts = new Map(
      task.artifacts.map(({ artifactId, parts }, at) => [artifactId || `${at}`, parts]),
    )
  }

  #takeStatus({ id, contextId, status }: Pick<Task, 'id' | 'contextId' | 'status'>): void {
    this.id = id
    this.context = contextId
    this.state = status?.state ?? this.state
    this.remark = status?.message?.parts ?? []
  }

  /** An agent may answer at once, without making a task. */
  #takeReply({ contextId, parts }: Message): void {
    this.context = contextId
    this.state = TaskState.TASK_STATE_COMPLETED
    this.remark = parts
  }
}
