import { z } from 'zod'
import { framingShape } from '../port.ts'
import { NUMBER_FORMAT } from './numbers.ts'

const DAY_MS = 86_400_000
const LINE_ENDS: Readonly<Record<string, string>> = { CR: '\r', LF: '\n', CRLF: '\r\n' }

const Name = z
  .string()
  .regex(/^[a-z]\w*$/i, 'A name begins with a letter, and holds only letters, digits and "_".')

const Command = z
  .string()
  .regex(/^[ -~]+$/, 'A command is one line of ASCII, without its line end.')

const Terminator = z
  .string()
  .transform((text) => LINE_ENDS[text.toUpperCase()] ?? text)
  .refine((text) => /^[^\w\\\x7f-\uffff]+$/.test(text), {
    error: 'Expected CR, LF, CRLF, or other characters in double quotes, such as "\\x03".',
  })

const Milliseconds = z.number().min(0).max(DAY_MS)
const Timeout = z.number().positive().max(DAY_MS)
const Format = z.string().regex(NUMBER_FORMAT, "Expected a format such as '%.3f', '%.6e' or '%d'.")

const Limits = z
  .tuple([z.number(), z.number()], 'Write limits as [low, high], with a point for decimals.')
  .refine(([low, high]) => low <= high, 'The low limit is above the high one. Write [low, high].')

const Choices = z
  .record(z.string(), Command)
  .refine((codes) => Object.keys(codes).length > 0, 'Give at least one, as in { off: 0, on: 1 }.')

function pattern(anchor: 'anywhere' | 'whole') {
  return z
    .string()
    .min(1)
    .transform((source, context) => {
      try {
        const found = new RegExp(source)
        return anchor === 'whole' ? new RegExp(`^(?:${found.source})$`) : found
      } catch {
        context.addIssue("This isn't a regular expression. Put \\ before a literal ( [ * + or ?.")
        return z.NEVER
      }
    })
}

const Busy = z.strictObject({
  query: Command,
  until: pattern('whole'),
  everyMs: Milliseconds.default(50),
})

const numberShape = {
  unit: z.string().optional(),
  limits: Limits.optional(),
  format: Format.optional(),
  scale: z.number().positive().optional(),
}

const Parameter = z.strictObject({
  description: z.string().optional(),
  read: Command,
  match: pattern('anywhere').optional(),
  set: Command.optional(),
  choices: Choices.optional(),
  ...numberShape,
  tolerance: z.number().positive().optional(),
  wraps: z.number().positive().optional(),
  ramp: z.strictObject({ step: z.number().positive(), everyMs: Milliseconds }).optional(),
  busy: Busy.optional(),
  settleMs: Milliseconds.optional(),
  timeoutMs: Timeout.optional(),
})

const Detector = z.strictObject({
  description: z.string().optional(),
  trigger: Command,
  busy: Busy.optional(),
  countTime: z
    .union([
      Command.transform((set) => ({ set, format: undefined, scale: undefined })),
      z.strictObject({ set: Command, format: numberShape.format, scale: numberShape.scale }),
    ])
    .optional(),
  read: Command,
  match: pattern('anywhere').optional(),
  unit: numberShape.unit,
  scale: numberShape.scale,
  timeoutMs: Timeout.optional(),
})

const Input = z.strictObject({
  description: z.string().optional(),
  choices: Choices.optional(),
  text: z.union([z.literal(true), pattern('whole')]).optional(),
  ...numberShape,
})

const Block = z.strictObject({
  type: z.enum(['uint8', 'int8', 'uint16', 'int16', 'uint32', 'int32', 'float32', 'float64']),
  byteOrder: z.enum(['big', 'little']).default('big'),
  as: z.enum(['frame', 'array']).default('frame'),
  width: z.int().positive().optional(),
})

const Tool = z.strictObject({
  description: z.string(),
  command: Command,
  effect: z.enum(['read', 'act']).default('act'),
  input: z.record(Name, Input).default({}),
  reply: z.enum(['text', 'number']).optional(),
  match: pattern('anywhere').optional(),
  block: Block.optional(),
  busy: Busy.optional(),
  moves: z.array(z.string()).default([]),
  timeoutMs: Timeout.optional(),
})

export const ProfileSchema = z.strictObject({
  description: z.string(),
  ...framingShape,
  terminator: Terminator.default('\n'),
  replyTerminator: Terminator.optional(),
  echo: z.boolean().default(false),
  prompt: z.string().trim().min(1).optional(),
  ok: pattern('whole').optional(),
  okAfterReply: z.boolean().default(false),
  errorReply: pattern('anywhere').optional(),
  ignore: pattern('anywhere').optional(),
  replyTimeoutMs: Timeout.default(2000),
  startupMs: Milliseconds.default(3000),
  // Stop has to wait for this too.
  gapMs: z.number().min(0).max(500).default(0),
  identity: z.strictObject({ query: Command, match: pattern('anywhere') }),
  errorQueue: Command.optional(),
  format: Format.optional(),
  stop: z.union([Command.transform((command) => [command]), z.array(Command)]).optional(),
  parameters: z.record(Name, Parameter).default({}),
  detectors: z.record(Name, Detector).default({}),
  tools: z.record(Name, Tool).default({}),
})

export type Profile = z.infer<typeof ProfileSchema>
export type ParameterSpec = z.infer<typeof Parameter>
export type DetectorSpec = z.infer<typeof Detector>
export type ToolSpec = z.infer<typeof Tool>
export type InputSpec = z.infer<typeof Input>
export type BlockSpec = z.infer<typeof Block>
export type BusySpec = z.infer<typeof Busy>
