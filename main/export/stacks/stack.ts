/** Frames arranged by time, channel and plane. */
import { isColour } from '../../../common/frames/channels.ts'
import {
  countLevels,
  isPyramid,
  PIECE_SIDE,
  type Piece,
  piecesAt,
  sizeAt,
} from '../../../common/frames/pyramid.ts'
import { rangeOf } from '../../../common/numbers.ts'
import type { FrameRecord } from '../../store/records.ts'

export type Amount = { readonly value: number; readonly unit: string }

/** Each from 0. */
export type Place = { readonly t: number; readonly c: number; readonly z: number }

/** Why a place in a stack has no pixels. The plan skips some, and the operator may drop a site. */
export type Absence = 'skipped' | 'dropped' | 'failed' | 'damaged' | 'not reached'

/** `layer` is which of the frame's own channels it is. Reading it may find that it is damaged. */
export type Taken = Place & { readonly frame: number; readonly layer: number; missing?: 'damaged' }

export type Slot = Taken | (Place & { readonly frame?: undefined; readonly missing: Absence })

export type Levels = { readonly low: number; readonly high: number; readonly mean: number }

/** Its planes are whole, or else in square pieces of side `tile`. */
export type Resolution = { readonly width: number; readonly height: number; readonly tile?: number }

export type StackChannel = { readonly name: string; readonly colour?: string }

export type Stack = {
  /** For people: its site's, if it has one. */
  readonly name: string
  /** It gives the type and the scale of them all. */
  readonly first: FrameRecord
  /** The full size first. Only a large mosaic has more. */
  readonly resolutions: readonly [Resolution, ...Resolution[]]
  /** The time from which its planes' are counted, which all the sites of a run share. */
  readonly began: number
  readonly channels: readonly StackChannel[]
  readonly sizeT: number
  readonly sizeZ: number
  /** Every place, with z the fastest and t the slowest. */
  readonly slots: readonly Slot[]
  /** In seconds. */
  readonly interval?: number
  /** The parameter along z. */
  readonly focus?: string
  /** Undefined if its planes are not evenly spaced. */
  readonly zStep?: Amount
}

/** `file` is within the export. */
export type WrittenStack = Stack & { readonly file: string }

const RGB = ['FF0000', '00FF00', '0000FF']

export function layersOf({ channels }: Pick<FrameRecord, 'channels'>): StackChannel[] {
  const layers = channels.map((name) => ({ name }))
  return isColour({ channels: layers })
    ? layers.map((it, c) => ({ ...it, colour: RGB[c] }))
    : layers
}

/** Mosaics differ a little from round to round, and are all given the room of the largest. */
export function resolutionsOf(
  frames: readonly [FrameRecord, ...FrameRecord[]],
): Stack['resolutions'] {
  const largest = (side: 'width' | 'height') => rangeOf(frames.map((frame) => frame[side]))[1]
  const size = { width: largest('width'), height: largest('height') }
  if (!isPyramid(frames[0])) return [size]

  const [levels] = rangeOf(frames.map(countLevels))
  const at = (level: number) => ({ ...sizeAt(size, level), tile: PIECE_SIDE })
  return [at(0), ...Array.from({ length: levels - 1 }, (_, finer) => at(finer + 1))]
}

/** Those of one plane, at one of its resolutions. A whole plane is one piece. */
export function piecesOf({ resolutions: [full] }: Stack, level: number): Piece[] {
  return full.tile ? piecesAt(full, level) : [{ level, column: 0, row: 0 }]
}

export function stackOfOne(frame: FrameRecord): Stack {
  return {
    name: `Frame ${frame.id} from ${frame.source}`,
    first: frame,
    resolutions: resolutionsOf([frame]),
    began: frame.at,
    channels: layersOf(frame),
    sizeT: 1,
    sizeZ: 1,
    slots: frame.channels.map((_, c) => ({ t: 0, c, z: 0, frame: frame.id, layer: c })),
  }
}

export function isPresent(slot: Slot): slot is Taken {
  return slot.missing === undefined
}
