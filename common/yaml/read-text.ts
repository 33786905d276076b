import { createReadStream } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import { errorCode, InputError, messageOf } from '../errors.ts'

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'There is no such file.',
  EISDIR: 'This is a folder, not a file.',
  EACCES: 'You have no permission to read it.',
  ERR_ENCODING_INVALID_ENCODED_DATA: "This isn't UTF-8 text. Save it as UTF-8.",
}

/** A file that a user wrote. No more than `maxBytes` is read, even from a pipe. */
export async function readText(file: string, maxBytes: number): Promise<string> {
  try {
    const bytes = await buffer(createReadStream(file, { end: maxBytes }))
    if (bytes.length > maxBytes) throw new Error(`It is over the limit of ${sizeOf(maxBytes)}.`)

    return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch (error) {
    const code = errorCode(error)
    throw new InputError(`${file}: ${REASONS[code] ?? messageOf(error)}`)
  }
}

function sizeOf(bytes: number): string {
  return bytes < 2 ** 20 ? `${bytes / 2 ** 10} kB` : `${bytes / 2 ** 20} MB`
}
