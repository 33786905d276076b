import { z } from 'zod'
import { Length } from '../cameras/optics.ts'

const PvName = z
  .string()
  .regex(/^\S+$/, 'expected the name of a PV, with no spaces')
  .max(500, 'a PV name has at most 500 characters')

const Name = z.string().regex(/^[A-Za-z][\w-]*$/, 'use letters, digits, _ and -')

const Limits = z
  .tuple([z.number(), z.number()])
  .refine(([low, high]) => low < high, 'the low limit must be below the high one')

/** A write whose value never varies, such as a trigger. */
const Command = z.strictObject({ pv: PvName, value: z.number() })

const ParameterKeys = z.strictObject({
  pv: PvName.optional(),
  readback: PvName.optional(),
  motor: PvName.regex(/^[^.]*$/, "give the record's name, with no field").optional(),
  description: z.string().min(1).optional(),
  unit: z.string().min(1).optional(),
  limits: Limits.optional(),
  tolerance: z.number().positive().optional(),
  wraps: z.number().positive().optional(),
  values: z.array(z.string().min(1)).min(1).optional(),
  text: z.boolean().optional(),
  readOnly: z.boolean().optional(),
  settleMs: z.int().nonnegative().optional(),
  timeoutMs: z.int().positive().optional(),
  stop: Command.optional(),
})

export type ParameterOptions = z.infer<typeof ParameterKeys>

type Key = keyof ParameterOptions

/** Each key, and those that would mean nothing beside it. */
const EXCLUSIONS: readonly (readonly [Key, readonly Key[]])[] = [
  ['motor', ['pv', 'readback', 'values', 'stop']],
  ['text', ['motor', 'values', 'unit', 'limits', 'tolerance', 'wraps', 'stop']],
  ['values', ['unit', 'limits', 'tolerance', 'wraps']],
  ['readOnly', ['readback', 'limits', 'settleMs', 'timeoutMs', 'stop']],
]

const ParameterOptions = ParameterKeys.superRefine((options, context) => {
  const refuse = (message: string, ...path: Key[]) =>
    context.addIssue({ code: 'custom', message, path })

  if (!options.pv && !options.motor) {
    refuse('give pv or motor. For a PV that is only read, give pv and readOnly: true')
  }
  for (const [key, excluded] of EXCLUSIONS) {
    for (const other of excluded) {
      if (options[key] && options[other] !== undefined) refuse(`can't be used with ${key}`, other)
    }
  }

  const values = options.values?.map((value) => value.toLowerCase()) ?? []
  if (new Set(values).size < values.length) refuse('each name may appear only once', 'values')
})

const AxisOptions = z
  .strictObject({
    name: z.string().min(1).optional(),
    unit: z.string().min(1).optional(),
    pv: PvName.optional(),
    offset: z.number().optional(),
    slope: z.number().refine(Boolean, "the slope can't be 0").optional(),
    quadratic: z.number().optional(),
  })
  .refine(({ pv, slope }) => !pv || !slope, 'give either pv or slope')
  .refine(
    ({ offset, slope, quadratic }) => slope || (offset ?? quadratic) === undefined,
    'offset and quadratic need a slope',
  )

const DetectorOptions = z.strictObject({
  read: PvName,
  trigger: z
    .union([PvName.transform((pv) => ({ pv, value: 1 })), Command], {
      error: 'expected the PV that starts a count when 1 is written to it, or { pv, value }',
    })
    .optional(),
  countTime: PvName.optional(),
  axis: AxisOptions.optional(),
  stop: Command.optional(),
  description: z.string().min(1).optional(),
  unit: z.string().min(1).optional(),
  timeoutMs: z.int().positive().default(600_000),
})

const Size = z.union([z.int().positive(), PvName], {
  error: 'expected a number of pixels, or the PV that holds it',
})

const WaveformOptions = z.strictObject({
  pv: PvName,
  width: Size.optional(),
  height: Size.optional(),
  unsigned: z.boolean().optional(),
})

const ImagerOptions = WaveformOptions.extend({
  width: Size,
  height: Size,
  pixelSize: Length.optional(),
  trigger: Command.optional(),
  stop: Command.optional(),
  timeoutMs: z.int().positive().default(120_000),
})

/** An EPICS instrument's keys in the lab file. */
export const EpicsOptions = z
  .strictObject({
    addresses: z
      .array(z.string())
      .min(1)
      .optional()
      .describe('IOCs or gateways to ask, in place of the EPICS_CA variables'),
    parameters: z
      .record(Name, ParameterOptions)
      .default({})
      .describe('The PVs to read and set, each under a name'),
    detectors: z
      .record(Name, DetectorOptions)
      .default({})
      .describe('What is triggered and then read, each under a name'),
    waveforms: z
      .record(Name, WaveformOptions)
      .default({})
      .describe('The array PVs to read, each under a name'),
    imager: ImagerOptions.optional().describe('An array PV that is read as an image'),
  })
  .refine(
    ({ parameters, detectors, waveforms, imager }) =>
      imager || Object.keys({ ...parameters, ...detectors, ...waveforms }).length > 0,
    'give parameters, detectors, waveforms or an imager',
  )

export type EpicsOptions = z.infer<typeof EpicsOptions>
export type AxisOptions = z.infer<typeof AxisOptions>
export type Command = z.infer<typeof Command>
export type WaveformOptions = z.infer<typeof WaveformOptions>
export type ImagerOptions = z.infer<typeof ImagerOptions>
export type DetectorOptions = z.infer<typeof DetectorOptions>
