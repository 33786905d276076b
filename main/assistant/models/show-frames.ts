import { messageOf } from '../../../common/errors.ts'
import { DamagedFrame } from '../../store/pixel-files.ts'
import { contentsOf, notice, type Turn } from './context/turns.ts'
import type { ModelRequest } from './model.ts'
import { type Part, textParts } from './prompt.ts'

/** What stands for each frame of `turns`: its picture or, for a model that can't see, words. */
export async function showFrames(request: ModelRequest, turns: readonly Turn[], vision: boolean) {
  const warnings = new Set<string>()

  async function inWords(frame: number): Promise<string> {
    try {
      const words = await request.describe?.(frame)
      if (words) return `${notice("You can't see it. Another model describes it so.")}\n${words}`
    } catch (error) {
      request.signal.throwIfAborted()
      warnings.add(`The model can't see, and got no caption. ${messageOf(error)}`)
    }
    return notice("You can't see it, and no description is to be had. Don't guess what it shows.")
  }

  async function partsOf(frame: number): Promise<[number, Part[]]> {
    const picture = await request.picture(frame).catch((error: unknown) => {
      // A conversation can go on without one of its pictures. A question about that one can't.
      if (error instanceof DamagedFrame && !request.needsVision) return error
      throw error
    })
    if (picture instanceof DamagedFrame) {
      warnings.add(picture.message)
      return [frame, textParts(notice(`Frame ${frame} is damaged, and can't be shown.`))]
    }

    const { caption, mediaType, base64 } = picture
    const body: Part = vision
      ? { kind: 'image', mediaType, base64 }
      : { kind: 'text', text: await inWords(frame) }
    return [frame, [...textParts(caption), body]]
  }

  const wanted = new Set(turns.flatMap(contentsOf).flatMap((content) => content.frames))
  const frames = new Map(await Promise.all([...wanted].map(partsOf)))
  return { frames, warnings: [...warnings] }
}
