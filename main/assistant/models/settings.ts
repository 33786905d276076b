/**
 * A protocol allows more than any one model takes, and a service refuses the whole request over one
 * field. What a model takes is known from its name where possible, and else learnt from a refusal.
 */
import type { Endpoint } from './endpoint.ts'
import type { Effort } from './model-config.ts'

/** What is sent to one model, of all that its entry and its protocol ask for. */
export type Settings = {
  readonly temperature?: number
  readonly effort?: Effort
  readonly mostImages?: number
  /** Of Responses. */
  readonly asksEncryptedReasoning: boolean
  /** Of Chat Completions. */
  readonly replyLimitField: 'max_tokens' | 'max_completion_tokens'
  readonly asksUsage: boolean
  /** Of Messages: the types that turn thinking on and off. */
  readonly thinkingOn: 'adaptive' | 'enabled'
  readonly thinkingOff: 'disabled' | 'between_tools'
}

/** Argo leaves out the hyphens, as in `gpt4o` and `gpto3`. */
const GPT_WITHOUT_REASONING = /^(ft:)?(chat)?gpt-?([34]|5-chat)/i
const GPT_WITH_REASONING = /^(ft:)?(gpt-?[5-9]|(gpt)?o\d)/i
const GPT_REASONING_IF_ASKED = /^gpt-5\.[1-4](-mini|-nano)?(-[\d-]+)?$/i

/** The version follows the family, as in `claude-haiku-4-5`, or came before it. A date is no part. */
const CLAUDE_VERSION = /claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?!\d))?/i
const CLAUDE_ALWAYS_THINKING = /claude-(fable|mythos|opus-5[-.]5)/i

const NOT_TAKEN = /unsupported|not support|unrecognized|unknown|not permitted|deprecated|only/i
const IMAGE_LIMIT = /(?:up to|at most) (\d+) image/i

/** What a model's name and its provider tell. */
export function settingsOf(endpoint: Endpoint): Settings {
  const { model, preset, temperature, reasoningEffort: effort } = endpoint
  const asked: Settings = {
    temperature,
    effort,
    mostImages: preset.mostImages,
    asksEncryptedReasoning: true,
    replyLimitField: preset.replyLimitField ?? 'max_tokens',
    asksUsage: true,
    thinkingOn: 'adaptive',
    thinkingOff: 'disabled',
  }
  return {
    ...asked,
    ...gptSettings(endpoint),
    ...(/claude/i.test(model) && claudeSettings(endpoint)),
  }
}

function gptSettings({ model, reasoningEffort: effort }: Endpoint): Partial<Settings> {
  if (GPT_WITHOUT_REASONING.test(model)) return { effort: undefined, asksEncryptedReasoning: false }
  if (!GPT_WITH_REASONING.test(model)) return {}

  const reasons = effort ? effort !== 'none' : !GPT_REASONING_IF_ASKED.test(model)
  return { replyLimitField: 'max_completion_tokens', ...(reasons && { temperature: undefined }) }
}

function claudeSettings({ model, reasoningEffort: effort }: Endpoint): Partial<Settings> {
  const [, major, minor = 0] = CLAUDE_VERSION.exec(model) ?? []
  const version = Number(`${major}.${minor}`)
  const thinks = effort !== undefined && effort !== 'none'

  return {
    ...((thinks || version >= 4.7) && { temperature: undefined }),
    ...(version < 4.6 && { thinkingOn: 'enabled' }),
    ...(/sonnet-5[-.]5/i.test(model) && { thinkingOff: 'between_tools' }),
    ...(effort === 'none' && CLAUDE_ALWAYS_THINKING.test(model) && { effort: 'low' }),
  }
}

/** What to change so that a service takes what it refused with these words, if they tell. */
export function lessonOf(refusal: string, sent: Settings): Partial<Settings> | undefined {
  const [, mostImages] = IMAGE_LIMIT.exec(refusal) ?? []
  if (mostImages) return { mostImages: Number(mostImages) }

  if (/between_tools"?} instead/.test(refusal)) return { thinkingOff: 'between_tools' }
  if (!NOT_TAKEN.test(refusal)) return undefined

  if (/encrypted.content/i.test(refusal)) return { asksEncryptedReasoning: false }
  if (/temperature/i.test(refusal)) return { temperature: undefined }
  if (/stream_options/.test(refusal)) return { asksUsage: false }
  if (refusal.includes(sent.replyLimitField)) {
    const isOld = sent.replyLimitField === 'max_tokens'
    return { replyLimitField: isOld ? 'max_completion_tokens' : 'max_tokens' }
  }
  return effortLesson(refusal)
}

/** A level that the model lacks is no lesson: the refusal lists those that the user can choose. */
function effortLesson(refusal: string): Partial<Settings> | undefined {
  if (/adaptive thinking/.test(refusal)) return { thinkingOn: 'enabled' }
  if (/thinking\.type\.disabled/.test(refusal)) return { effort: 'low' }
  if (/set reasoning_effort to 'none'/.test(refusal)) return { effort: 'none' }

  const isParameter = /reasoning.effort|support thinking/.test(refusal) && !/value/i.test(refusal)
  return isParameter ? { effort: undefined } : undefined
}

/** Tells the operator where the model doesn't run as the lab file says. */
export function departures(endpoint: Endpoint, { temperature, effort }: Settings): string[] {
  const { model, reasoningEffort: asked } = endpoint
  const warnings: string[] = []

  if (temperature !== endpoint.temperature) {
    warnings.push(`${model} takes no temperature here, so none is sent.`)
  }
  if (effort && effort !== asked) {
    warnings.push(`${model} runs with reasoningEffort: ${effort}, the nearest that it takes here.`)
  }
  if (!effort && asked && asked !== 'none') {
    warnings.push(`${model} takes no reasoningEffort, so none is sent.`)
  }
  return warnings
}
