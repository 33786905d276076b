import { setTimeout as sleep } from 'node:timers/promises'
import { ContactLost, messageOf } from '../../common/errors.ts'
import { retryDelayMs } from '../../common/retries.ts'
import type { Contact } from './card.ts'
import { NotDelivered } from './line.ts'
import { RemoteTask } from './remote-task.ts'
import {
  A2A_ERROR_CODE,
  A2AError,
  CancelTaskRequest,
  GetTaskRequest,
  type Message,
  SendMessageRequest,
  TaskState,
} from './sdk.ts'

const POLL_MS = 500
const POLL_WAIT_MS = 30_000

/** About four seconds of tries, in which a lab can reopen. */
const MOST_FAILED_POLLS = 5

/** Within the time that Stop gives an instrument. */
const CANCEL_WAIT_MS = 1800

/** One message to a remote agent. It is sent once, and from then on only asked about. */
export class Exchange {
  readonly task = new RemoteTask()
  readonly #contact: Contact
  readonly #onNews: () => void
  readonly #left = new AbortController()
  /** Resolves when the agent has named the task, or never will. */
  readonly #named = Promise.withResolvers<void>()
  #wasDeclined = false
  #cancelling: Promise<void> | undefined

  constructor(contact: Contact, onNews: () => void) {
    this.#contact = contact
    this.#onNews = onNews
  }

  /** Resolves when the task is no longer under way. Throws ContactLost if that can't be told. */
  async perform(message: Message): Promise<void> {
    try {
      await this.#send(message).finally(this.#named.resolve)
      await this.#poll()
    } catch (error) {
      if (!this.#cancelling || this.#wasDeclined) throw error
      await this.#cancelling
    }
  }

  /** Throws ContactLost unless the agent confirms that the task has ended. */
  cancel(): Promise<void> {
    this.#cancelling ??= this.#cancel()
      .catch((error: unknown) => {
        throw new ContactLost(`The remote task may be going on. ${messageOf(error)}`)
      })
      .finally(() => this.#left.abort())
    return this.#cancelling
  }

  async #send(message: Message): Promise<void> {
    const { client, card } = this.#contact

    // Without a stream, only an early answer names the task in time for Stop.
    const configuration = { returnImmediately: !card.capabilities?.streaming }
    const request = { ...SendMessageRequest.fromJSON({ configuration }), message }

    try {
      for await (const event of client.sendMessageStream(request, { signal: this.#left.signal })) {
        this.task.hear(event)
        if (!this.task.isUnderWay) return

        if (this.task.id) this.#named.resolve()
        this.#onNews()
      }
    } catch (error) {
      if (this.task.id) return

      this.#wasDeclined = error instanceof NotDelivered || isRefusal(error)
      throw this.#wasDeclined ? error : lost(error)
    }
  }

  async #poll(): Promise<void> {
    const { task } = this
    if (task.isUnderWay && !task.id) throw lost('It named no task.')

    for (let failures = 0; task.isUnderWay; ) {
      try {
        await this.#lookUp(AbortSignal.any([this.#left.signal, AbortSignal.timeout(POLL_WAIT_MS)]))
        if (!task.isUnderWay) return

        failures = 0
        this.#onNews()
      } catch (error) {
        if (++failures === MOST_FAILED_POLLS) throw lost(error)
      }

      const pause = failures > 0 ? retryDelayMs(failures - 1) : POLL_MS
      await sleep(pause, undefined, { signal: this.#left.signal })
    }
  }

  async #lookUp(signal: AbortSignal): Promise<void> {
    const request = GetTaskRequest.fromJSON({ id: this.task.id, historyLength: 0 })
    this.task.take(await this.#contact.client.getTask(request, { signal }))
  }

  async #cancel(): Promise<void> {
    const { task } = this
    const signal = AbortSignal.timeout(CANCEL_WAIT_MS)
    await Promise.race([this.#named.promise, sleep(CANCEL_WAIT_MS, undefined, { ref: false })])

    if (this.#wasDeclined || !task.isUnderWay) return
    if (!task.id) throw new Error('The agent has not said which task it is.')

    // A task that has just ended can't be cancelled.
    await this.#contact.client
      .cancelTask(CancelTaskRequest.fromJSON({ id: task.id }), { signal })
      .then((answer) => task.take(answer))
      .catch(() => this.#lookUp(signal))
    if (task.isUnderWay) throw new Error(`It is still in ${TaskState[task.state]}.`)
  }
}

/** An internal error may have come after the work began. */
function isRefusal(error: unknown): boolean {
  const code = error instanceof A2AError && 'envelopeCode' in error ? error.envelopeCode : undefined
  return error instanceof A2AError && code !== A2A_ERROR_CODE.INTERNAL_ERROR
}

function lost(why: unknown): ContactLost {
  return new ContactLost(`Contact was lost, and the task may be going on. ${messageOf(why)}`)
}
