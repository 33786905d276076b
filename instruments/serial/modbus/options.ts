import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import { checkPort, portShape } from '../port.ts'
import { type Coding, nearest, rangeOf, TYPES, WORD_ORDERS, wordCount } from './registers.ts'

const TABLES = ['holding', 'input', 'coil', 'discrete'] as const

export type Table = (typeof TABLES)[number]
export type Place = { readonly table: Table; readonly address: number }

const Address = z.int().min(0).max(65_535)
const UnitId = z.int().min(1, 'must be 1 to 247: nobody answers a broadcast').max(247)
const Milliseconds = z.int().min(0).max(86_400_000)

const Where = z.strictObject({
  holding: Address.optional(),
  input: Address.optional(),
  coil: Address.optional(),
  discrete: Address.optional(),
})

const ParameterKeys = Where.extend({
  description: z.string().optional(),
  unitId: UnitId.optional(),
  type: z.enum(TYPES).optional(),
  wordOrder: z.enum(WORD_ORDERS).optional(),
  scale: z.number().refine(Boolean, 'must not be 0').optional(),
  offset: z.number().optional(),
  unit: z.string().optional(),
  limits: z.tuple([z.number(), z.number()]).optional(),
  tolerance: z.number().positive().optional(),
  wraps: z.number().positive().optional(),
  values: z.union([z.array(z.string()).min(2), z.record(z.string(), z.int())]).optional(),
  readback: Where.optional(),
  readOnly: z.boolean().optional(),
  settleMs: Milliseconds.optional(),
  timeoutMs: Milliseconds.min(1).optional(),
})

export type ParameterOptions = z.infer<typeof ParameterKeys>
type Key = keyof ParameterOptions
type Mistake = readonly [key: Key | undefined, message: string]

const NUMBER_KEYS = ['scale', 'offset', 'unit', 'limits', 'tolerance', 'wraps'] as const
const WRITE_KEYS = ['readback', 'limits', 'settleMs', 'timeoutMs'] as const
const ONE_PLACE = 'Give one of "holding", "input", "coil" or "discrete", with its address.'

const Parameter = ParameterKeys.superRefine((spec, context) => {
  const [key, message] = mistakesIn(spec).next().value ?? []
  if (message) context.addIssue({ code: 'custom', message, path: key ? [key] : [] })
})

export const Options = z
  .strictObject({
    ...portShape,
    unitId: UnitId.default(1).describe("The device's address on the line, 1 to 247"),
    replyTimeoutMs: z
      .int()
      .min(10)
      .max(3000)
      .default(1000)
      .describe('How long a reply may take')
      .meta(form({ label: 'Reply timeout', unit: 'ms' })),
    alwaysWriteMultiple: z
      .boolean()
      .default(false)
      .describe('Write by function 16, for a device that lacks function 6'),
    parameters: z
      .record(z.string().regex(/^[A-Za-z]\w*$/), Parameter)
      .refine((all) => Object.keys(all).length > 0, 'needs at least one parameter')
      .describe('The registers and coils, each under a name'),
    stop: z
      .strictObject({ parameter: z.string(), value: z.union([z.number(), z.string()]) })
      .optional()
      .describe('A parameter, and the value that Stop sets it to'),
  })
  .superRefine(checkPort)

export type ModbusOptions = z.infer<typeof Options>

export function placeOf(where: z.infer<typeof Where>): Place {
  const [place] = placesIn(where)
  if (!place) throw new Error(ONE_PLACE)
  return place
}

function isBit({ table }: Place): boolean {
  return table === 'coil' || table === 'discrete'
}

export function isWritable(spec: ParameterOptions): boolean {
  return !spec.readOnly && (spec.holding ?? spec.coil) !== undefined
}

export function codingOf(spec: ParameterOptions): Coding {
  const { type = 'uint16', wordOrder = 'high-first', scale = 1, offset = 0 } = spec
  return { type, wordOrder, scale, offset }
}

/** The number that stands for each choice. Undefined if the parameter is a number. */
export function choicesOf(spec: ParameterOptions): ReadonlyMap<string, number> | undefined {
  const values = spec.values ?? (isBit(placeOf(spec)) ? ['off', 'on'] : undefined)
  if (Array.isArray(values)) return new Map(values.map((choice, index) => [choice, index]))
  return values && new Map(Object.entries(values))
}

function placesIn(where: z.infer<typeof Where>): Place[] {
  return TABLES.flatMap((table) => {
    const address = where[table]
    return address === undefined ? [] : [{ table, address }]
  })
}

/** Each check may rely on those before it, since only the first mistake is asked for. */
function* mistakesIn(spec: ParameterOptions): Generator<Mistake, undefined> {
  if (placesIn(spec).length !== 1) yield [undefined, ONE_PLACE]
  if (spec.readback && placesIn(spec.readback).length !== 1) yield ['readback', ONE_PLACE]

  const [place, readback] = [placeOf(spec), placeOf(spec.readback ?? spec)]
  const coding = codingOf(spec)
  const words = wordCount(coding.type)
  const choices = choicesOf(spec)
  const unused = (keys: readonly Key[], why: string) =>
    keys.filter((key) => key in spec).map((key): Mistake => [key, why])

  if (isBit(place)) yield* unused(['type'], 'A single bit has no type.')
  if (words === 1) yield* unused(['wordOrder'], 'Only a 32-bit type has a word order.')
  if (choices) yield* unused(NUMBER_KEYS, 'This is a choice, and that key is for numbers.')
  if (!isWritable(spec)) yield* unused(WRITE_KEYS, 'This is read-only, so that would do nothing.')

  if (isBit(place) !== isBit(readback)) {
    yield ['readback', 'A bit is read back from a bit, and a register from a register.']
  }
  if (Math.max(place.address, readback.address) + words > 2 ** 16) {
    yield [undefined, 'Its second register would be past the last address, 65535.']
  }

  const [low, high] = isBit(place) ? [0, 1] : rangeOf(coding)
  const holds = `It can hold only ${low} to ${high}.`
  const codes = [...(choices?.values() ?? [])]
  const given = Array.isArray(spec.values) ? spec.values.length : codes.length
  const fits = (value: number) => nearest(value, coding) >= low && nearest(value, coding) <= high

  if (choices && codes.length < 2) yield ['values', 'Give at least two different choices.']
  if (new Set(codes).size !== given) yield ['values', 'Each choice needs its own name and number.']
  if (!codes.every(fits)) yield ['values', holds]
  if (spec.limits && spec.limits[0] >= spec.limits[1]) yield ['limits', 'Write [low, high].']
  if (spec.limits?.every(fits) === false) yield ['limits', `${holds} Check "type" and "scale".`]
}
