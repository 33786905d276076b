import type { BodyFilter } from '../../../common/limited-reply.ts'

const EVENT_END = /\r?\n\r?\n/
const HAS_DATA = /^data: *\S/m
const IS_PING = /^event: *(ping|keep-?alive)\r?$/m

/**
 * Leaves out a stream's events that only keep its connection open. The SDKs pass over some of these
 * in silence and fail on others, so `onBytes` is told of all that arrives.
 */
export function withoutKeepAlives(onBytes: () => void): BodyFilter {
  const decoder = new TextDecoder()
  let unfinished = ''

  return (chunk) => {
    if (!chunk) return Buffer.from(unfinished)
    onBytes()

    const text = decoder.decode(chunk, { stream: true })
    unfinished += text
    if (!text.includes('\n')) return new Uint8Array()

    const events = unfinished.split(EVENT_END)
    unfinished = events.pop() ?? ''

    const kept = events.filter((event) => HAS_DATA.test(event) && !IS_PING.test(event))
    return Buffer.from(kept.map((event) => `${event}\n\n`).join(''))
  }
}
