/** The services that a lab file can name as a `provider`. Plain data, which loads no SDK. */
import type { JsonObject } from '../../../common/json.ts'

export const PROTOCOLS = ['chat-completions', 'responses', 'messages'] as const

export type Protocol = (typeof PROTOCOLS)[number]

export type Preset = {
  /** As the lab file spells it. */
  readonly name: string
  readonly title: string
  readonly protocol: Protocol
  /** Absent where each user has an address of their own, and must give it. */
  readonly baseUrl?: string
  /** What such an address looks like. */
  readonly exampleUrl?: string
  /** Where the key is looked for if `apiKey` is left out. Absent if the service needs none. */
  readonly keyVariable?: string
  /** The header that takes the bare key. Otherwise the protocol's usual one is used. */
  readonly keyHeader?: string
  /** A name of the form that the service uses. Its own list says which models it has today. */
  readonly exampleModel: string
  /** The default, which the service's usual vision models all reach. */
  readonly contextTokens: number
  /** Its Chat Completions has replaced `max_tokens`, which other servers need, with this. */
  readonly replyLimitField?: 'max_completion_tokens'
  /** In one request. */
  readonly mostImages?: number
  /** What it demands on a call that another model made. */
  readonly foreignCall?: JsonObject
}

const ROWS = [
  {
    name: 'openai',
    title: 'OpenAI',
    protocol: 'responses',
    baseUrl: 'https://api.openai.com/v1',
    keyVariable: 'OPENAI_API_KEY',
    exampleModel: 'gpt-5.5',
    contextTokens: 128_000,
    replyLimitField: 'max_completion_tokens',
  },
  {
    name: 'anthropic',
    title: 'Anthropic',
    protocol: 'messages',
    baseUrl: 'https://api.anthropic.com',
    keyVariable: 'ANTHROPIC_API_KEY',
    exampleModel: 'claude-sonnet-5',
    contextTokens: 128_000,
    mostImages: 100,
  },
  {
    name: 'azure-openai',
    title: 'Azure OpenAI',
    protocol: 'responses',
    exampleUrl: 'https://RESOURCE.openai.azure.com/openai/v1',
    keyVariable: 'AZURE_OPENAI_API_KEY',
    keyHeader: 'api-key',
    exampleModel: 'my-deployment',
    contextTokens: 128_000,
    replyLimitField: 'max_completion_tokens',
  },
  {
    name: 'bedrock',
    title: 'Amazon Bedrock',
    protocol: 'messages',
    exampleUrl: 'https://bedrock-runtime.REGION.amazonaws.com/anthropic',
    keyVariable: 'AWS_BEARER_TOKEN_BEDROCK',
    exampleModel: 'global.anthropic.claude-sonnet-5',
    contextTokens: 128_000,
  },
  {
    name: 'gemini',
    title: 'Google Gemini',
    protocol: 'chat-completions',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyVariable: 'GEMINI_API_KEY',
    exampleModel: 'gemini-flash-latest',
    contextTokens: 128_000,
    foreignCall: {
      extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } },
    },
  },
  {
    name: 'ollama',
    title: 'Ollama',
    protocol: 'chat-completions',
    baseUrl: 'http://127.0.0.1:11434/v1',
    exampleModel: 'qwen3-vl',
    contextTokens: 32_000,
  },
  {
    name: 'ollama-cloud',
    title: 'Ollama Cloud',
    protocol: 'chat-completions',
    baseUrl: 'https://ollama.com/v1',
    keyVariable: 'OLLAMA_API_KEY',
    exampleModel: 'gemma4:31b',
    contextTokens: 128_000,
  },
  {
    name: 'groq',
    title: 'Groq',
    protocol: 'chat-completions',
    baseUrl: 'https://api.groq.com/openai/v1',
    keyVariable: 'GROQ_API_KEY',
    exampleModel: 'qwen/qwen3.8-27b',
    contextTokens: 128_000,
    replyLimitField: 'max_completion_tokens',
    mostImages: 3,
  },
  {
    name: 'together',
    title: 'Together AI',
    protocol: 'chat-completions',
    baseUrl: 'https://api.together.ai/v1',
    keyVariable: 'TOGETHER_API_KEY',
    exampleModel: 'google/gemma-4-31B-it',
    contextTokens: 32_000,
  },
  {
    name: 'openrouter',
    title: 'OpenRouter',
    protocol: 'chat-completions',
    baseUrl: 'https://openrouter.ai/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
    exampleModel: 'anthropic/claude-sonnet-5',
    contextTokens: 128_000,
  },
  {
    name: 'argo',
    title: 'Argo (Argonne)',
    protocol: 'chat-completions',
    baseUrl: 'https://apps.inside.anl.gov/argoapi/v1',
    keyVariable: 'ARGO_API_KEY',
    exampleModel: 'gpt4o',
    contextTokens: 128_000,
    replyLimitField: 'max_completion_tokens',
  },
  {
    name: 'asksage',
    title: 'Ask Sage',
    protocol: 'chat-completions',
    baseUrl: 'https://api.asksage.ai/server/openai/v1',
    keyVariable: 'ASKSAGE_API_KEY',
    exampleModel: 'gpt-4.1',
    contextTokens: 128_000,
    replyLimitField: 'max_completion_tokens',
  },
  {
    name: 'openai-compatible',
    title: 'Another OpenAI-compatible server',
    protocol: 'chat-completions',
    exampleUrl: 'http://127.0.0.1:8000/v1',
    exampleModel: 'qwen3-vl',
    contextTokens: 32_000,
  },
] as const satisfies readonly Preset[]

export type ProviderName = (typeof ROWS)[number]['name']

export const PRESETS: readonly (Preset & { readonly name: ProviderName })[] = ROWS

export function presetOf(name: ProviderName): Preset {
  const preset = PRESETS.find((each) => each.name === name)
  if (!preset) throw new Error(`There is no provider ${name}.`)
  return preset
}
