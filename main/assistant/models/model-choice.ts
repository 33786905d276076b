import { InputError } from '../../../common/errors.ts'
import { suggest } from '../../../common/yaml/problems.ts'
import type { Keychain } from './keychain.ts'
import type { Model } from './model.ts'
import type { ModelConfig } from './model-config.ts'
import { createModel } from './providers.ts'

/** `model` is as the lab file's list has it. What is left out is as the lab has it. */
export type ModelChoice = { readonly model?: string; readonly temperature?: number }

/** Equal choices get the same model, so that a Retry-After binds all who made that choice. */
export function modelChooser(configs: readonly ModelConfig[], keychain?: Keychain) {
  const made = new Map<string, Model | undefined>()

  return (choice: ModelChoice): Model | undefined => {
    const key = JSON.stringify([choice.model, choice.temperature])
    if (!made.has(key)) made.set(key, createModel(configsFor(choice, configs), keychain))
    return made.get(key)
  }
}

function configsFor({ model, temperature }: ModelChoice, configs: readonly ModelConfig[]) {
  const chosen = configs.filter((config) => model === undefined || config.model === model)
  if (model !== undefined && chosen.length === 0) {
    const names = configs.map((config) => config.model)
    throw new InputError(`The lab has no model "${model}". ${suggest(model, names)}`)
  }

  return chosen.map((config) => ({ ...config, temperature: temperature ?? config.temperature }))
}
