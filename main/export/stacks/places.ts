/** Where along time and z each of a run's frames belongs. */
import { withoutNoise } from '../../../common/frames/units.ts'
import { medianOf } from '../../../common/numbers.ts'
import type { GridAxis } from '../../../common/presentation-schema.ts'
import type { FrameRecord } from '../../store/records.ts'
import { focusOf } from '../conditions.ts'

/** What is kept of a frame while a run's are arranged. `along` has its values on a scan's axes. */
export type Sighting = Pick<FrameRecord, 'id' | 'at' | 'index'> & {
  readonly along: readonly unknown[]
}

/** With no `moment`, a frame comes after the others of its stack. */
export type Placed = Sighting & { readonly moment?: number; readonly plane: number }

/** A run's axis along z. `step` is undefined if it is uneven, and negative if the planes go down. */
export type Depth = { readonly parameter: string; readonly size: number; readonly step?: number }

const NOT_TIME = ['site', 'channel', 'plane']

const FOCUS_AXIS = /[._](z|focus)$/i

/** Steps that differ by less than this share are even. A readback has its noise. */
const EVEN_SHARE = 0.1

/** By its index. Every key of that but the site, the channel and the plane runs along time, as does coming back. */
export function placeByIndex(frames: readonly Sighting[]): Placed[] {
  const ordinalOf = ordinals()
  const visits = new Map<string, number>()

  function visitOf(index: Sighting['index']): number | undefined {
    const place = Object.entries(index).join()
    visits.set(place, (visits.get(place) ?? -1) + 1)
    return place ? visits.get(place) : undefined
  }

  return frames.map((frame) => {
    const { frame: inSeries, plane = 0 } = frame.index
    const others = Object.entries(frame.index).filter(([key]) => !NOT_TIME.includes(key))
    const moment = others.length > 1 ? ordinalOf(others.join()) : others[0]?.[1]
    return { ...frame, plane, moment: inSeries ?? moment ?? visitOf(frame.index) }
  })
}

/**
 * A scan with a focus among its axes makes a z-stack for each point of the others, and for each
 * repeat. Undefined for any other run.
 */
export function placeOnGrid(frames: readonly Sighting[], grid: readonly GridAxis[]) {
  const focus = grid.findIndex(({ parameter }) => FOCUS_AXIS.test(parameter))
  const isKnown = ({ along }: Sighting) => along.every((value) => typeof value === 'number')
  const axis = grid[focus]
  if (!axis || !frames.every(isKnown)) return undefined

  const levels = grid.map((each, depth) => {
    return levelsOf(
      frames.map(({ along }) => Number(along[depth])),
      Math.min(...stepsOf(each)),
    )
  })
  const ordinalOf = ordinals()
  const visits = new Map<string, number[]>()

  const placed = frames.map((frame): Placed => {
    const place = levels.map(({ rankOf }, depth) => Number(rankOf.get(Number(frame.along[depth]))))
    const points = visits.get(place.join()) ?? []
    if (points.at(-1) !== frame.index.point) points.push(Number(frame.index.point))
    visits.set(place.join(), points)

    const moment = ordinalOf(
      [...place.toSpliced(focus, 1), points.length, frame.index.repeat].join(),
    )
    return { ...frame, moment, plane: Number(place[focus]) }
  })
  return { placed, depth: depthOf(axis, levels[focus]?.values ?? []) }
}

/** For a run that numbers its planes and states no more: by the focus through its first stack. */
export function depthAsTaken(
  frames: readonly Placed[],
  recordOf: (id: number) => FrameRecord,
): Depth | undefined {
  const [first] = frames
  const parameter = first?.index.plane === undefined ? undefined : focusOf(recordOf(first.id))
  if (!first || !parameter) return undefined

  const restOf = ({ index }: Placed) => JSON.stringify({ ...index, plane: 0 })
  const stack = frames.filter((frame) => restOf(frame) === restOf(first))
  const heights = stack
    .sort((a, b) => a.plane - b.plane)
    .map(({ id }) => Number(recordOf(id).parameters[parameter]))

  const gaps = gapsIn(heights)
  const step = Number(medianOf(gaps)?.toPrecision(4))
  const isEven = gaps.every((gap) => Math.abs(gap - step) <= EVEN_SHARE * Math.abs(step))
  return { parameter, size: 0, step: (isEven && step) || undefined }
}

/** Readbacks that are nearer to each other than half a step are of one level. They rank upward. */
function levelsOf(readbacks: readonly number[], step: number) {
  const groups: number[][] = []
  for (const value of readbacks.toSorted((a, b) => a - b)) {
    const last = groups.at(-1)
    if (last && value - Number(last.at(-1)) <= step / 2) last.push(value)
    else groups.push([value])
  }
  const ranks = groups.flatMap((group, rank) => group.map((value) => [value, rank] as const))
  return { rankOf: new Map(ranks), values: groups.map((group) => Number(medianOf(group))) }
}

/** From each of its places to the next higher one. */
function stepsOf({ from, to, points, values }: GridAxis): number[] {
  const clean = (step: number) => withoutNoise(step, Math.abs(from) + Math.abs(to))
  if (values) return gapsIn([...new Set(values)].sort((a, b) => a - b)).map(clean)
  return points > 1 ? [clean(Math.abs(to - from) / (points - 1))] : []
}

/** A level at which every image failed would leave a gap, and so an uneven step. */
function depthOf(axis: GridAxis, levels: readonly number[]): Depth {
  const [step, ...others] = new Set(stepsOf(axis))
  const isKept = (gap: number) => Math.round(gap / Number(step)) === 1
  const isEven = others.length === 0 && gapsIn(levels).every(isKept)
  return { parameter: axis.parameter, size: levels.length, step: isEven ? step : undefined }
}

function gapsIn(values: readonly number[]): number[] {
  return values.slice(1).map((value, index) => value - Number(values[index]))
}

/** Numbers texts from 0, in the order in which it first meets them. */
function ordinals(): (text: string) => number {
  const known = new Map<string, number>()
  return (text) => known.get(text) ?? known.set(text, known.size).size - 1
}
