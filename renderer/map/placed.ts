/** Frames at their places on one stage's map. */
import type { Geometry, Point } from '../../common/frames/frame.ts'
import { pixelSizeOf, pixelToStage, stageToPixel } from '../../common/frames/geometry.ts'
import { determinantOf } from '../../common/frames/matrix.ts'
import { isJsonObject } from '../../common/json.ts'
import type { FrameRecord, Run } from '../../main/store/records.ts'
import { type Area, areaAround, cornersOf, overlapOf } from './area.ts'
import { factorBetween, type Stage } from './stage.ts'

export type Placed = {
  readonly frame: FrameRecord
  /** In the stage's unit. */
  readonly geometry: Geometry
  readonly corners: readonly Point[]
  readonly bounds: Area
}

export type Runs = Pick<ReadonlyMap<number, Run>, 'get'>

/** Pixel sizes closer than this ratio count as the same, so that the later frame lies on top. */
const SAME_FINENESS = 1.1

/** A long run's thousands of frames are laid out again whenever one arrives. */
const placements = new WeakMap<FrameRecord, Placed>()

/** Whether it shows the sample afresh, and isn't a crop, a rendering or somebody's file. */
export function isOfSample({ run, source, settings }: FrameRecord): boolean {
  return run !== null && !source.startsWith('image.') && !('rendering' in settings)
}

export function imagerOf(run: Run | undefined): string | undefined {
  const imager = run && isJsonObject(run.input) ? run.input.imager : undefined
  return typeof imager === 'string' ? imager : undefined
}

/** From the bottom up: coarser under finer, and earlier under later. */
export function placeFrames(frames: readonly FrameRecord[], stage: Stage, runs: Runs): Placed[] {
  const isOnStage = ({ source, run }: FrameRecord) => {
    const taker = source === 'stitch' && run !== null ? imagerOf(runs.get(run)) : source
    return stage.sharers.some((name) => name === taker)
  }

  return frames
    .filter(isOnStage)
    .flatMap((frame) => placeOnce(frame, stage.unit) ?? [])
    .map((placed) => ({ placed, coarseness: coarsenessOf(placed) }))
    .sort((a, b) => b.coarseness - a.coarseness || a.placed.frame.id - b.placed.frame.id)
    .map(({ placed }) => placed)
}

/** `slack` widens the frame on every side, in the stage's unit. */
export function holds({ frame, geometry }: Placed, point: Point, slack = 0): boolean {
  const { x, y } = stageToPixel(geometry, point)
  const size = pixelSizeOf(geometry)
  return (
    Math.abs(x - (frame.width - 1) / 2) <= frame.width / 2 + slack / size.x &&
    Math.abs(y - (frame.height - 1) / 2) <= frame.height / 2 + slack / size.y
  )
}

/** The finest image that holds all of an area, or else the one that holds most of it. */
export function bestFrameOf(placed: readonly Placed[], area: Area) {
  const images = placed.filter(({ frame }) => frame.height > 1)
  const whole = images.findLast((each) => cornersOf(area).every((corner) => holds(each, corner)))
  if (whole) return { ...whole, isWhole: true }

  const most = images
    .filter(({ bounds }) => overlapOf(bounds, area) > 0)
    .sort((a, b) => overlapOf(a.bounds, area) - overlapOf(b.bounds, area))
    .at(-1)
  return most && { ...most, isWhole: false }
}

function placeOnce(frame: FrameRecord, unit: string): Placed | undefined {
  const known = placements.get(frame)
  if (known?.geometry.unit === unit) return known

  const placed = place(frame, unit)
  if (placed) placements.set(frame, placed)
  return placed
}

function place(frame: FrameRecord, unit: string): Placed | undefined {
  const own = frame.geometry
  const factor = own && factorBetween(own.unit, unit)
  if (!own || !factor) return undefined

  const scaled = ({ x, y }: Point) => ({ x: x * factor, y: y * factor })
  const geometry = {
    unit,
    origin: scaled(own.origin),
    perColumn: scaled(own.perColumn),
    perRow: scaled(own.perRow),
  }
  const edges = cornersOf({ x: [-0.5, frame.width - 0.5], y: [-0.5, frame.height - 0.5] })
  const corners = edges.map((corner) => pixelToStage(geometry, corner))
  return { frame, geometry, corners, bounds: areaAround(corners) }
}

function coarsenessOf({ geometry }: Placed): number {
  const pixel = Math.sqrt(Math.abs(determinantOf(geometry)))
  return Math.round(Math.log(pixel) / Math.log(SAME_FINENESS))
}
