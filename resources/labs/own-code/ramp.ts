import { defineWorkflow, done, next, reads, sets, z } from 'fiducial'

const TEMPERATURE = 'heater.temperature'
const FROM = 300

export default defineWorkflow({
  name: 'ramp',
  description: 'Warms the plate from 300 K in even steps, reads the thermistor, and goes back.',
  version: 1,
  input: z.strictObject({ to: z.number().gt(FROM), steps: z.int().positive() }),
  state: z.object({ step: z.int() }),
  title: ({ to }) => `Ramp to ${to} K`,

  // All that it may do. The operator approves this once, and anything else is refused.
  grant: ({ to, steps }, lab) => [
    sets(lab.parameter(TEMPERATURE), [FROM, to], { times: steps + 2, returns: true }),
    reads(lab.parameter('heater.resistance')),
  ],

  // How its result is shown, in the console, the report and the command line, and to a model.
  presentation: ({ to }) => ({
    units: { resistance: 'ohm' },
    summary: `At ${to} K the thermistor has {resistance}`,
  }),

  start: () => ({ step: 0 }),

  async step({ step }, run) {
    const { to, steps } = run.input
    if (step > steps) {
      await run.set(TEMPERATURE, run.origin(TEMPERATURE))
      const resistance = run.measurements('ramp').at(-1)?.values[0]?.value ?? null
      return done({ points: steps + 1, resistance })
    }

    const kelvin = await run.set(TEMPERATURE, FROM + ((to - FROM) * step) / steps)
    const ohms = await run.read('heater.resistance')
    run.record({
      series: 'ramp',
      position: [{ name: TEMPERATURE, unit: 'K', value: kelvin }],
      values: [{ name: 'heater.resistance', unit: 'ohm', value: ohms }],
    })
    return next({ step: step + 1 }, { progress: step / steps })
  },
})
