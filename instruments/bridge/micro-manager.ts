import { z } from 'zod'
import { bridgedDriver } from './bridge.ts'
import { Tuning } from './parts.ts'

export const microManager = bridgedDriver({
  name: 'micro-manager',
  options: z.strictObject({
    config: z.string().min(1),
    adapters: z.string().min(1).optional(),
    properties: z.record(z.string(), z.string()).optional(),
    parameters: z.record(z.string(), Tuning).optional(),
  }),
  resolve: ({ config, adapters, properties }, { resolvePath }) => ({
    config: resolvePath(config),
    adapters: adapters && resolvePath(adapters),
    properties,
  }),
})
