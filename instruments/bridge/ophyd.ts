import { z } from 'zod'
import { bridgedDriver } from './bridge.ts'
import { Tuning } from './parts.ts'

export const ophyd = bridgedDriver({
  name: 'ophyd',
  options: z.strictObject({
    module: z.string().min(1),
    devices: z.array(z.string().min(1)).optional(),
    parameters: z.record(z.string(), Tuning).optional(),
  }),
  resolve: ({ module, devices }, { resolvePath }) => ({
    module: /\.py$|[\\/]/i.test(module) ? resolvePath(module) : module,
    devices,
  }),
})
