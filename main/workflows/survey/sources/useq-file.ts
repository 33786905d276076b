/** What a useq-schema file may hold. Lengths are in um, times in s and exposures in ms. */
import { z } from 'zod'
import { InputError } from '../../../../common/errors.ts'
import { validateAsWritten } from '../../../../common/yaml/validate.ts'
import { parseSource } from '../../../../common/yaml/yaml-source.ts'
import { GRID_ORDERS } from './grid.ts'

const SECONDS_IN = {
  weeks: 604_800,
  days: 86_400,
  hours: 3600,
  minutes: 60,
  seconds: 1,
  milliseconds: 1e-3,
  microseconds: 1e-6,
}

/** As in PT1M30S, and as in 0:01:30. */
const WRITTEN_TIMES = [
  /^P(?:(?<days>[\d.]+)D)?(?:T(?:(?<hours>[\d.]+)H)?(?:(?<minutes>[\d.]+)M)?(?:(?<seconds>[\d.]+)S)?)?$/,
  /^(?:(?<days>\d+) days?, )?(?<hours>\d+):(?<minutes>\d\d):(?<seconds>\d\d(?:\.\d+)?)$/,
  /^(?<seconds>[\d.]+)$/,
]

/** A file with none of these keys is not looked into, so no message can quote it. */
const OWN_KEY =
  /(^|[{,])[ \t]*["']?(stage_positions|channels|(time|z|grid)_plan|axis_order)["']?\s*:/m

/** useq writes null for what is not set. */
function maybe<Schema extends z.ZodType>(schema: Schema) {
  return schema.nullish().transform((value) => value ?? undefined)
}

/** A key that useq has and a survey can't honour. It may be there if it is empty. */
function unsupported(what: string) {
  const isEmpty = (value: unknown) => (Array.isArray(value) ? value.length === 0 : !value)
  return z.unknown().refine(isEmpty, `${what} isn't supported`).optional()
}

function partsOf(time: unknown): unknown {
  if (typeof time === 'number') return { seconds: time }
  if (typeof time !== 'string') return time

  const groups = WRITTEN_TIMES.map((pattern) => pattern.exec(time)?.groups).find(Boolean)
  return (
    groups &&
    Object.fromEntries(Object.entries(groups).map(([key, part]) => [key, Number(part ?? 0)]))
  )
}

const ignored = z.unknown().optional()
const Amount = z.number().nonnegative()
const Count = z.int().positive()
const Extent = z.number().positive()

const TimeParts = z.strictObject(
  Object.fromEntries(Object.keys(SECONDS_IN).map((unit) => [unit, Amount.optional()])),
  {
    error: ({ code }) =>
      code === 'invalid_type' ? 'Expected seconds, or a time such as 0:01:30' : undefined,
  },
)

const Seconds = z.preprocess(partsOf, TimeParts).transform((parts) => {
  return Object.entries(SECONDS_IN).reduce(
    (sum, [unit, size]) => sum + size * (parts[unit] ?? 0),
    0,
  )
})

const Axes = z.preprocess(
  (axes) => (typeof axes === 'string' ? [...axes.toLowerCase()] : axes),
  z.array(z.enum(['t', 'p', 'g', 'c', 'z'])),
)

const Pair = z.preprocess(
  (value) => (typeof value === 'number' ? [value, value] : value),
  z.tuple([z.number(), z.number()]),
)

const Phase = z.strictObject({
  interval: maybe(Seconds),
  duration: maybe(Seconds),
  loops: maybe(Count),
  prioritize_duration: ignored,
})

const TimePlan = z.preprocess(
  (plan) => (Array.isArray(plan) ? { phases: plan } : plan),
  Phase.extend({ phases: maybe(z.array(Phase)) }),
)

const ZPlan = z
  .strictObject({
    top: z.number(),
    bottom: z.number(),
    above: z.number(),
    below: z.number(),
    range: Amount,
    step: Amount,
    relative: z.array(z.number()),
    absolute: z.array(z.number()),
    go_up: z.boolean(),
  })
  .partial()

/** What useq's positions carry besides their place. */
const BOOKKEEPING = {
  ...{ plate_row: ignored, plate_col: ignored, grid_row: ignored, grid_col: ignored },
  ...{ row: ignored, col: ignored },
  properties: unsupported('Setting properties at a position'),
}

const GridPlan = z
  .strictObject({
    num_points: unsupported('A plan of random points'),
    ...{ max_width: ignored, max_height: ignored, shape: ignored, random_seed: ignored },
    ...{ allow_overlap: ignored, order: ignored, start_at: ignored },
    ...{ vertices: unsupported('A polygon'), convex_hull: ignored, offset: ignored },
    ...{ rows: Count, columns: Count, width: Extent, height: Extent },
    ...{ top: z.number(), bottom: z.number(), left: z.number(), right: z.number() },
    ...{ x: z.number(), y: z.number(), z: unsupported("A field's own z"), name: ignored },
    ...{ sequence: unsupported("A field's own sequence"), ...BOOKKEEPING },
    fov_width: maybe(Extent),
    fov_height: maybe(Extent),
    overlap: Pair.refine((shares) => Math.max(...shares) < 100, 'It is in percent, below 100'),
    mode: z.enum(GRID_ORDERS),
    relative_to: z.enum(['center', 'top_left']),
  })
  .partial()

const AutofocusPlan = z.strictObject({
  axes: Axes.refine(
    (axes) => !axes.includes('c') && !axes.includes('z'),
    "Autofocus at each channel or plane isn't supported. It locks once at each visit to a site",
  ),
  autofocus_device_name: maybe(z.string()),
  autofocus_motor_offset: maybe(z.number()),
})

const COMMON = {
  metadata: ignored,
  uid: ignored,
  setup: unsupported('A setup event'),
  axis_order: maybe(Axes),
  grid_plan: maybe(GridPlan),
  autofocus_plan: maybe(AutofocusPlan),
}

const OwnSequence = z.strictObject({
  ...COMMON,
  stage_positions: unsupported('A position within a position'),
  channels: unsupported("A position's own list of channels"),
  time_plan: unsupported("A position's own time plan"),
  z_plan: unsupported("A position's own z plan"),
  keep_shutter_open_across: unsupported("A position's own keep_shutter_open_across"),
})

const Position = z.preprocess(
  (place) =>
    Array.isArray(place) && place.length <= 3 ? { x: place[0], y: place[1], z: place[2] } : place,
  z.strictObject({
    ...{ x: maybe(z.number()), y: maybe(z.number()), z: maybe(z.number()) },
    name: maybe(z.string()),
    sequence: maybe(OwnSequence),
    ...BOOKKEEPING,
  }),
)

const Indices = z.union([z.int(), z.array(z.int())]).transform((indices) => [indices].flat())

const PlatePlan = z.strictObject({
  plate: z.union([
    z.int(),
    z.string(),
    z.strictObject({
      ...{ rows: Count.max(100), columns: Count.max(100), well_spacing: Pair },
      ...{ well_size: ignored, circular_wells: ignored, name: ignored },
    }),
  ]),
  a1_center_xy: z.tuple([z.number(), z.number()]),
  rotation: maybe(z.number()),
  selected_wells: z.tuple([Indices, Indices], 'Expected a list of rows and a list of columns'),
  well_points_plan: maybe(GridPlan),
})

const Channel = z.preprocess(
  (channel) =>
    ['string', 'number'].includes(typeof channel) ? { config: String(channel) } : channel,
  z.strictObject({
    config: z.string().min(1),
    group: z.string().default('Channel'),
    exposure: maybe(Extent),
    do_stack: z.boolean().default(true),
    z_offset: maybe(z.number()),
    acquire_every: Count.default(1),
    camera: unsupported("A channel's own camera"),
  }),
)

const Sequence = z.strictObject({
  ...COMMON,
  stage_positions: maybe(z.union([z.array(Position), PlatePlan])),
  channels: maybe(z.array(Channel)),
  time_plan: maybe(TimePlan),
  z_plan: maybe(ZPlan),
  keep_shutter_open_across: maybe(Axes),
})

export type Sequence = z.infer<typeof Sequence>
export type Axis = z.infer<typeof Axes>[number]
export type Channel = z.infer<typeof Channel>
export type GridPlan = z.infer<typeof GridPlan>
export type Phase = z.infer<typeof Phase>
export type PlatePlan = z.infer<typeof PlatePlan>
export type Position = z.infer<typeof Position>
export type ZPlan = z.infer<typeof ZPlan>

/** YAML, of which JSON is a part. */
export function parseSequence(text: string, file: string): Sequence {
  if (!OWN_KEY.test(text)) {
    throw new InputError(
      `${file}: This isn't a useq sequence, which has keys such as stage_positions, channels or z_plan.`,
    )
  }
  return validateAsWritten(parseSource(text, file, { noun: 'sequence', key: 'channels' }), Sequence)
}

/** The keys among `keys` that a plan gives, which tell what kind it is. */
export function kindOf<Plan extends object>(
  plan: Plan,
  keys: readonly (keyof Plan & string)[],
): string {
  return keys.filter((key) => plan[key] !== undefined).join(' ')
}
