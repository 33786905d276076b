import type { Frame, Point } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'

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

/** Finds the translation between the first channels of two frames that share a fifth or more. */
export const registerFrames = offThread(import.meta.url, registerOnThisThread)

/** For code that is already in the worker. */
export async function registerOnThisThread(reference: Frame, image: Frame): Promise<Registration> {
  const { registrationOf } = await import('./locate.ts')
  return registrationOf(reference, image)
}
