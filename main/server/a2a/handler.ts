import type { Engine } from '../../lab/engine.ts'
import type { A2aConfig } from '../../lab/file/a2a-schema.ts'
import type { RemoteTask } from '../../store/remote-tasks.ts'
import { extendedCard, publicCard } from './card.ts'
import { type Events, followTask } from './follow-task.ts'
import type { Intake } from './intake.ts'
import { listTasks } from './list-tasks.ts'
import {
  type A2ARequestHandler,
  type AgentCard,
  type CancelTaskRequest,
  type GetTaskRequest,
  type ListTasksRequest,
  type ListTasksResponse,
  PushNotificationNotSupportedError,
  type SendMessageRequest,
  type SubscribeToTaskRequest,
  type Task,
  TaskNotCancelableError,
  UnsupportedOperationError,
} from './sdk.ts'
import { findTask, hasEnded, isWaiting, statusOf, viewOf } from './task-view.ts'

/** One HTTP request: who made it, at which address, and whether they have hung up. */
export type Visit = { readonly caller: string; readonly url: string; readonly gone: AbortSignal }

/**
 * The protocol's methods, for one request. The library's own handler would keep a second record of
 * each task, which a restart would leave behind the run's.
 */
export class RequestHandler implements A2ARequestHandler {
  readonly #engine: Engine
  readonly #config: A2aConfig
  readonly #intake: Intake
  readonly #visit: Visit

  constructor(engine: Engine, config: A2aConfig, intake: Intake, visit: Visit) {
    this.#engine = engine
    this.#config = config
    this.#intake = intake
    this.#visit = visit
  }

  async getAgentCard(): Promise<AgentCard> {
    return publicCard(this.#config, this.#visit.url)
  }

  async getAuthenticatedExtendedAgentCard(): Promise<AgentCard> {
    return extendedCard(this.#config, this.#visit.url, this.#engine)
  }

  async sendMessage(request: SendMessageRequest): Promise<Task> {
    const task = await this.#take(request)
    const { returnImmediately, historyLength } = request.configuration ?? {}

    if (!returnImmediately) await this.#untilEndOrWait(task)
    return viewOf(this.#engine, task, { historyLength })
  }

  async *sendMessageStream(request: SendMessageRequest): Events {
    yield* this.#follow(await this.#take(request))
  }

  async *resubscribe({ id }: SubscribeToTaskRequest): Events {
    const task = this.#find(id)
    if (this.#hasEnded(task)) throw new UnsupportedOperationError('It has ended. Use GetTask.')
    yield* this.#follow(task)
  }

  async getTask({ id, historyLength }: GetTaskRequest): Promise<Task> {
    return viewOf(this.#engine, this.#find(id), { historyLength })
  }

  listTasks(request: ListTasksRequest): Promise<ListTasksResponse> {
    return listTasks(this.#engine, this.#visit.caller, request)
  }

  async cancelTask({ id }: CancelTaskRequest): Promise<Task> {
    const task = this.#find(id)
    const { store, tasks } = this.#engine

    if (!this.#hasEnded(task)) await tasks.halting.cancelForCaller(task.run)
    if (store.runs.get(task.run).status !== 'cancelled') {
      throw new TaskNotCancelableError('It has already ended.')
    }
    return viewOf(this.#engine, task)
  }

  readonly createTaskPushNotificationConfig = refusePush
  readonly getTaskPushNotificationConfig = refusePush
  readonly listTaskPushNotificationConfigs = refusePush
  readonly deleteTaskPushNotificationConfig = refusePush

  async #take({ message, configuration }: SendMessageRequest): Promise<RemoteTask> {
    if (configuration?.taskPushNotificationConfig) await refusePush()
    return this.#intake.take(this.#visit.caller, message)
  }

  async #untilEndOrWait(task: RemoteTask): Promise<void> {
    for await (const { payload } of this.#follow(task)) {
      if (payload && 'status' in payload.value && isWaiting(payload.value.status)) return
    }
  }

  #find(id: string): RemoteTask {
    return findTask(this.#engine.store, this.#visit.caller, id)
  }

  #hasEnded(task: RemoteTask): boolean {
    return hasEnded(statusOf(this.#engine.store, task))
  }

  #follow(task: RemoteTask): Events {
    return followTask(this.#engine, task, this.#visit.gone)
  }
}

async function refusePush(): Promise<never> {
  throw new PushNotificationNotSupportedError(
    'This lab calls nobody back. Use a stream or GetTask.',
  )
}
