import type { Frame, Point } from '../../../common/frames/frame.ts'
import { centrePixelOf, difference, pixelToStage } from '../../../common/frames/geometry.ts'
import { type Alignment, align } from './align.ts'
import { alignSample } from './camera/align-sample.ts'
import { type CommonGrid, commonGrid, pointInUnit } from './common-grid.ts'
import { RELIABLE } from './confidence.ts'

export type Registration = {
  /**
   * What is at (x, y) in the reference is at (x + dx, y + dy) in the image. If their pixels differ
   * in size or direction, that holds at the reference's centre.
   */
  readonly dx: number
  readonly dy: number
  /** From 0 to 1. */
  readonly confidence: number
  /** Whether the answer may be acted on. If not, the numbers are only a guess. */
  readonly reliable: boolean
  /** How far the scene has moved on the stage: 0 for a still sample, wherever the frames were taken. */
  readonly shift: Point | null
  /** From the image's centre to where the reference's centre is now: the move that centres it. */
  readonly offset: Point | null
  /** The image's unit. It, `shift` and `offset` are null unless both frames have a geometry. */
  readonly unit: string | null
}

export type Match = {
  /** Where the template's centre lies in the image. With a partial overlap, it may be outside. */
  readonly pixel: Point
  /** The same place on the stage, if the image has a geometry. */
  readonly stage: Point | null
  /** From 0 to 1: how much of their detail is the same, allowing for noise and blur. */
  readonly score: number
  /** The share of the template that lies in the image. */
  readonly overlap: number
  /** From 0 to 1. A high score on little detail, or on a pattern that repeats, has a low one. */
  readonly confidence: number
  readonly reliable: boolean
}

export type SampleMatch = Match & {
  /** The frames match where they are, but by nothing that the camera alone couldn't have put there. */
  readonly mayBeCamera: boolean
}

export type MatchOptions = {
  /** The least overlap to consider, as a share of the smaller frame. The default is 0.25. */
  readonly minOverlap?: number
  /** How many matches to give at most. The default is 1. */
  readonly most?: number
}

export function registrationOf(reference: Frame, image: Frame): Registration {
  const grid = commonGrid(reference, image)
  const best = alignSample(grid.template, grid.image, { minOverlap: 0.2, allowCopies: false })
  const from = centrePixelOf(reference)
  const to = best ? grid.centreAt(best.offset) : centrePixelOf(image)
  const confidence = best?.confidence ?? 0

  return {
    dx: to.x - from.x,
    dy: to.y - from.y,
    confidence,
    reliable: confidence >= RELIABLE,
    ...inStageUnits(reference, image, to),
  }
}

export function matchesOf(template: Frame, image: Frame, options: MatchOptions): Match[] {
  const { minOverlap = 0.25, most = 1 } = options
  const grid = commonGrid(template, image)

  const found = align(grid.template, grid.image, { minOverlap, most, allowCopies: true })
  return found.map((alignment) => matchOf(grid, image, alignment))
}

export function sampleMatchOf(reference: Frame, image: Frame): SampleMatch | null {
  const grid = commonGrid(reference, image)
  const best = alignSample(grid.template, grid.image, { minOverlap: 0.25, allowCopies: true })
  return best ? { ...matchOf(grid, image, best), mayBeCamera: best.mayBeCamera ?? false } : null
}

function matchOf(grid: CommonGrid, image: Frame, found: Alignment): Match {
  const pixel = grid.centreAt(found.offset)
  return {
    pixel,
    stage: image.geometry && pixelToStage(image.geometry, pixel),
    score: found.agreement,
    overlap: found.overlap,
    confidence: found.confidence,
    reliable: found.confidence >= RELIABLE,
  }
}

/** `pixel` is where the reference's centre lies in the image. */
function inStageUnits(reference: Frame, image: Frame, pixel: Point) {
  if (!reference.geometry || !image.geometry) return { shift: null, offset: null, unit: null }

  const { unit } = image.geometry
  const now = pixelToStage(image.geometry, pixel)
  const before = pixelToStage(reference.geometry, centrePixelOf(reference))
  return {
    shift: difference(now, pointInUnit(before, reference.geometry.unit, unit)),
    offset: difference(now, pixelToStage(image.geometry, centrePixelOf(image))),
    unit,
  }
}
