import type { Frame } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Registration } from './locate.ts'

/**
 * Finds how the sample has moved between the first channels of two frames that share a fifth or
 * more. What is fixed to the camera doesn't count.
 */
export const registerFrames = offThread(import.meta.url, registerOnThisThread)

/** For code that is already in the worker. */
export async function registerOnThisThread(reference: Frame, image: Frame): Promise<Registration> {
  const { registrationOf } = await import('./locate.ts')
  return registrationOf(reference, image)
}
