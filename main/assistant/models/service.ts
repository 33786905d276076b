import { hash } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { messageOf } from '../../../common/errors.ts'
import type { AssistantMessage } from '../../store/message-records.ts'
import type { ModelAttempt, Usage } from '../../store/model-records.ts'
import { type Context, fitContext } from './context/fit-context.ts'
import { textTokens, truncationWarnings } from './context/tokens.ts'
import { costOf } from './cost.ts'
import type { Endpoint } from './endpoint.ts'
import type { ContextLimits, Model, ModelRequest } from './model.ts'
import { ModelFailure } from './model-failure.ts'
import { type Prompt, promptOf, withOwnKeys } from './prompt.ts'
import type { Reply, Speaker } from './protocol.ts'
import { departures, lessonOf, type Settings, settingsOf } from './settings.ts'
import { showFrames } from './show-frames.ts'

export type SpeakerMaker = (endpoint: Endpoint) => Speaker

const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }

/** It can't read the reasoning that was sent back, as after a change of account. */
const UNREADABLE_REASONING = /signature|encrypted.content|reasoning_content/i

/** One way to word a request. */
type Wording = { readonly settings: Settings; readonly returnsReasoning: boolean }

/** One model at one address, with all that its protocol has in common with the others. */
export class Service implements Model {
  readonly name: string
  readonly vision: boolean
  readonly limits: ContextLimits
  readonly #endpoint: Endpoint
  readonly #load: () => Promise<SpeakerMaker>
  readonly #toldOf = new Set<string>()
  #speaker: Speaker | undefined
  /** Those of the last request that the service took. */
  #settings: Settings

  constructor(endpoint: Endpoint, load: () => Promise<SpeakerMaker>) {
    const { contextTokens, maxReplyTokens, firstImages, lastImages, imageBatch } = endpoint
    this.name = endpoint.model
    this.vision = endpoint.vision
    this.limits = { contextTokens, maxReplyTokens, firstImages, lastImages, imageBatch }
    this.#endpoint = endpoint
    this.#load = load
    this.#settings = settingsOf(endpoint)
  }

  async reply(request: ModelRequest): Promise<AssistantMessage> {
    this.#speaker ??= (await this.#load())(this.#endpoint)
    this.#checkKey()

    const speaker = this.#speaker
    const refused: Wording[] = []
    const isNew = (wording: Wording) => !refused.some((each) => isDeepStrictEqual(each, wording))

    for (let wording: Wording = { settings: this.#settings, returnsReasoning: true }; ; ) {
      try {
        return await this.#attempt(speaker, request, wording)
      } catch (error) {
        refused.push(wording)
        const next = rewordings(wording, error).find(isNew)
        if (!next) throw error
        wording = next
      }
    }
  }

  async #attempt(speaker: Speaker, request: ModelRequest, wording: Wording) {
    const { settings, returnsReasoning } = wording
    const context = fitContext(request, { ...this.limits, mostImages: settings.mostImages })
    const { frames, warnings: unseen } = await showFrames(request, context.turns, this.vision)

    const wrote = (earlier: AssistantMessage) => returnsReasoning && this.#wrote(earlier)
    const prompt = promptOf(request, context, { frames, wrote })
    const reply = await this.#ask(speaker(prompt, settings), prompt, request, context)
    this.#settings = settings

    const warnings = [
      ...this.#untold(departures(this.#endpoint, settings)),
      ...context.warnings,
      ...unseen,
      ...truncationWarnings(request.instructions, context.turns, reply.usage?.input),
    ]
    return {
      ...reply,
      ...(context.told && { told: context.told }),
      ...(warnings.length > 0 && { warnings }),
    }
  }

  /** A service's own address is not worth asking without a key. A proxy's may need none. */
  #checkKey(): void {
    const { apiKey, baseUrl, preset } = this.#endpoint
    if (apiKey || !preset.keyVariable || baseUrl !== preset.baseUrl) return

    const advice = `Set ${preset.keyVariable}, or give apiKey in the lab file.`
    throw new ModelFailure(`There is no key for ${preset.title}. ${advice}`, { transient: false })
  }

  #untold(warnings: readonly string[]): string[] {
    const untold = warnings.filter((warning) => !this.#toldOf.has(warning))
    for (const warning of untold) this.#toldOf.add(warning)
    return untold
  }

  #wrote({ model, provider }: AssistantMessage): boolean {
    return model === this.#endpoint.model && provider === this.#endpoint.provider
  }

  async #ask(
    { body, send }: ReturnType<Speaker>,
    prompt: Prompt,
    request: ModelRequest,
    context: Context,
  ) {
    const { model, provider, price } = this.#endpoint
    const cache = this.#cacheFor(body, request)
    const startedAt = Date.now()

    function report(outcome: Partial<ModelAttempt>): void {
      const blank = { usage: null, cost: null, estimated: false, cached: false, error: null }
      request.onAttempt?.({ model, provider, startedAt, endedAt: Date.now(), ...blank, ...outcome })
    }

    const known = cache?.find()
    if (known) {
      report({ usage: NO_USAGE, cost: 0, cached: true })
      return { ...known, cached: true }
    }

    const reply = await send(request).catch((error: unknown) => {
      report({ error: messageOf(error) })
      throw error
    })
    const counted = reply.usage?.input ? reply.usage : undefined
    const usage = counted ?? estimatedUsage(context, reply)
    report({ usage, cost: costOf(usage, price), estimated: !counted })

    const requests = reply.requests.map((call) => withOwnKeys(call, prompt))
    const message: AssistantMessage = { role: 'assistant', ...reply, requests, model, provider }
    if (!reply.cutShort) cache?.keep({ ...message, usage: undefined })
    return message
  }

  #cacheFor(body: object, { cache }: ModelRequest) {
    const { provider, baseUrl, replyCacheSeconds = 0 } = this.#endpoint
    if (!cache || replyCacheSeconds === 0) return undefined

    const digest = hash('sha256', JSON.stringify([provider, baseUrl, body]))
    const lifetimeMs = replyCacheSeconds * 1000
    return {
      find: () => cache.find(digest, Date.now() - lifetimeMs),
      keep: (reply: AssistantMessage) => cache.keep(digest, reply, Date.now() + lifetimeMs),
    }
  }
}

/** What the service's refusal suggests, if it was one, the likeliest first. */
function rewordings(wording: Wording, error: unknown): Wording[] {
  const refusal = error instanceof ModelFailure && error.prospect.refusal
  if (!refusal) return []

  return [
    { ...wording, settings: { ...wording.settings, ...lessonOf(refusal, wording.settings) } },
    ...(UNREADABLE_REASONING.test(refusal) ? [{ ...wording, returnsReasoning: false }] : []),
  ]
}

/** For a server that counts nothing, so that a budget still binds. */
function estimatedUsage({ tokens }: Context, { text, requests }: Reply): Usage {
  const calls = requests.map((request) => request.tool + request.arguments)
  return { ...NO_USAGE, input: tokens, output: textTokens(text + calls.join('')) }
}
