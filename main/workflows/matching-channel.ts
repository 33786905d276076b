import { InputError } from '../../common/errors.ts'
import { isColour } from '../../common/frames/channels.ts'
import type { FrameRecord } from '../store/records.ts'

/**
 * The channel of an earlier image that goes with `channel` of the imager's `frame`: the one of that
 * name, or else in that place among as many. Undefined for a plain picture, which serves for any.
 */
export function matchingChannel(
  earlier: FrameRecord,
  frame: Pick<FrameRecord, 'channels'>,
  asked: string | undefined,
): string | undefined {
  const { channels, source } = earlier
  const isPicture =
    channels.length === 1 || isColour({ channels: channels.map((name) => ({ name })) })
  if (isPicture) return channels.find((name) => name === asked)

  const channel = asked ?? frame.channels[0] ?? ''
  if (channels.includes(channel)) return channel

  const place = frame.channels.indexOf(channel)
  if (channels.length === frame.channels.length || place === 0) return channels[place]

  throw new InputError(
    `${source} has no channel "${channel}". It has: ${channels.join(', ')}. ` +
      'Give an image of that channel alone, such as image.render makes.',
  )
}
