/** Looks inside a file that another program may still be writing. */
import { createHash } from 'node:crypto'
import { readFile, stat } from 'node:fs/promises'
import { basename } from 'node:path'
import { messageOf } from '../../../common/errors.ts'
import { decodeImage } from '../../../common/frames/decode-image.ts'
import { type Frame, MAX_FRAME_BYTES } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'

export interface Fingerprint {
  /** Of the pixels, so that a file which is only touched or annotated is the same picture. */
  readonly digest: string
  /** The last few pixels, which a writer reaches last. */
  readonly tail: readonly number[]
  /** Whether it has the mark with which its format ends. TIFF and NPY have none. */
  readonly isSealed: boolean
}

export type Examined =
  { readonly frame: Frame; readonly print: Fingerprint } | { readonly problem: string }

const TAIL_PIXELS = 16

export const examine = offThread(import.meta.url, examineFile)

/** The file is read once, so that all that is said of it holds for the same bytes. */
export async function examineFile(path: string): Promise<Examined> {
  const name = basename(path)
  try {
    if ((await stat(path)).size > MAX_FRAME_BYTES) return { problem: `${name} is too large.` }

    const bytes = await readFile(path)
    const isSealed = hasEndMark(bytes)
    if (isSealed === false) return { problem: `${name}: the end of the file is missing.` }

    const { frame } = await decodeImage(bytes, { name })
    const hash = createHash('sha256')
    for (const { pixels } of frame.channels) hash.update(pixels)

    const tail = Array.from(frame.channels.at(-1)?.pixels.subarray(-TAIL_PIXELS) ?? [])
    return { frame, print: { digest: hash.digest('hex'), tail, isSealed: isSealed ?? false } }
  } catch (error) {
    return { problem: messageOf(error) }
  }
}

/** Undefined for a format with no such mark. */
function hasEndMark(bytes: Buffer): boolean | undefined {
  const last = (hex: string) => bytes.lastIndexOf(hex, undefined, 'hex')
  const start = bytes.toString('hex', 0, 2)

  // A PNG ends with its IEND chunk. A JPEG's mark must follow its last scan, not its thumbnail's.
  if (start === '8950') return last('49454e44ae426082') > 0
  if (start === 'ffd8') return last('ffd9') > last('ffda')
  return undefined
}
