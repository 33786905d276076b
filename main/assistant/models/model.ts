import type { JsonObject } from '../../../common/json.ts'
import type { History } from '../../store/history.ts'
import type { AssistantMessage, Briefing } from '../../store/message-records.ts'
import type { ModelAttempt } from '../../store/model-records.ts'

export type ToolOffer = {
  /** The tool's own name, with dots. */
  readonly name: string
  readonly description: string
  readonly schema: JsonObject
  /** In a small context, general tools go by name alone, and then an instrument's. Others never do. */
  readonly origin?: 'instrument' | 'general'
}

/** A frame as a model sees it. */
export type FramePicture = {
  readonly mediaType: string
  readonly base64: string
  /** Names the frame, and says what the axes and the grey levels mean. */
  readonly caption: string
}

/** Replies by a digest of the exact request. */
export interface ReplyCache {
  /** The reply, if one was kept after `since`. */
  find(digest: string, since: number): AssistantMessage | undefined
  keep(digest: string, reply: AssistantMessage, expiresAt: number): void
}

export interface ModelRequest {
  /** Takes the system's role. It should not change during a run, or no prefix can be cached. */
  readonly instructions: string
  /** The whole conversation. The model takes as much of it as fits. */
  readonly history: History
  readonly tools: readonly ToolOffer[]
  readonly briefing?: Briefing
  /** Passes over the models that can't see. */
  readonly needsVision?: boolean
  /** Asks each model once at most, and waits for none. */
  readonly impatient?: boolean
  readonly cache?: ReplyCache
  readonly signal: AbortSignal
  picture(frame: number): Promise<FramePicture>
  /** A frame in words, for a model that can't see. Rejects if none can be had. */
  describe?(frame: number): Promise<string>
  /** Called as each request to a service ends, well or not. */
  onAttempt?(attempt: ModelAttempt): void
  /** Called with all of the reply's text so far. It starts over when a request is retried. */
  onText(text: string): void
  /** Tells the operator why nothing is happening: "Rate limited. Trying again in 90 s." */
  onWait(reason: string): void
}

export type ContextLimits = {
  readonly contextTokens?: number
  readonly maxReplyTokens?: number
  readonly firstImages?: number
  readonly lastImages?: number
  /** What the service takes in one request. */
  readonly mostImages?: number
  /** How many old images leave at once. Each time that some do, the cached prefix is lost. */
  readonly imageBatch?: number
}

export interface Model {
  readonly name: string
  readonly vision: boolean
  readonly limits: ContextLimits
  /** Resolves only with a reply that the provider has finished. Errors never hold a key. */
  reply(request: ModelRequest): Promise<AssistantMessage>
}
