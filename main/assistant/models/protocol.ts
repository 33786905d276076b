import type { AssistantMessage } from '../../store/message-records.ts'
import type { ModelRequest } from './model.ts'
import type { Prompt } from './prompt.ts'
import type { Settings } from './settings.ts'

export type Reply = Pick<AssistantMessage, 'text' | 'requests' | 'cutShort' | 'usage' | 'extra'>

export type Listener = Pick<ModelRequest, 'signal' | 'onText' | 'onWait'>

/** One way of talking to a service: it words a prompt, and can then send it. */
export type Speaker = (
  prompt: Prompt,
  settings: Settings,
) => {
  readonly body: object
  /** Makes one attempt, and throws ModelFailure unless the service finishes its reply. */
  send(listener: Listener): Promise<Reply>
}
