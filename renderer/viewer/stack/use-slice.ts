/** The pixels at one place of a stack: a plane, the channels there, or their projections. */
import { useMemo } from 'react'
import { autoContrast, type Contrast } from '../../../common/frames/contrast.ts'
import { coloursOf } from '../../../common/frames/dyes.ts'
import { isPlanned } from '../../../common/frames/planned.ts'
import { wholeOf } from '../../../common/frames/thin.ts'
import { counted } from '../../../common/text/counted.ts'
import type { Index } from '../../../main/store/frame-index.ts'
import type { FrameRecord } from '../../../main/store/records.ts'
import { api } from '../../engine/api.ts'
import { fetchProjection } from '../../engine/frames.ts'
import { useEngine } from '../../engine/state.ts'
import { useLatest } from '../../engine/use-latest.ts'
import { useIsSteady } from '../../ui/stray-clicks.ts'
import { type Display, useDisplay } from '../display.ts'
import { chooseChannels, layersOf, lockOf, type Planes, type Shown } from '../layers.ts'
import { shapeKey, useViewer } from '../viewer-state.ts'
import {
  type Absence,
  type Axis,
  absenceAt,
  axisNamed,
  isAfterLatest,
  projectedAxis,
  type Stack,
} from './stack.ts'

/** While the place changes quicker than this, a large frame is fetched only as fine as a screen. */
const REST_MS = 200
const SIDE_IN_MOTION = 512

/** As the engine takes them. */
const INDICES_AT_ONCE = 100

export type Sought = {
  readonly stack: Stack
  readonly index: Index
  /** The very frame to show there, though the plane may have been taken again since. */
  readonly picked: FrameRecord | undefined
}

type Request = Sought & {
  readonly overlaid: boolean
  readonly along: Axis | undefined
  readonly isCoarse: boolean
  readonly display: Display
}

/** One channel's frames at a place: one, or those to project. `frame` is the first. */
type Pile = {
  readonly index: Index
  readonly name: string | undefined
  readonly planned: number
  readonly ids: readonly number[]
  readonly frame?: FrameRecord
}

type Loaded = {
  /** What is not as it seems: a channel or plane that is lacking, or a frame that is spoiled. */
  readonly notes?: readonly string[]
  readonly absence?: Absence
  readonly frame?: FrameRecord
  /** A mosaic has none, and is shown as any lone frame is. */
  readonly planes?: Planes & Pick<Shown, 'title'>
}

export type Slice = Loaded & { shown?: Shown; problem?: string; isLoading: boolean }

export function useSlice(sought: Sought | undefined, isPlaying: boolean): Slice {
  const display = useDisplay()
  const { overlays, projects, reference, views } = useViewer()
  const isMoving = !useIsSteady(JSON.stringify(sought?.index), REST_MS) || isPlaying

  function requestOf({ stack, index, picked }: Sought): Request {
    const along = projects && !reference ? projectedAxis(stack) : undefined
    const hasChannels = 'channel' in index && axisNamed(stack, 'channel') !== undefined
    return {
      ...{ stack, index, picked, display },
      overlaid: overlays && !reference && hasChannels,
      along: along && along.name in index ? along : undefined,
      isCoarse: isMoving && !views[shapeKey(stack.latest)],
    }
  }

  const request = sought && requestOf(sought)
  const key = request ? keyOf(request) : ''
  const loaded = useLatest(key, async () => request && load(request))
  const value = request && loaded.value

  const shown = useMemo(
    () => value?.planes && { ...value.planes, layers: layersOf(value.planes, display) },
    [value, display],
  )
  return { ...value, shown, problem: request && loaded.problem, isLoading: loaded.key !== key }
}

/** It also changes as a run that is under way gets to any of the planes in it. */
function keyOf(request: Request): string {
  const { stack, picked, along, isCoarse, overlaid, display } = request
  const places = channelsOf(request).map((index) => plannedIn(request, index))
  const reached = places.map((pile) => pile.filter((index) => !isAfterLatest(stack, index)).length)
  const where = [stack.set.run, stack.set.first, firstOf(request, request.index), picked?.id]
  const how = [overlaid, along?.name, isCoarse, display.channel, display.overlay, display.hidden]
  return JSON.stringify([where, how, reached, stack.isOpen])
}

async function load(request: Request): Promise<Loaded> {
  const { stack, index, along } = request
  const piles = await Promise.all(channelsOf(request).map((place) => pileAt(request, place)))
  const lead = piles.find((pile) => pile.frame && pile.index.channel === index.channel)
  const frame = (lead ?? piles.find((pile) => pile.frame))?.frame
  if (!frame) return { absence: absenceAt(stack, firstOf(request, piles[0]?.index ?? index)) }
  if (stack.axes.some(({ name }) => !(name in index))) return { frame }

  const fitting = piles.filter((pile) => {
    return pile.frame?.width === frame.width && pile.frame.height === frame.height
  })
  const notes = piles.flatMap((pile) => noteOn(request, pile, fitting.includes(pile)) ?? [])
  const ids = fitting.flatMap((pile) => pile.ids)
  const named = ids.length === 1 ? `Frame ${ids[0]}` : `Frames ${ids.join(' + ')}`
  const title = along ? `Maximum of ${counted(ids.length, 'frame')}` : named

  const stride = request.isCoarse ? strideInMotion(frame) : 1
  const patch = stride > 1 ? wholeOf(frame, stride) : undefined
  const planes = await planesOf(request, frame, fitting, stride)
  return { notes, frame, planes: { ...planes, title, patch } }
}

function strideInMotion({ width, height }: FrameRecord): number {
  if (height === 1) return 1
  return Math.floor(Math.max(width, height) / (SIDE_IN_MOTION * Math.min(devicePixelRatio, 2))) || 1
}

/** The place in each channel that is shown. */
function channelsOf({ stack, index, overlaid, display }: Request): Index[] {
  if (!overlaid) return [index]

  const all = (stack.plan.channels ?? []).map(({ name }, channel) => ({ name, channel }))
  const ticked = all.filter(({ name }) => !display.hidden.includes(name))
  return (ticked.length > 0 ? ticked : all).map(({ channel }) => ({ ...index, channel }))
}

/** Where the first of a pile's frames belongs. */
function firstOf({ stack, along }: Request, index: Index): Index {
  const onlyPlane = stack.plan.channels?.[index.channel ?? -1]?.onlyPlane
  return along ? { ...index, [along.name]: onlyPlane ?? 0 } : index
}

function plannedIn({ stack, along }: Request, index: Index): Index[] {
  const places = along
    ? Array.from({ length: along.size }, (_, at) => ({ ...index, [along.name]: at }))
    : [index]
  return places.filter((place) => isPlanned(stack.plan, place))
}

async function pileAt(request: Request, index: Index): Promise<Pile> {
  const { stack, picked, along } = request
  const planned = plannedIn(request, index)
  const pile = {
    index,
    name: stack.plan.channels?.[index.channel ?? -1]?.name,
    planned: planned.length,
  }
  if (picked && !along && picked.index.channel === index.channel) {
    return { ...pile, ids: [picked.id], frame: picked }
  }

  const ids: number[] = []
  let frame: FrameRecord | undefined
  for (let from = 0; from < planned.length; from += INDICES_AT_ONCE) {
    const indices = planned.slice(from, from + INDICES_AT_ONCE)
    const found = await api.framesAt({ ...stack.set, indices })
    ids.push(...found.ids)
    frame ??= found.frame
  }
  return { ...pile, ids, frame }
}

function noteOn(request: Request, pile: Pile, fits: boolean): string | undefined {
  const { name, frame, ids, planned } = pile
  const of = name ? `${name}: ` : ''

  if (!frame) return of + absenceAt(request.stack, firstOf(request, pile.index)).state.toLowerCase()
  if (!fits) return `${of}left out, since it differs in size`
  if (ids.length < planned) return `${of}only ${ids.length} of ${planned} planes`
  return frame.labels.spoiled ? `${of}spoiled. ${frame.labels.spoiled}` : undefined
}

async function planesOf(
  request: Request,
  lead: FrameRecord,
  piles: readonly Pile[],
  stride: number,
): Promise<Planes> {
  const { stack, overlaid, display } = request
  const { mix, names } = chooseChannels(lead, display)

  const channels = piles.flatMap(({ ids, frame = lead, name: label }) => {
    const own = overlaid ? chooseChannels(frame, display).names.slice(0, 1) : names
    return own.map(async (name) => {
      const pixels = await fetchProjection(frame, ids, name, stride)
      const lock = lockOf(frame, name)
      const auto = widened(limitsKey(request, frame, lock), autoContrast(pixels))
      return { name: (own.length === 1 && label) || name, pixels, lock, auto }
    })
  })
  if (!overlaid) return { frame: lead, mix, channels: await Promise.all(channels) }

  const planned = stack.plan.channels ?? []
  const frame = { ...lead, channels: planned.map(({ name }) => name), tints: coloursOf(planned) }
  return { frame, mix: 'overlay', channels: await Promise.all(channels) }
}

const limitsSeen = new Map<string, Contrast>()

/** One place on the sample, in one channel, through all its planes and times. */
function limitsKey({ stack }: Request, { index }: FrameRecord, lock: string): string {
  const { run, first } = stack.set
  return [useEngine.getState().lab?.database, run, first, index.site, index.point, lock].join()
}

/** Limits only ever widen, so that a blurred or bleached plane looks as dim as it is. */
function widened(key: string, own: Contrast): Contrast {
  const { low, high } = limitsSeen.get(key) ?? own
  const limits = { low: Math.min(low, own.low), high: Math.max(high, own.high) }
  limitsSeen.set(key, limits)
  return limits
}
