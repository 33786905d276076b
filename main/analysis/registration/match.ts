import type { Frame } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Match, MatchOptions, SampleMatch } from './locate.ts'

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

/** The best match of an earlier frame in one of the same camera, whose flaws both of them show. */
export const matchSample = offThread(import.meta.url, matchSampleOnThisThread)

export async function matchSampleOnThisThread(
  reference: Frame,
  image: Frame,
): Promise<SampleMatch | null> {
  const { sampleMatchOf } = await import('./locate.ts')
  return sampleMatchOf(reference, image)
}
