import { endpointOf } from './endpoint.ts'
import { withFailover } from './failover.ts'
import { type Keychain, keychainName, unlock } from './keychain.ts'
import type { Model } from './model.ts'
import type { ModelConfig } from './model-config.ts'
import { ModelFailure } from './model-failure.ts'
import type { Protocol } from './presets.ts'
import { Service, type SpeakerMaker } from './service.ts'

/** Each loads its SDK, and so is imported at the first request. */
const protocols: Record<Protocol, () => Promise<SpeakerMaker>> = {
  'chat-completions': async () => (await import('./chat-completions/protocol.ts')).chatCompletions,
  responses: async () => (await import('./responses/protocol.ts')).responses,
  messages: async () => (await import('./messages/protocol.ts')).messages,
}

/** The lab's models as one, which tries them in order. */
export function createModel(
  configs: readonly ModelConfig[],
  keychain?: Keychain,
): Model | undefined {
  const soundFirst = configs.toSorted((a, b) => Number(!!a.fault) - Number(!!b.fault))
  const models = soundFirst.map((config) => modelOf(config, keychain))
  return models.length > 0 ? withFailover(models) : undefined
}

/** One model, which makes one attempt at a reply and throws ModelFailure if its service fails it. */
export function modelOf(config: ModelConfig, keychain?: Keychain): Model {
  const keyName = keychainName(config.apiKey)
  if (keyName === undefined && !config.fault) return serviceOf(config)

  // The keychain is asked at the first request, so that whatever needs no model works without it.
  const { name, vision, limits } = serviceOf(config)
  let service: Model | undefined

  const reply: Model['reply'] = async (request) => {
    if (keyName === undefined) throw new ModelFailure(String(config.fault), { transient: false })
    service ??= serviceOf({ ...config, apiKey: await unlock(keyName, keychain) })
    return service.reply(request)
  }
  return { name, vision, limits, reply }
}

function serviceOf(config: ModelConfig): Model {
  const endpoint = endpointOf(config)
  return new Service(endpoint, protocols[endpoint.protocol])
}
