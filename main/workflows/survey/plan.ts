/**
 * Which exposures a survey takes, and in what order. They are worked out one visit at a time, so a
 * plan of any length is small.
 */
import { isPlanned } from '../../../common/frames/planned.ts'
import { withoutNoise } from '../../../common/frames/units.ts'
import type { Values } from '../../store/records.ts'
import { type Stack, SURVEY_AXES, type SurveyAxis, type SurveyInput } from './survey-input.ts'

/** Each from 0. */
export type Index = Readonly<Record<SurveyAxis, number>>

/** The exposures that follow one another at one site in one round. They share these axes. */
export type VisitIndex = Pick<Index, 'round' | 'site'> & Partial<Index>

export type PlannedChannel = {
  readonly name: string
  readonly set: Values
  readonly offset: number
  readonly everyNth: number
  /** For one that is not stacked: the plane that it is filed under, and where it is taken. */
  readonly onlyPlane?: number
  readonly onlyAt?: number
}

/** A survey without channels or a stack has one of each, which its frames don't mention. */
export interface Plan {
  /** Slowest first. */
  readonly order: readonly SurveyAxis[]
  readonly sizes: Index
  readonly channels: readonly PlannedChannel[]
  /** The channel to track and focus by. */
  readonly lead: number
  /** The planes' distances from the focus. */
  readonly planes: readonly number[]
  /** 0, or the middle of an absolute stack, whose planes are distances from nothing. */
  readonly centre: number
  /** The plane that is nearest to that. */
  readonly middle: number
}

/** A pass is one round, at whatever comes before `round` in the order. */
export type Place = { readonly pass: number; readonly visit: number }

const AS_IT_IS: PlannedChannel = { name: '', set: {}, offset: 0, everyNth: 1 }

export function planOf(survey: SurveyInput, sites: number): Plan {
  const { stack, times } = survey
  const planes = stack ? planesOf(stack) : [0]
  const centre = stack?.absolute ? (Math.min(...planes) + Math.max(...planes)) / 2 : 0
  const middle = nearestTo(centre, planes)

  const channels = survey.channels?.map(({ stack: isStacked = true, plane, ...given }) => {
    const onlyAt = plane === undefined ? centre : planes[plane]
    const single = stack && !isStacked && { onlyPlane: plane ?? middle, onlyAt }
    return { ...AS_IT_IS, ...given, ...single }
  }) ?? [AS_IT_IS]

  const named = channels.findIndex(({ name }) => name === survey.channel)
  const sizes = { round: times, site: sites, channel: channels.length, plane: planes.length }
  const lead = Math.max(named, 0)
  return { order: orderOf(survey), sizes, channels, lead, planes, centre, middle }
}

/** The axes that `order` lists change places with each other, and the rest stay where they are. */
export function orderOf({ order = [] }: Pick<SurveyInput, 'order'>): SurveyAxis[] {
  const listed = [...order]
  return SURVEY_AXES.map((axis) => (order.includes(axis) && listed.shift()) || axis)
}

export function countPasses(plan: Plan): number {
  return sizeOf(plan, axesOf(plan).ofPass)
}

/** In each pass. It counts those at which the plan takes nothing. */
export function countVisits(plan: Plan): number {
  return sizeOf(plan, axesOf(plan).ofVisit)
}

/** Each site then has a time lapse of its own. */
export function hasRoundsWithinSites({ order }: Plan): boolean {
  return order.indexOf('site') < order.indexOf('round')
}

export function countExposures({ sizes, channels }: Plan): number {
  const counts = channels.map(({ everyNth, onlyPlane }) => {
    return Math.ceil(sizes.round / everyNth) * (onlyPlane === undefined ? sizes.plane : 1)
  })
  return sizes.site * counts.reduce((sum, count) => sum + count, 0)
}

export function visitAt(plan: Plan, { pass, visit }: Place): VisitIndex {
  const { ofPass, ofVisit } = axesOf(plan)
  return { round: 0, site: 0, ...digitsOf(plan, ofPass, pass), ...digitsOf(plan, ofVisit, visit) }
}

export function exposuresOf(plan: Plan, visit: VisitIndex): Index[] {
  const { within } = axesOf(plan)
  const all = Array.from({ length: sizeOf(plan, within) }, (_, count) => {
    return { channel: 0, plane: 0, ...visit, ...digitsOf(plan, within, count) }
  })
  return all.filter((index) => isPlanned(plan, index))
}

/** All of them, in order. */
export function* exposures(plan: Plan): Generator<Index> {
  for (let pass = 0; pass < countPasses(plan); pass++) {
    for (let visit = 0; visit < countVisits(plan); visit++) {
      yield* exposuresOf(plan, visitAt(plan, { pass, visit }))
    }
  }
}

/** The visits to the same site before this one, the latest first. */
export function* earlierVisits(plan: Plan, place: Place): Generator<Place> {
  const { ofPass, ofVisit } = axesOf(plan)
  const others = [...ofPass, ...ofVisit].filter((axis) => axis !== 'site')
  const present = visitAt(plan, place)

  for (let count = numberOf(plan, others, present) - 1; count >= 0; count--) {
    const index = { ...present, ...digitsOf(plan, others, count) }
    yield { pass: numberOf(plan, ofPass, index), visit: numberOf(plan, ofVisit, index) }
  }
}

export function channelAt({ channels }: Plan, channel: number): PlannedChannel {
  return channels[channel] ?? AS_IT_IS
}

/** How far from the site's focus an exposure is taken. */
export function heightOf(plan: Plan, index: Pick<Index, 'channel' | 'plane'>): number {
  const { offset, onlyAt } = channelAt(plan, index.channel)
  return offset + (onlyAt ?? plan.planes[index.plane] ?? 0)
}

/** The height at which the lead channel is tracked and focused. */
export function searchHeightOf(plan: Plan): number {
  return plan.centre + channelAt(plan, plan.lead).offset
}

/** Every height at which some exposure is taken. */
export function heightsOf(plan: Plan): number[] {
  return plan.channels.flatMap((_, channel) => {
    return plan.planes.map((_, plane) => heightOf(plan, { channel, plane }))
  })
}

export function planesOf({
  values,
  range: [low, high] = [0, 0],
  points = 1,
}: Stack): readonly number[] {
  if (values) return values
  if (points === 1) return [(low + high) / 2]

  const scale = Math.max(Math.abs(low), Math.abs(high))
  return Array.from({ length: points }, (_, plane) => {
    return withoutNoise(low + (plane * (high - low)) / (points - 1), scale)
  })
}

/** Of two that are as near, the later. */
function nearestTo(centre: number, planes: readonly number[]): number {
  const distances = planes.map((plane) => Math.abs(plane - centre))
  return distances.lastIndexOf(Math.min(...distances))
}

function axesOf({ order }: Plan) {
  const afterRound = order.indexOf('round') + 1
  const afterBoth = Math.max(afterRound, order.indexOf('site') + 1)
  return {
    ofPass: order.slice(0, afterRound),
    ofVisit: order.slice(afterRound, afterBoth),
    within: order.slice(afterBoth),
  }
}

function sizeOf({ sizes }: Plan, axes: readonly SurveyAxis[]): number {
  return axes.reduce((size, axis) => size * sizes[axis], 1)
}

/** Where an odometer with these axes stands after `count` turns. */
function digitsOf(plan: Plan, axes: readonly SurveyAxis[], count: number): Partial<Index> {
  const digits = axes.map((axis, place) => {
    return [axis, Math.floor(count / sizeOf(plan, axes.slice(place + 1))) % plan.sizes[axis]]
  })
  return Object.fromEntries(digits)
}

function numberOf({ sizes }: Plan, axes: readonly SurveyAxis[], index: Partial<Index>): number {
  return axes.reduce((count, axis) => count * sizes[axis] + (index[axis] ?? 0), 0)
}
