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

/** Rewrites a body chunk by chunk. At the end it is called with none, for what it has held back. */
export type BodyFilter = (chunk?: Uint8Array) => Uint8Array

/**
 * For a reply that a library reads. Its body fails with OverLimit past `messageMb`, which in a
 * stream of events holds for each by itself, or past `wholeMb`.
 */
export function limitedReply(
  response: Response,
  { messageMb, wholeMb = Number.POSITIVE_INFINITY }: { messageMb: number; wholeMb?: number },
  filter: BodyFilter = (chunk) => chunk ?? new Uint8Array(),
): Response {
  if (!response.body) return response

  const isStream = response.headers.get('content-type')?.includes('text/event-stream')
  let whole = 0
  let message = 0

  function count(chunk: Uint8Array): void {
    whole += chunk.length
    message = isStream && endsAnEvent(chunk) ? 0 : message + chunk.length

    if (whole > wholeMb * MB) throw new OverLimit(wholeMb, 'The reply')
    if (message > messageMb * MB) throw new OverLimit(messageMb, 'A message')
  }

  // One stream that pulls costs a fraction of a pipe through a transform, in every model round.
  const reader = response.body.getReader()
  const body = new ReadableStream<Uint8Array>({
    async pull(next) {
      const { value: chunk } = await reader.read()
      try {
        if (chunk) count(chunk)
      } catch (error) {
        await reader.cancel(error)
        throw error
      }

      next.enqueue(filter(chunk))
      if (!chunk) next.close()
    },
    cancel: (reason) => reader.cancel(reason),
  })
  return new Response(body, response)
}

function endsAnEvent({ buffer, byteOffset, length }: Uint8Array): boolean {
  const bytes = Buffer.from(buffer, byteOffset, length)
  return EVENT_ENDS.some((end) => bytes.includes(end))
}
