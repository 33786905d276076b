import { InputError } from '../errors.ts'
import type { Channel, Frame } from './frame.ts'

export const COLOUR_CHANNELS = ['R', 'G', 'B'] as const

export function isColour({
  channels,
}: {
  readonly channels: readonly Pick<Channel, 'name'>[]
}): boolean {
  return channels.length === 3 && channels.every(({ name }, i) => name === COLOUR_CHANNELS[i])
}

/** The channel of that name, or the first if no name is given. */
export function channelOf({ channels }: Pick<Frame, 'channels'>, name?: string): Channel {
  const channel = channels.find((candidate) => name === undefined || candidate.name === name)
  if (channel) return channel

  const names = channels.map((candidate) => candidate.name).join(', ')
  throw new InputError(`The image has no channel "${name}". It has: ${names}.`)
}
