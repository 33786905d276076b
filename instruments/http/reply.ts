/** A reply's body, read up to a limit. */
import type { IncomingMessage } from 'node:http'
import { readImage } from '../../common/frames/read-image.ts'
import { checkDepth, type Json } from '../../common/json.ts'
import { type Hide, hideIn, startOf } from '../../common/secrets.ts'
import { oneLine } from '../../common/text/shorten.ts'
import type { ToolOperation } from '../contract.ts'

const MB = 2 ** 20
const MOST_TEXT_BYTES = MB
const MOST_IMAGE_BYTES = 256 * MB
const LONGEST_EXCERPT = 300

/** `hide` takes secrets out of a text, since some servers say back the headers that they got. */
export async function resultOf(
  reply: IncomingMessage,
  keep: ToolOperation['keep'],
  hide: Hide,
): Promise<Json> {
  const { statusCode: status, headers } = reply
  const type = headers['content-type'] ?? ''

  if (/^(image\/|application\/(x-)?npy)/i.test(type)) {
    const { frame } = await readImage(await bodyOf(reply, MOST_IMAGE_BYTES), { name: 'The reply' })
    return { status, frame: await keep(frame) }
  }

  const text = hide(new TextDecoder().decode(await bodyOf(reply, MOST_TEXT_BYTES)))

  const body = parsed(text)
  checkDepth(body, 'It')

  // JSON may have escaped a secret's characters, as PHP does a slash.
  return { status, body: hideIn(body, hide) }
}

/** The start of an error's body, on one line. Empty if it can't be had. */
export async function excerptOf(reply: IncomingMessage): Promise<string> {
  const body = await bodyOf(reply, MOST_TEXT_BYTES).catch(() => undefined)
  const line = oneLine(new TextDecoder().decode(body))
  return startOf(line, LONGEST_EXCERPT)
}

async function bodyOf(reply: IncomingMessage, most: number): Promise<Buffer> {
  const chunks: Buffer[] = []
  const declared = Number(reply.headers['content-length'] ?? 0)
  let size = 0

  for await (const chunk of reply) {
    size += chunk.length
    if (Math.max(size, declared) > most) throw new Error(`It is over the limit of ${most / MB} MB.`)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/** Small devices label JSON and bare numbers as plain text, so the label isn't asked. */
function parsed(text: string): Json {
  try {
    return JSON.parse(text)
  } catch {
    return text === '' ? null : text
  }
}
