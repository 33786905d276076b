import { z } from 'zod'

const Limits = z
  .tuple([z.number(), z.number()], { error: 'Write limits as two numbers, [low, high].' })
  .refine(([low, high]) => low <= high, 'The low limit is above the high one. Write [low, high].')

const Name = z.string().regex(/^\p{L}[\p{L}\p{N}_-]*$/u, {
  error: 'A name begins with a letter, and holds only letters, digits, "_" and "-".',
})

/** A dotted path into a tool's input, such as `parameters.0`. */
const Argument = z.string().regex(/^[^.]+(\.[^.]+)*$/, 'Expected a name, or names joined by dots.')

const call = { tool: z.string(), with: z.record(z.string(), z.json()).default({}) }

const ParameterOptions = z
  .strictObject({
    description: z.string().optional(),
    unit: z.string().optional(),
    limits: Limits.optional(),
    tolerance: z.number().positive().optional(),
    wraps: z.number().positive().optional(),
    overshoot: z.number().positive().optional(),
    settleMs: z.number().nonnegative().optional(),
    values: z
      .array(z.union([z.string(), z.number(), z.boolean()]))
      .min(1)
      .optional(),
    set: z.strictObject({ ...call, arg: Argument }).optional(),
    read: z.strictObject({ ...call, path: z.string().default('') }).optional(),
  })
  .refine(({ set, read }) => set || read, 'Give "set", "read" or both.')
  .refine(
    ({ values, unit, limits, tolerance, wraps, overshoot }) =>
      !values || !(unit || limits || tolerance || wraps || overshoot),
    'A parameter with "values" is a choice, which has no unit, limits, tolerance, wraps or overshoot.',
  )
  .refine(
    ({ set, limits, overshoot, settleMs }) => set || !(limits || overshoot || settleMs),
    'Without "set" it is read-only, so limits, overshoot and settleMs would do nothing.',
  )

const DetectorOptions = z.strictObject({
  description: z.string().optional(),
  unit: z.string().default(''),
  trigger: z.strictObject(call),
  /** With no tool, it is an argument of the trigger. */
  countTime: z.strictObject({ ...call, tool: call.tool.optional(), arg: Argument }).optional(),
  /** With no tool, the value is in the trigger's result. */
  read: z
    .strictObject({ ...call, tool: call.tool.optional(), path: z.string().default('') })
    .prefault({}),
})

/** One argument, or several that all take the same value. */
const Arguments = z.union([Argument, z.array(Argument).min(1)]).transform((names) => [names].flat())

/** By key, or as a list in the order of the keys. */
function argumentMap<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = Object.keys(shape)
  const byKey = (given: unknown) =>
    Array.isArray(given)
      ? Object.fromEntries(given.map((names, index) => [keys[index] ?? names, names]))
      : given
  return z.preprocess(byKey, z.strictObject(shape))
}

const centre = { x: Arguments, y: Arguments }
const Length = z.number().positive()

const ImagerOptions = z.strictObject({
  ...call,
  unit: z.string().min(1),
  args: argumentMap({ ...centre, width: Arguments, height: Arguments, step: Arguments }),
  limits: z.strictObject({ x: Limits.optional(), y: Limits.optional() }).optional(),
  defaultField: z.strictObject({ width: Length, height: Length, step: Length }).optional(),
  lineScan: z
    .strictObject({
      ...call,
      args: argumentMap({
        ...centre,
        length: Arguments,
        step: Arguments,
        angle: Arguments.optional(),
      }),
    })
    .optional(),
})

const Stop = z.union([
  z.strictObject(call),
  z.strictObject({ parameter: z.string(), value: z.union([z.number(), z.string()]) }),
])

/** The keys of `driver: mcp`. */
export const MappedOptions = z.strictObject({
  server: z.string().describe("The name of one of this lab's MCP servers"),
  description: z.string().optional().describe('What a model and the console are told about it'),
  parameters: z
    .record(Name, ParameterOptions)
    .default({})
    .describe('The tools that read and set each parameter'),
  detectors: z
    .record(Name, DetectorOptions)
    .default({})
    .describe('The tools that trigger and read each detector'),
  imager: ImagerOptions.optional().describe('The tool that takes an image'),
  stop: Stop.optional().describe('What Stop does'),
})

export type MappedOptions = z.infer<typeof MappedOptions>
export type ParameterOptions = z.infer<typeof ParameterOptions>
export type ImagerOptions = z.infer<typeof ImagerOptions>
export type DetectorOptions = z.infer<typeof DetectorOptions>
