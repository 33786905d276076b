/** Limits on what a server may send. They count bytes as unpacked, since a few can unpack to many. */

const MB = 2 ** 20

/** The blank line that ends an event of a stream. */
const EVENT_ENDS = ['\n\n', '\r\n\r\n']

export class OverLimit extends Error {
  constructor(mostMb: number, what = 'It') {
    super(`${what} is over the limit of ${mostMb} MB.`)
  }
}

/** A whole body. The download stops at the limit. */
export async function limitedBytes(
  body: AsyncIterable<Uint8Array> | null,
  mostMb: number,
): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  let size = 0

  for await (const chunk of body ?? []) {
    size += chunk.length
    if (size > mostMb * MB) throw new OverLimit(mostMb)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/**
 * For a reply that a library reads. Its body fails with OverLimit past `messageMb`, which in a
 * stream of events holds for each by itself, or past `wholeMb`.
 */
export function limitedReply(
  response: Response,
  { messageMb, wholeMb = Number.POSITIVE_INFINITY }: { messageMb: number; wholeMb?: number },
): Response {
  if (!response.body) return response

  const isStream = response.headers.get('content-type')?.includes('text/event-stream')
  let whole = 0
  let message = 0

  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      whole += chunk.length
      message = isStream && endsAnEvent(chunk) ? 0 : message + chunk.length

      if (whole > wholeMb * MB) throw new OverLimit(wholeMb, 'The reply')
      if (message > messageMb * MB) throw new OverLimit(messageMb, 'A message')
      next.enqueue(chunk)
    },
  })
  return new Response(response.body.pipeThrough(counter), response)
}

function endsAnEvent({ buffer, byteOffset, length }: Uint8Array): boolean {
  const bytes = Buffer.from(buffer, byteOffset, length)
  return EVENT_ENDS.some((end) => bytes.includes(end))
}
