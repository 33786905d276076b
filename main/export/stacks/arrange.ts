/** Arranges an export's data frames into stacks, by their indices and by what their run planned. */
import { medianOf } from '../../../common/numbers.ts'
import type { FrameAxes } from '../../../common/presentation-schema.ts'
import { IN_SEGMENT } from '../../store/lineage.ts'
import type { FrameRecord, Run } from '../../store/records.ts'
import { inMicrometres } from '../conditions.ts'
import type { Part } from '../series.ts'
import type { Snapshot } from '../snapshot.ts'
import { type Absences, absencesOf } from './absences.ts'
import { coloured } from './colours.ts'
import { type Pile, placeKey, type Subject, subjectsOf } from './piles.ts'
import {
  type Depth,
  depthAsTaken,
  type Placed,
  placeByIndex,
  placeOnGrid,
  type Sighting,
} from './places.ts'
import { layersOf, resolutionsOf, type Slot, type Stack } from './stack.ts'

/** What all the stacks of one run share. */
type Course = {
  readonly snapshot: Snapshot
  readonly plan: Omit<FrameAxes, 'role'>
  readonly depth: Depth | undefined
  readonly began: number
  /** Its time axis ends with the last moment that was begun. */
  readonly lastMoment: number
  readonly absences: Absences
}

/** A stack with more moments than this for each frame is not padded with the missing ones. */
const SPARSEST = 1000

/** A round may begin late by this share of the interval, and the interval count as kept. */
const PUNCTUAL_SHARE = 0.05

export function stacksOf(snapshot: Snapshot): Stack[] {
  const unclaimed = new Set(snapshot.frameIds)
  const ofRuns = snapshot.parts.flatMap((part) => {
    const stacks = arrange(snapshot, claim(part, snapshot, unclaimed), part.run)
    return stacks.length > 0 ? [{ run: part.run, stacks }] : []
  })

  const named = ofRuns.flatMap(({ run, stacks }) => {
    const prefix = ofRuns.length > 1 ? `run-${run.id}-` : ''
    return stacks.map((stack) => ({ ...stack, name: prefix + stack.name }))
  })
  const given = [...unclaimed].flatMap((id) => {
    const frame = { ...snapshot.store.frames.get(id), index: {} }
    return arrange(snapshot, [frame]).map((stack) => ({ ...stack, name: `frame-${id}` }))
  })
  return [...named, ...given]
}

function* claim({ segments }: Part, { store }: Snapshot, unclaimed: Set<number>) {
  for (const segment of segments) {
    for (const frame of store.frames.iterate(`${IN_SEGMENT} ORDER BY id`, segment)) {
      if (unclaimed.delete(frame.id)) yield frame
    }
  }
}

function arrange(snapshot: Snapshot, frames: Iterable<FrameRecord>, run?: Run): Stack[] {
  const { grid = [], frames: plan = {} as Course['plan'] } = run?.presentation ?? {}
  const sound: Sighting[] = []
  let last: FrameRecord['index'] = {}

  for (const { id, at, index, role, labels, parameters } of frames) {
    if (role === 'aid') continue
    if (index.site !== undefined || last.site === undefined) last = index
    if ('spoiled' in labels) continue
    sound.push({ id, at, index, along: grid.map(({ parameter }) => parameters[parameter]) })
  }

  if (sound.length === 0) return []

  const recordOf = (id: number) => snapshot.store.frames.get(id)
  const onGrid = placeOnGrid(sound, grid)
  const placed = onGrid?.placed ?? placeByIndex(sound)
  const planned = plan.planes && { ...plan.planes, size: plan.planes.values.length }
  const depth = onGrid?.depth ?? planned ?? depthAsTaken(placed, recordOf)

  const absences = absencesOf(run, snapshot.series, last)
  const course = {
    ...{ snapshot, plan, depth, absences },
    began: sound[0]?.at ?? 0,
    lastMoment: placed.reduce((most, { moment = 0 }) => Math.max(most, moment), absences.lastRound),
  }
  const subjects = subjectsOf(placed, recordOf)
  return subjects.flatMap((subject) => subject.piles.map((pile) => stackOf(pile, subject, course)))
}

function stackOf(pile: Pile, subject: Subject, course: Course): Stack {
  const [first] = pile.examples
  const { snapshot, depth, began, absences } = course
  const frames = [...pile.frames.values()]
  const moments = momentsOf(pile, subject, course)
  const channels = channelsOf(pile, subject, course)
  const planes = planesOf(frames, depth)

  const slots = moments.flatMap((moment, t) =>
    channels.flatMap(({ channel, layer }, c) =>
      planes.map((plane, z): Slot => {
        const frame = pile.frames.get(placeKey(moment, channel, plane))?.id
        if (frame !== undefined) return { t, c, z, frame, layer }

        const index = { ...first.index, round: moment, channel, plane }
        return { t, c, z, missing: absences.why(index, first.labels.site) }
      }),
    ),
  )

  const unit = snapshot.unitOf(first, depth?.parameter ?? '')
  const isApart = pile !== subject.piles[0] && !sharesAChannel(pile, subject)
  return {
    name: isApart ? `${subject.name}-${channels[0]?.title}` : subject.name,
    ...{ first, began, slots, sizeT: moments.length, sizeZ: planes.length },
    resolutions: resolutionsOf(pile.examples),
    channels: coloured(channels.map(({ name, colour }) => ({ name, colour }))),
    interval: intervalOf(frames, moments, course),
    focus: depth?.parameter,
    zStep: depth?.step ? inMicrometres({ value: Math.abs(depth.step), unit }) : undefined,
  }
}

/** All of its run's, unless it is a series, or the others are in another stack. */
function momentsOf(pile: Pile, subject: Subject, { lastMoment }: Course): number[] {
  const frames = [...pile.frames.values()]
  const own = ascending(frames.map(({ moment }) => moment))
  const { round, point, frame } = pile.examples[0].index

  const isOnRunsAxis = (round ?? point) !== undefined && frame === undefined
  const isPadded = isOnRunsAxis && lastMoment < SPARSEST * frames.length
  return isPadded && !sharesAChannel(pile, subject) ? upTo(lastMoment + 1) : own
}

function sharesAChannel(pile: Pile, { piles }: Subject): boolean {
  const has = (other: Pile) => [...pile.layers.keys()].some((channel) => other.layers.has(channel))
  return piles.some((other) => other !== pile && has(other))
}

/** One for each of a frame's own channels, in each of the run's. One never taken is in the first pile. */
function channelsOf(pile: Pile, { piles }: Subject, { plan, snapshot }: Course) {
  const hasAxis = pile.examples[0].index.channel !== undefined
  const planned = hasAxis && pile === piles[0] ? upTo(plan.channels?.length ?? 0) : []
  const absent = planned.filter((channel) => !piles.some(({ layers }) => layers.has(channel)))

  return ascending([...pile.layers.keys(), ...absent]).flatMap((channel) => {
    const example = [...pile.frames.values()].find(({ index }) => index.channel === channel)
    const label = example && snapshot.store.frames.get(example.id).labels.channel
    const title = hasAxis ? String(plan.channels?.[channel]?.name ?? label ?? channel + 1) : ''
    const layers = layersOf({ channels: pile.layers.get(channel) ?? [title] })

    return layers.map(({ name, colour }, layer) => {
      const joined = layers.length > 1 ? `${title} ${name}`.trim() : title || name
      return { channel, layer, title, name: joined, colour }
    })
  })
}

/** Upward, however they were taken: the formats have no step that is negative. */
function planesOf(frames: readonly Placed[], depth: Depth | undefined): number[] {
  const taken = frames.map(({ plane }) => plane)
  const isStacked = frames.some(({ index }) => (index.plane ?? index.point) !== undefined)
  const planes = ascending([...taken, ...upTo(isStacked ? (depth?.size ?? 0) : 0)])
  return Number(depth?.step) < 0 ? planes.reverse() : planes
}

/** In seconds: the plan's, unless the run never kept it, and otherwise the usual one. */
function intervalOf(frames: readonly Placed[], moments: readonly number[], { plan }: Course) {
  const [first] = frames
  const tOf = new Map(moments.map((moment, t) => [moment, t]))
  const repeats = frames
    .filter(({ plane, index }) => plane === first?.plane && index.channel === first.index.channel)
    .map(({ at, moment = 0 }) => ({ at, t: Number(tOf.get(moment)) }))

  type Repeat = (typeof repeats)[number]
  const pace = (a: Repeat, b: Repeat) => Math.abs((b.at - a.at) / (b.t - a.t)) / 1000
  const paces = repeats.slice(1).map((repeat, index) => pace(repeats[index] as Repeat, repeat))

  const { interval } = plan
  const isKept = (each: number) => each <= Number(interval) * (1 + PUNCTUAL_SHARE)
  if (interval && (paces.length === 0 || paces.some(isKept))) return interval

  const usual = medianOf(paces)
  if (usual === undefined) return undefined

  // Times are whole milliseconds, so a fast camera's pace shows only over many frames.
  const mean = pace(repeats[0] as Repeat, repeats.at(-1) as Repeat)
  return (Math.abs(mean - usual) <= 0.001 ? mean : usual) || undefined
}

function ascending(values: readonly number[]): number[] {
  return [...new Set(values)].sort((a, b) => a - b)
}

function upTo(length: number): number[] {
  return Array.from({ length }, (_, index) => index)
}
