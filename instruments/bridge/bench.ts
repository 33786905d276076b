/** Bench instruments by the name of their class in PyMeasure or QCoDeS. */
import { z } from 'zod'
import { bridgedDriver } from './bridge.ts'
import { Tuning } from './parts.ts'

const BenchParameter = Tuning.extend({
  values: z
    .array(z.union([z.string(), z.number(), z.boolean()]))
    .min(1)
    .optional()
    .describe("Its choices, if the class doesn't tell them"),
  text: z.boolean().optional(),
})

const BenchDetector = z.strictObject({
  unit: z.string().min(1).optional(),
  axis: z.string().min(1).optional().describe("What gives a spectrum's axis"),
})

/** `name:` with nothing after it chooses a value as it is. */
const orEmpty = (value: unknown) => value ?? {}

const shared = {
  args: z.array(z.json()).default([]).describe("Its constructor's arguments, such as an address"),
  kwargs: z.record(z.string(), z.json()).default({}).describe('Those that go by name'),
  parameters: z
    .record(z.string(), z.preprocess(orEmpty, BenchParameter))
    .optional()
    .describe('The values to set and read. With none here or under detectors, all are offered'),
  detectors: z
    .record(z.string(), z.preprocess(orEmpty, BenchDetector))
    .optional()
    .describe('The values that are read only when they are counted, arrays among them'),
  stop: z.string().min(1).optional().describe('The method that halts it, such as abort'),
}

const Class = z.string().regex(/^\w+(\.\w+)*$/, 'expected a class, as Python would import it')

export const pymeasure = bridgedDriver({
  name: 'pymeasure',
  options: z.strictObject({
    class: Class.describe('Such as Keithley2400, or pymeasure.instruments.keithley.Keithley2400'),
    ...shared,
  }),
})

export const qcodes = bridgedDriver({
  name: 'qcodes',
  options: z
    .strictObject({
      class: Class.optional().describe('Such as Keysight34465A, with or without its module'),
      station: z.string().min(1).optional().describe("A station's YAML file, in place of a class"),
      ...shared,
    })
    .refine((given) => !given.class !== !given.station, 'give either class or station'),
  resolve: (given, { resolvePath }) => ({
    ...given,
    station: given.station && resolvePath(given.station),
  }),
})
