import { z } from 'zod'
import { form, type Named } from '../../../common/form-hints.ts'
import { ChannelName, FocusName, ImagerName } from '../../executor/named-inputs.ts'
import { AreaInput, FieldSizeInput, Length, RangeInput, X, Y } from '../field-input.ts'
import { ORDER_FORM, SURVEY_FORM } from './form.ts'
import { Plate } from './sources/plate.ts'

export const MOST_SITES = 100_000

const MOST_CHANNELS = 100
export const MOST_PLANES = 10_000
const MOST_PHASES = 100
const MOST_POINTS = 50

export const SITE_FILES = ['.pos', '.csv', '.tsv', '.txt']
export const SEQUENCE_FILES = ['.yaml', '.yml', '.json']

export const SURVEY_AXES = ['round', 'site', 'channel', 'plane'] as const

export type SurveyAxis = (typeof SURVEY_AXES)[number]

function settings(about: string, names: Named = 'setting') {
  return z
    .record(z.string(), z.union([z.number(), z.string()]).meta(form({ ofParameter: 'value' })))
    .optional()
    .meta(form({ names, about }))
    .describe(`${about}, by instrument.name`)
}

const Site = z.strictObject({
  x: X,
  y: Y,
  name: z.string().min(1).max(100).optional(),
  set: settings('Values to set at this site'),
})

export type Site = z.infer<typeof Site>

const Place = z
  .union([Site, z.string().trim().min(1).describe('A named position')])
  .meta(form({ names: 'position' }))

const Channel = z
  .strictObject({
    name: z.string().trim().min(1).max(100),
    set: settings('Values to set for this channel'),
    offset: z.number().optional().describe('Added to the focus'),
    stack: z.boolean().optional().describe('If false, one image at the focus'),
    plane: z.int().nonnegative().optional().describe('With stack false: at this plane, from 0'),
    everyNth: z.int().positive().optional().describe('Only in every Nth round, from the first'),
  })
  .refine(({ stack, plane }) => plane === undefined || stack === false, 'plane needs stack: false')

export type Channel = z.infer<typeof Channel>

const Stack = z
  .strictObject({
    parameter: FocusName,
    range: RangeInput.optional().describe("[low, high], about each site's focus"),
    points: z.int().min(1).max(MOST_PLANES).optional().describe('How many planes, upward'),
    values: z
      .array(z.number())
      .min(1)
      .max(MOST_PLANES)
      .optional()
      .describe('Instead of range and points: the planes, in order'),
    absolute: z.boolean().optional().describe('The planes are places, and not about the focus'),
  })
  .refine(
    ({ range, points, values }) => (values ? !range && !points : range && points),
    'give range and points, or else values',
  )

export type Stack = z.infer<typeof Stack>

const Tracking = z.strictObject({
  radius: Length.optional().describe(
    'How far to look around where a site last was. The default is one field',
  ),
  maxDrift: Length.optional().describe(
    'How far a site may be followed in all, along each axis. The default is two fields',
  ),
})

const Focusing = z.strictObject({
  parameter: FocusName,
  range: RangeInput.describe('Where the focus of every site lies, as [low, high]'),
  span: z
    .number()
    .positive()
    .meta(form({ ofParameter: 'distance' }))
    .optional()
    .describe("The width searched around a site's last focus. The default is a third of the range"),
  budget: z.int().optional().describe('The most acquisitions of one autofocus'),
  method: z.enum(['sharpness', 'min-contrast']).optional(),
})

export type Focusing = z.infer<typeof Focusing>

const PlanePoint = z.union([
  z.strictObject({ x: X, y: Y, z: z.number() }),
  z.string().trim().min(1).describe('A named position'),
])

const FocusPlane = Focusing.omit({ span: true })
  .partial({ range: true })
  .extend({
    points: z
      .union([z.array(PlanePoint).min(3).max(MOST_POINTS), z.int().min(3).max(MOST_POINTS)])
      .describe('Points that are in focus, or how many to autofocus at first'),
  })
  .refine(
    ({ points, range }) => (typeof points === 'number') === (range !== undefined),
    'a number of points needs a range to search, and a list of them takes none',
  )

const Setting = z.union([z.string(), z.number()])

const Holding = z
  .strictObject({
    parameter: FocusName,
    range: Focusing.shape.range,
    switch: z.string().describe("By default the imager's continuousFocus"),
    on: Setting,
    off: Setting,
    status: z.string().describe("By default the imager's focusLock"),
    locked: Setting,
    timeout: z.number().positive().max(600).describe('Seconds to wait for a lock'),
  })
  .partial()

export const SurveyInput = z
  .strictObject({
    imager: ImagerName,
    field: FieldSizeInput.describe('The size of each image'),
    area: AreaInput.optional().describe('A rectangle to cover with tiles'),
    overlap: z
      .number()
      .min(0)
      .max(0.9)
      .meta(form({ goesWith: 'area' }))
      .optional()
      .describe('The share of a tile that its neighbour also sees. The default is 0.15'),
    sites: z
      .union([
        z
          .array(Place)
          .min(1)
          .max(MOST_SITES)
          .meta(form({ label: 'A list' })),
        z
          .string()
          .trim()
          .min(1)
          .meta(form({ label: 'A .pos or CSV file', path: SITE_FILES })),
      ])
      .optional()
      .describe('Places to visit, in order, or a Micro-Manager .pos or CSV file of them'),
    plate: Plate.optional().describe('The wells of a plate as sites'),
    sequence: z
      .string()
      .trim()
      .min(1)
      .optional()
      .meta(form({ path: SEQUENCE_FILES }))
      .describe('A useq-schema file that gives the sites, channels, planes and times'),
    channels: z
      .array(Channel)
      .min(1)
      .max(MOST_CHANNELS)
      .optional()
      .meta(form({ control: 'channels' })),
    stack: Stack.optional()
      .describe('A z-stack at each site')
      .meta(form({ control: 'stack' })),
    order: z
      .array(z.enum(SURVEY_AXES))
      .refine((axes) => new Set(axes).size === axes.length, 'names an axis twice')
      .meta(form(ORDER_FORM))
      .optional()
      .describe('Slowest first. The default is round, site, channel, plane'),
    during: settings('Values to set only for exposures, such as an open shutter', 'light'),
    track: z
      .union([
        z.boolean().meta(form({ label: 'Yes', start: true })),
        Tracking.meta(form({ label: 'Yes, within set distances' })),
      ])
      .default(false)
      .describe('From the second round on, centre each site on its own first image'),
    focus: Focusing.optional()
      .describe('Autofocus at each visit')
      .meta(form({ label: 'Software' })),
    focusPlane: FocusPlane.optional()
      .describe("A plane that gives each site's focus")
      .meta(form({ label: 'Plane' })),
    hold: z
      .union([
        z.boolean().meta(form({ label: 'Yes', start: true })),
        Holding.meta(form({ label: 'Yes, by other parameters' })),
      ])
      .optional()
      .meta(form({ label: 'Hardware' }))
      .describe("Lock a hardware autofocus at each visit. Its offset goes in each site's set"),
    leeway: z
      .strictObject({ xy: Length.optional(), z: z.number().positive().optional() })
      .optional()
      .describe('How far beyond the others a site may be moved during a pause'),
    channel: ChannelName.optional().describe('The channel to track, focus and stitch by'),
    times: z
      .int()
      .min(1)
      .max(1_000_000)
      .default(1)
      .meta(form({ label: 'Count' }))
      .describe('How many rounds'),
    every: z
      .number()
      .positive()
      .meta(form({ label: 'Interval', unit: 'min' }))
      .optional()
      .describe('Minutes from the start of a round to the next'),
    later: z
      .array(
        z.strictObject({
          after: z.int().min(2),
          every: z
            .number()
            .nonnegative()
            .meta(form({ unit: 'min' })),
        }),
      )
      .max(MOST_PHASES)
      .optional()
      .meta(form({ label: 'Later intervals' }))
      .describe('Other intervals, each after so many rounds'),
    stitch: z
      .boolean()
      .default(false)
      .describe("Join each round's tiles into one frame")
      .meta(form({ goesWith: 'area' })),
    flatten: z
      .boolean()
      .optional()
      .describe("Correct a mosaic's uneven illumination. The default is true")
      .meta(form({ goesWith: 'area' })),
    retakes: z.int().nonnegative().default(0).describe('Images in doubt to take again unasked'),
    askAfter: z
      .int()
      .positive()
      .default(3)
      .describe('Ask the operator after this many failures in a row'),
    returnToStart: z.boolean().default(false).describe('Go back when the survey has finished'),
  })
  .meta(form(SURVEY_FORM))
  .refine(
    ({ area, sites, plate, sequence }) =>
      [area, sites, plate, sequence].filter(Boolean).length === 1,
    'give either an area or sites, or else a plate or a sequence',
  )
  .refine(({ area, overlap }) => area || overlap === undefined, 'overlap needs an area')
  .refine(({ area, stitch }) => area || !stitch, 'stitch needs an area')
  .refine(
    ({ every, times, sequence }) => !every || times > 1 || sequence,
    'every needs times, the number of rounds',
  )
  .refine(
    ({ later = [], times }) =>
      later.every(({ after }, at) => after < times && after > (later[at - 1]?.after ?? 0)),
    'each of later must come after more rounds than the one before it, and fewer than times',
  )
  .refine(
    ({ track, times, sequence }) => !track || times > 1 || sequence,
    'track needs times, of two rounds or more',
  )
  .refine(
    ({ stitch, order }) => !stitch || isRoundByRound(order),
    'stitch needs round first in order',
  )
  .refine(
    ({ channels = [] }) => new Set(channels.map(({ name }) => name)).size === channels.length,
    'each channel needs a name of its own',
  )
  .refine(({ sites = [] }) => {
    if (typeof sites === 'string') return true

    const names = sites.flatMap((site) => (typeof site === 'string' ? site : (site.name ?? [])))
    return new Set(names).size === names.length
  }, 'each site needs a name of its own')

export type SurveyInput = z.infer<typeof SurveyInput>

/** By the time that anything asks, `fillIn` has replaced a file and each name by places. */
export function listedSites({ sites = [] }: SurveyInput): readonly Site[] {
  return sites as Site[]
}

/** Which of a frame's own channels to judge it by. With `channels`, `channel` names one of those. */
export function frameChannelOf({ channel, channels }: SurveyInput): string | undefined {
  return channels ? undefined : channel
}

/** It takes one image at each visit, with nothing to set but what its sites give. */
export function isPlain({ channels, stack, during, hold }: SurveyInput): boolean {
  return !channels && !stack && !during && !hold
}

/** What is left out is as Micro-Manager's driver has it. */
export function holdingOf({ hold, imager }: SurveyInput) {
  if (!hold) return undefined

  const given = hold === true ? {} : hold
  const { parameter = `${imager}.z`, range, timeout = 5 } = given
  const { switch: switchId = `${imager}.continuousFocus`, on = 'on', off = 'off' } = given
  const { status = `${imager}.focusLock`, locked = 'locked' } = given
  return { parameter, range, timeout, switch: switchId, on, off, status, locked }
}

export type Holding = NonNullable<ReturnType<typeof holdingOf>>

/** What an autofocus, a lock or a plane finds each site's value of. */
export function focusParameterOf(survey: SurveyInput): string | undefined {
  return (survey.focus ?? holdingOf(survey) ?? survey.focusPlane)?.parameter
}

function isRoundByRound(order: readonly SurveyAxis[] = []): boolean {
  return order.indexOf('round') <= 0
}

/** The minutes from the start of a round, counted from 1, to that of the next. */
export function minutesAfter({ every = 0, later = [] }: SurveyInput, round: number): number {
  return later.findLast(({ after }) => after <= round)?.every ?? every
}

export function overlapOf({ overlap }: SurveyInput): number {
  return overlap ?? 0.15
}
