/** Which of a run's frames can share a stack. */
import { pixelSizeOf } from '../../../common/frames/geometry.ts'
import { isPyramid } from '../../../common/frames/pyramid.ts'
import type { FrameRecord } from '../../store/records.ts'
import type { Placed } from './places.ts'

/** Frames of one size, type and scale, no two of which have the same place. */
export type Pile = {
  /** Its first frame, and each that is of another size than that. */
  readonly examples: [FrameRecord, ...FrameRecord[]]
  /** By `placeKey`. */
  readonly frames: Map<string, Placed & { readonly moment: number }>
  /** The names of the frames' own channels, for each of the run's channels that is here. */
  readonly layers: Map<number, readonly string[]>
}

/** A site, a series, or else all that one imager gave. It has one pile, unless its frames differ. */
export type Subject = { readonly name: string; readonly piles: Pile[] }

/** A new calibration or a mosaic's new edges don't part a time lapse. Another objective does. */
const SAME_SHARE = 0.05

const MOSAIC = 'stitch'

export function placeKey(moment: number, channel: number, plane: number): string {
  return `${moment} ${channel} ${plane}`
}

export function subjectsOf(
  frames: readonly Placed[],
  recordOf: (id: number) => FrameRecord,
): Subject[] {
  const subjects = new Map<string, Subject>()
  let series = 0

  for (const frame of frames) {
    const record = recordOf(frame.id)
    const { site, frame: inSeries } = frame.index
    if (inSeries === 0) series++

    const key = [site ?? record.source, inSeries === undefined ? '' : series].join()
    const subject = subjects.get(key) ?? { name: nameOf(record), piles: [] }
    subjects.set(key, subject)
    add(subject, frame, record)
  }
  return [...subjects.values()]
}

function nameOf({ labels, index, source }: FrameRecord): string {
  if (source === MOSAIC) return 'mosaic'
  if (index.site !== undefined) return String(labels.site ?? index.site + 1)
  return index.frame === undefined ? source : `${source}-series`
}

function add({ piles }: Subject, frame: Placed, record: FrameRecord): void {
  const { channel = 0 } = frame.index
  const momentIn = (pile: Pile) => frame.moment ?? pile.frames.size
  const keyIn = (pile: Pile) => placeKey(momentIn(pile), channel, frame.plane)

  const found = piles.find((pile) => fits(pile, record) && !pile.frames.has(keyIn(pile)))
  const pile: Pile = found ?? { examples: [record], frames: new Map(), layers: new Map() }
  if (!found) piles.push(pile)

  if (!haveOneSize(pile.examples[0], record)) pile.examples.push(record)
  pile.layers.set(channel, record.channels)
  pile.frames.set(keyIn(pile), { ...frame, moment: momentIn(pile) })
}

function fits({ examples: [first], layers }: Pile, frame: FrameRecord): boolean {
  const names = layers.get(frame.index.channel ?? 0) ?? frame.channels
  return (
    haveOneSize(first, frame, frame.source === MOSAIC ? SAME_SHARE : 0) &&
    isPyramid(first) === isPyramid(frame) &&
    first.dtype === frame.dtype &&
    JSON.stringify(names) === JSON.stringify(frame.channels) &&
    haveOneScale(first, frame)
  )
}

function haveOneSize(a: FrameRecord, b: FrameRecord, share = 0): boolean {
  const agree = (side: 'width' | 'height') => Math.abs(a[side] - b[side]) <= share * a[side]
  return agree('width') && agree('height')
}

function haveOneScale({ geometry: a }: FrameRecord, { geometry: b }: FrameRecord): boolean {
  if (!a || !b) return a === b

  const [one, other] = [pixelSizeOf(a), pixelSizeOf(b)]
  const agree = (axis: 'x' | 'y') => Math.abs(one[axis] - other[axis]) <= SAME_SHARE * one[axis]
  return a.unit === b.unit && agree('x') && agree('y')
}
