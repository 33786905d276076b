import { limitedReply } from '../../../common/limited-reply.ts'
import { withoutKeepAlives } from './keep-alives.ts'
import type { ModelConfig } from './model-config.ts'
import { type Preset, type Protocol, presetOf } from './presets.ts'

/** A model's entry in the lab file, completed from its preset and the environment. */
export type Endpoint = ModelConfig & {
  readonly preset: Preset
  readonly protocol: Protocol
  readonly baseUrl: string
  readonly vision: boolean
  readonly contextTokens: number
  readonly idleSeconds: number
  readonly imageBatch: number
}

/**
 * Models behind Responses and Messages think in silence, for minutes at times. Their services
 * cache a prefix, and take more images at once than the few of some compatible servers.
 */
const HABITS = {
  'chat-completions': { idleSeconds: 120, imageBatch: 1 },
  responses: { idleSeconds: 300, imageBatch: 8 },
  messages: { idleSeconds: 300, imageBatch: 8 },
} as const satisfies Record<Protocol, Partial<Endpoint>>

/** What each SDK adds to the address, and users copy with it from their service's examples. */
const ADDED_PATH: Record<Protocol, RegExp> = {
  'chat-completions': /\/chat\/completions\/?$/,
  responses: /\/responses\/?$/,
  messages: /\/v1(\/messages)?\/?$/,
}

/** The longest replies, of some 128,000 tokens, take about 400 bytes a token as events. */
const REPLY_LIMITS = { messageMb: 4, wholeMb: 64 }

export function endpointOf(config: ModelConfig): Endpoint {
  const preset = presetOf(config.provider)
  const protocol = config.protocol ?? preset.protocol
  const key = config.apiKey ?? (preset.keyVariable && process.env[preset.keyVariable])

  return {
    ...config,
    preset,
    protocol,
    baseUrl: (config.baseUrl ?? preset.baseUrl ?? '').replace(ADDED_PATH[protocol], ''),
    apiKey: key?.trim() || undefined,
    vision: config.vision ?? true,
    contextTokens: config.contextTokens ?? preset.contextTokens,
    idleSeconds: config.idleSeconds ?? HABITS[protocol].idleSeconds,
    imageBatch: HABITS[protocol].imageBatch,
  }
}

/**
 * Options for either SDK. Each insists on a key, and fills its headers from variables that may not
 * be meant for this server. So it gets a placeholder, and its headers are replaced on the way out.
 */
export function clientOptions(
  endpoint: Endpoint,
  onBytes: () => void,
  protocolHeaders: Record<string, string> = {},
) {
  const headers = { 'content-type': 'application/json', ...protocolHeaders, ...keyHeader(endpoint) }

  // On a redirect to another host, fetch withholds a key only if it is in `authorization`.
  const redirect = endpoint.apiKey && !('authorization' in headers) ? 'manual' : 'follow'
  const send: typeof fetch = async (url, init) => {
    const response = await fetch(url, { ...init, headers, redirect })
    return limitedReply(
      response,
      REPLY_LIMITS,
      response.ok ? withoutKeepAlives(onBytes) : undefined,
    )
  }

  return {
    baseURL: endpoint.baseUrl,
    apiKey: 'unused',
    maxRetries: 0,
    logLevel: 'off',
    fetch: send,
  } as const
}

function keyHeader({ apiKey, preset, protocol }: Endpoint): Record<string, string> {
  if (!apiKey) return {}

  const name = protocol === 'messages' ? 'x-api-key' : preset.keyHeader
  return name ? { [name]: apiKey } : { authorization: `Bearer ${apiKey}` }
}
