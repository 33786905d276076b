import { coloursOf } from '../../../common/frames/dyes.ts'
import type { StackChannel } from './stack.ts'

/** Gives each of several channels a colour. */
export function coloured(channels: readonly StackChannel[]): readonly StackChannel[] {
  if (channels.length === 1) return channels

  const colours = coloursOf(channels)
  return channels.map(({ name }, c) => ({ name, colour: colours[c] }))
}
