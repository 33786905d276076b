import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import { oneLine, shortened } from '../../../common/text/shorten.ts'

export const MAX_MESSAGE_CHARACTERS = 200_000
const MAX_MESSAGE_FRAMES = 20
const TITLE_CHARACTERS = 80

export const MessageText = z
  .string()
  .refine((text) => text.length <= MAX_MESSAGE_CHARACTERS, {
    error: `is longer than the limit of ${MAX_MESSAGE_CHARACTERS} characters`,
  })
  .meta(form({ multiline: true }))

export const Attachments = z
  .array(
    z
      .int()
      .positive()
      .meta(form({ names: 'frame' })),
  )
  .max(MAX_MESSAGE_FRAMES)
  .default([])
  .describe('The ids of frames to show the model')

/** What the operator types: words, pictures or both. */
export const TypedMessage = z
  .strictObject({ message: MessageText, frames: Attachments })
  .refine(({ message, frames }) => message.trim() !== '' || frames.length > 0, {
    error: 'the message is empty',
  })

export function titleOf(text: string): string {
  return shortened(oneLine(text), TITLE_CHARACTERS)
}
