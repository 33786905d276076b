import type { Frame, Point } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'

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

export type MatchOptions = {
  /** The least overlap to consider, as a share of the smaller frame. The default is 0.25. */
  readonly minOverlap?: number
  /** How many matches to give at most. The default is 1. */
  readonly most?: number
}

/**
 * Finds a template in an image, best match first, by their first channels. Either may be the
 * larger. If both have a geometry, they may differ in pixel size, rotation and flip.
 */
export const matchTemplate = offThread(import.meta.url, matchOnThisThread)

/** For code that is already in the worker. */
export async function matchOnThisThread(
  template: Frame,
  image: Frame,
  options: MatchOptions = {},
): Promise<Match[]> {
  const { matchesOf } = await import('./locate.ts')
  return matchesOf(template, image, options)
}
