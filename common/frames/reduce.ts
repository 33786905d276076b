/** Frames at a fraction of their size, in their own values, for a map that shows thousands. */
import { COLOUR_CHANNELS } from './channels.ts'
import type { FrameShape } from './frame.ts'

export type Size = Pick<FrameShape, 'width' | 'height'>

/** The longest sides to which a frame is reduced. */
export const REDUCED_SIDES = [32, 128, 512, 2048] as const

/** The most frames, and the most reduced pixels of one channel, that one request may ask for. */
export const MOST_REDUCED = { frames: 64, pixels: 2048 * 2048 }

/** A frame is never enlarged. */
export function reducedSize({ width, height }: Size, side: number): Size {
  const factor = Math.min(side / Math.max(width, height), 1)
  return { width: Math.ceil(width * factor), height: Math.ceil(height * factor) }
}

/** The wanted channel if the frame has it, and otherwise its three colours or its first channel. */
export function shownChannels(channels: readonly string[], wanted?: string): readonly string[] {
  if (wanted !== undefined && channels.includes(wanted)) return [wanted]
  return channels.join() === COLOUR_CHANNELS.join() ? channels : channels.slice(0, 1)
}
