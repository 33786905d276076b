import { randomUUID } from 'node:crypto'
import { imageIn, isFile, MOST_IMAGES, wordsIn } from '../../../common/a2a/parts.ts'
import { InputError, messageOf } from '../../../common/errors.ts'
import { SerialQueue } from '../../../common/serial-queue.ts'
import { MAX_MESSAGE_CHARACTERS } from '../../assistant/conversation/message-text.ts'
import { remoteRequest } from '../../assistant/conversation/remote-request.ts'
import type { Engine } from '../../lab/engine.ts'
import type { A2aConfig } from '../../lab/file/a2a-schema.ts'
import type { RemoteTask } from '../../store/remote-tasks.ts'
import { latestCheckpoint } from '../../tasks/run-rows.ts'
import { offeredBy } from './offer.ts'
import {
  ContentTypeNotSupportedError,
  type Message,
  RequestMalformedError,
  Role,
  UnsupportedOperationError,
} from './sdk.ts'
import { findTask } from './task-view.ts'

const LONGEST_ID = 200

/** Bounds the questions and the model's bills that one caller can cause at once. */
const MOST_OPEN_TASKS = 8

/** Each task reads its history through all the earlier ones. */
const MOST_TASKS_IN_CONTEXT = 100

const IS_OPEN = `(SELECT status FROM runs WHERE id = run) NOT IN ('completed', 'failed', 'cancelled')`

/** Makes runs of callers' messages, one at a time so that a resent message finds its first. */
export class Intake {
  readonly #engine: Engine
  readonly #config: A2aConfig
  readonly #queue = new SerialQueue()

  constructor(engine: Engine, config: A2aConfig) {
    this.#engine = engine
    this.#config = config
  }

  take(caller: string, message: Message | undefined): Promise<RemoteTask> {
    checkForm(message)
    return this.#queue.run(
      async () => this.#taskOf(caller, message) ?? this.#start(caller, message),
    )
  }

  #taskOf(caller: string, { messageId }: Message): RemoteTask | undefined {
    return this.#engine.store.remoteTasks.first('caller = ? AND messageId = ?', caller, messageId)
  }

  async #start(caller: string, message: Message): Promise<RemoteTask> {
    const { store, tasks } = this.#engine
    if (message.taskId) {
      findTask(store, caller, message.taskId)
      throw new UnsupportedOperationError(
        'A task takes one message, and only the operator answers its questions. ' +
          'To go on once it has ended, send its contextId without a taskId.',
      )
    }

    const contextId = message.contextId || randomUUID()
    const follows = this.#placeIn(caller, contextId)
    const frames = await this.#importImages(caller, message)
    const tools = offeredBy(this.#engine, this.#config)
    const input = { caller, message: wordsIn(message.parts), frames, tools }

    if (this.#engine.description.models.length === 0)
      throw new InputError('This lab has no model to answer with.')

    const taskId = randomUUID()
    tasks.receive({ workflow: remoteRequest, input, follows }, ({ id: run }) => {
      store.remoteTasks.insert({ run, caller, taskId, contextId, messageId: message.messageId })
    })
    return findTask(store, caller, taskId)
  }

  /** The checkpoint at which the conversation stands, if it has begun. Throws if there is no room. */
  #placeIn(caller: string, contextId: string): number | undefined {
    const { store } = this.#engine
    const open = store.remoteTasks.where(`caller = ? AND ${IS_OPEN}`, caller)
    const busy = open.find((task) => task.contextId === contextId)
    if (busy) throw new UnsupportedOperationError(`Task ${busy.taskId} of this context is open.`)
    if (open.length >= MOST_OPEN_TASKS) {
      throw new UnsupportedOperationError(`You have ${open.length} open tasks, which is the limit.`)
    }

    const condition = 'caller = ? AND contextId = ? ORDER BY id DESC'
    const earlier = store.remoteTasks.where(condition, caller, contextId)
    if (earlier.length >= MOST_TASKS_IN_CONTEXT) {
      throw new UnsupportedOperationError(
        `This context has ${earlier.length} tasks. Begin another.`,
      )
    }
    return earlier[0] && latestCheckpoint(store, earlier[0].run).id
  }

  /** Stores none unless all are good. */
  async #importImages(caller: string, { parts }: Message): Promise<number[]> {
    const images = await Promise.all(parts.filter(isFile).map(imageIn)).catch((error: unknown) => {
      throw new ContentTypeNotSupportedError(messageOf(error))
    })

    const frames: number[] = []
    for (const bytes of images) {
      frames.push((await this.#engine.importImage(bytes, `${caller} (remote caller)`)).id)
    }
    return frames
  }
}

function checkForm(message: Message | undefined): asserts message is Message {
  const problem = message ? problemWith(message) : 'There is no message.'
  if (problem) throw new RequestMalformedError(problem)
}

function problemWith({ messageId, contextId, role, parts }: Message): string | undefined {
  const words = wordsIn(parts)
  const files = parts.filter(isFile).length

  if (!messageId) return 'The message has no messageId.'
  if (Math.max(messageId.length, contextId.length) > LONGEST_ID) {
    return `An id has at most ${LONGEST_ID} characters.`
  }
  if (role !== Role.ROLE_USER) return "The message's role must be ROLE_USER."
  if (words.trim() === '' && files === 0) return 'The message is empty.'
  if (words.length > MAX_MESSAGE_CHARACTERS) {
    return `The text is over the limit of ${MAX_MESSAGE_CHARACTERS} characters.`
  }
  return files > MOST_IMAGES ? `A message holds at most ${MOST_IMAGES} images.` : undefined
}
