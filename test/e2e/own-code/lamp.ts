import { defineDriver, z } from 'fiducial'

export default defineDriver({
  options: z.strictObject({}),

  async connect() {
    let current = 0
    const good = (value: number) => ({ value, at: Date.now(), quality: 'good' as const })

    return {
      description: 'A lamp that dims again when it is driven too hard.',
      simulated: true,
      parameters: {
        current: {
          kind: 'number',
          description: 'The current through the lamp.',
          unit: 'mA',
          limits: [0, 100],
          read: async () => good(current),
          write: async (target) => {
            current = target
          },
        },
        power: {
          kind: 'number',
          description: 'The light that it gives.',
          unit: 'uW',
          read: async () => good(current * Math.exp(-current / 30)),
        },
      },
    }
  },
})
