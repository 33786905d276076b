/** A run's frames along their axes, and what is known of a place where there is none. */
import { isPlanned } from '../../../common/frames/planned.ts'
import type { FrameAxes } from '../../../common/presentation-schema.ts'
import type { FrameSet, Index } from '../../../main/store/frame-index.ts'
import type { FrameRecord, Run } from '../../../main/store/records.ts'
import { moment, quantity } from '../../ui/wording.ts'

export type Axis = { readonly name: string; readonly title: string; readonly size: number }

export type Stack = {
  readonly set: FrameSet
  /** Slowest first. */
  readonly axes: readonly Axis[]
  readonly plan: Pick<FrameAxes, 'channels' | 'planes'>
  readonly latest: FrameRecord
  /** What a scan steps through. */
  readonly scanned: readonly string[]
  /** More frames may come. */
  readonly isOpen: boolean
}

const TITLES: Readonly<Record<string, string>> = {
  site: 'Site',
  round: 'Time',
  channel: 'Channel',
  plane: 'Plane',
  point: 'Point',
  repeat: 'Repeat',
  frame: 'Frame',
}

/** A scan or a series of more frames than this is not offered as a projection. */
const MOST_PROJECTED_POINTS = 1000

/** An axis whose length the run doesn't state reaches as far as its latest frame. */
export function stackOfRun(run: Run, latest: FrameRecord): Stack {
  const { frames, grid = [] } = run.presentation
  const { axes = [], sizes = {} } = frames ?? {}

  return {
    set: { run: run.id },
    axes: axes.map((name) => axisOf(name, sizes[name] ?? (latest.index[name] ?? 0) + 1)),
    plan: frames ?? {},
    latest,
    scanned: grid.map(({ parameter }) => parameter),
    isOpen: run.status !== 'completed' && run.status !== 'cancelled',
  }
}

export function stackOfSeries(first: FrameRecord, latest: FrameRecord): Stack {
  return {
    set: { run: Number(first.run), first: first.id, last: latest.id },
    axes: [axisOf('frame', (latest.index.frame ?? 0) + 1)],
    plan: {},
    latest,
    scanned: [],
    isOpen: false,
  }
}

function axisOf(name: string, size: number): Axis {
  return { name, size, title: TITLES[name] ?? name }
}

/** Those that there is more than one place along, in the same order for every run. */
export function sliderAxes({ axes }: Stack): Axis[] {
  const order = Object.keys(TITLES)
  return axes
    .filter(({ size }) => size > 1)
    .sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name))
}

export function axisNamed(stack: Stack, name: string): Axis | undefined {
  return sliderAxes(stack).find((axis) => axis.name === name)
}

export function projectedAxis(stack: Stack): Axis | undefined {
  const sole = axisNamed(stack, 'point') ?? axisNamed(stack, 'frame')
  return (
    axisNamed(stack, 'plane') ?? (sole && sole.size <= MOST_PROJECTED_POINTS ? sole : undefined)
  )
}

/** A mosaic has only a round. Along that it stays a mosaic, and along any other it is a tile. */
export function moved({ axes }: Stack, index: Index, axis: string, to: number): Index {
  const origin = axis in index ? [] : axes.map(({ name }) => [name, 0])
  return { ...Object.fromEntries(origin), ...index, [axis]: to }
}

export function isAfterLatest({ axes, latest }: Stack, index: Index): boolean {
  const leads = axes.map(({ name }) => (index[name] ?? 0) - (latest.index[name] ?? Infinity))
  return (leads.find((lead) => lead !== 0) ?? 0) > 0
}

/** The next place that the run set out to take and has got to, and after the last one the first. */
export function nextToPlay(stack: Stack, index: Index, { name, size }: Axis): Index {
  const from = index[name] ?? -1
  for (let steps = 1; steps <= size; steps++) {
    const next = moved(stack, index, name, (from + steps) % size)
    if (isPlanned(stack.plan, next) && !isAfterLatest(stack, next)) return next
  }
  return index
}

export type Absence = { readonly state: string; readonly why: string }

export function absenceAt(stack: Stack, index: Index): Absence {
  const channel = stack.plan.channels?.[index.channel ?? -1]
  if (channel && !isPlanned(stack.plan, index)) {
    const { name, everyNth, onlyPlane = 0 } = channel
    const why =
      (index.round ?? 0) % everyNth === 0
        ? `${name} is not stacked. Its one image is at plane ${onlyPlane + 1}.`
        : `${name} is taken at one time point in ${everyNth}.`
    return { state: 'Skipped', why }
  }

  if (stack.isOpen && isAfterLatest(stack, index)) {
    return { state: 'Not taken yet', why: 'The run has no image from this far on.' }
  }
  return {
    state: 'Missing',
    why: 'It failed, or the run went on or ended without it. See the timeline.',
  }
}

/** What a place along an axis stands for, such as a site's name. `frame` is one that is there. */
export function nameAlong(stack: Stack, axis: string, at: number, frame?: FrameRecord): string {
  const { channels, planes } = stack.plan
  const height = planes?.values[at]
  if (axis === 'channel') return channels?.[at]?.name ?? ''
  if (axis === 'plane' && planes && height !== undefined) return quantity(height, planes.unit)
  if (frame?.index[axis] !== at) return ''

  if (axis === 'site') return typeof frame.labels.site === 'string' ? frame.labels.site : ''
  if (axis === 'round') return moment(frame.at)
  if (axis !== 'point') return ''

  const places = stack.scanned.flatMap((id) => {
    const value = frame.parameters[id]
    return value === undefined ? [] : quantity(value, frame.units[id] ?? '')
  })
  return places.join(', ')
}
