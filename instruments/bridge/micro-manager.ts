import { z } from 'zod'
import { bridgedDriver } from './bridge.ts'
import { Tuning } from './parts.ts'

export const microManager = bridgedDriver({
  name: 'micro-manager',
  options: z.strictObject({
    config: z.string().min(1).describe("Micro-Manager's .cfg file"),
    adapters: z.string().min(1).optional().describe("Micro-Manager's folder, if it isn't found"),
    properties: z
      .record(z.string(), z.string())
      .optional()
      .describe('Device properties to offer as parameters, such as gain: Camera.Gain'),
    parameters: z
      .record(z.string(), Tuning)
      .optional()
      .describe('Limits, tolerances and the like, by name'),
  }),
  resolve: ({ config, adapters, properties }, { resolvePath }) => ({
    config: resolvePath(config),
    adapters: adapters && resolvePath(adapters),
    properties,
  }),
})
