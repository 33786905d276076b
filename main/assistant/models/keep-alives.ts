const EVENT_END = /\r?\n\r?\n/
const HAS_DATA = /^data: *\S/m
const IS_PING = /^event: *(ping|keep-?alive)\r?$/m

/**
 * A stream of events without those that only keep its connection open. The SDKs pass over some of
 * these in silence and fail on others, so `onBytes` is told of all that arrives.
 */
export function withoutKeepAlives(response: Response, onBytes: () => void): Response {
  if (!response.ok || !response.body) return response

  let unfinished = ''
  const filter = new TransformStream<string, string>({
    transform(text, next) {
      onBytes()
      unfinished += text
      if (!text.includes('\n')) return

      const events = unfinished.split(EVENT_END)
      unfinished = events.pop() ?? ''

      const kept = events.filter((event) => HAS_DATA.test(event) && !IS_PING.test(event))
      next.enqueue(kept.map((event) => `${event}\n\n`).join(''))
    },
    flush: (next) => next.enqueue(unfinished),
  })

  const text = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(filter)
  return new Response(text.pipeThrough(new TextEncoderStream()), response)
}
