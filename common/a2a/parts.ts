/** The words and images of a message, whichever way it travels. */

import { Part } from '@a2a-js/sdk'
import { InputError, messageOf } from '../errors.ts'
import type { Preview } from '../frames/preview.ts'
import { inspectImage } from '../frames/read-image.ts'

export const MOST_IMAGES = 8
const MAX_IMAGE_BYTES = 8 * 2 ** 20

/** A small file can unpack into a huge image. */
const MOST_MEGAPIXELS = 25

export function textPart(text: string): Part {
  return Part.fromJSON({ text })
}

/** With its caption, by the file's name: a frame's number means another frame at the other end. */
export function pictureParts({ bytes, mediaType, caption }: Preview, frame: number): Part[] {
  const filename = `frame-${frame}.${mediaType.replace('image/', '')}`
  const content = { $case: 'raw', value: Buffer.from(bytes) } as const
  const file = { content, filename, mediaType, metadata: undefined }
  return [textPart(`Attached as ${filename}: ${caption}`), file]
}

/** Structured data comes as its JSON. */
export function wordsIn(parts: readonly Part[], separator = '\n'): string {
  const texts = parts.flatMap(({ content }) => {
    if (content?.$case === 'data') return JSON.stringify(content.value)
    return content?.$case === 'text' ? content.value : []
  })
  return texts.join(separator)
}

export function isFile({ content }: Part): boolean {
  return content?.$case === 'raw' || content?.$case === 'url'
}

/** The bytes of a file that is an image within the limits. A link is never followed. */
export async function imageIn({ content, filename }: Part): Promise<Uint8Array> {
  const name = `The file ${JSON.stringify(filename.slice(0, 100))}`
  if (content?.$case !== 'raw') throw new InputError(`${name} is a link, and none is followed.`)
  if (content.value.length > MAX_IMAGE_BYTES) {
    throw new InputError(`${name} is over the limit of ${MAX_IMAGE_BYTES / 2 ** 20} MB.`)
  }

  const bytes = new Uint8Array(content.value)
  await inspectImage(bytes, { name, mostMegapixels: MOST_MEGAPIXELS }).catch((error: unknown) => {
    throw new InputError(messageOf(error))
  })
  return bytes
}
