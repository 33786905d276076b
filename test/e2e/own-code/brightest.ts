import { defineWorkflow, done, next, reads, sets, z } from 'fiducial'

const POINTS = 10

export default defineWorkflow({
  name: 'brightest',
  description: 'Finds the current at which the lamp is brightest.',
  version: 1,
  input: z.strictObject({ to: z.number().positive() }),
  state: z.object({ index: z.int(), best: z.object({ current: z.number(), power: z.number() }) }),
  title: ({ to }) => `Brightest up to ${to} mA`,

  grant: ({ to }, lab) => [
    sets(lab.parameter('lamp.current'), [0, to], { times: POINTS }),
    reads(lab.parameter('lamp.power')),
  ],

  presentation: (_input, lab) => ({
    units: { current: lab.parameter('lamp.current'), power: 'uW' },
    summary: 'Brightest at {current}, with {power}',
    thresholds: { rated: 10 },
  }),

  start: () => ({ index: 0, best: { current: 0, power: 0 } }),

  async step({ index, best }, run) {
    if (index === POINTS) return done(best)

    const current = Number(await run.set('lamp.current', (run.input.to * index) / (POINTS - 1)))
    const power = Number(await run.read('lamp.power'))
    run.record({
      series: 'light',
      position: [{ name: 'lamp.current', unit: 'mA', value: current }],
      values: [{ name: 'lamp.power', unit: 'uW', value: power }],
    })
    return next({ index: index + 1, best: power > best.power ? { current, power } : best })
  },
})
