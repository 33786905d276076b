import type { Frame } from '../../common/frames/frame.ts'
import { statisticsOf } from '../../common/frames/statistics.ts'
import { offThread } from '../../common/worker/off-thread.ts'
import { measureSharpness } from './focus/sharpness.ts'

export type FrameSummary = { readonly sharpness: number | null; readonly mean: number | null }

/** Two numbers to plot for each image, from its first channel. */
export const describeFrame = offThread(import.meta.url, summariseFrame)

export function summariseFrame(frame: Frame): FrameSummary {
  const { mean } = statisticsOf(frame.channels.slice(0, 1).map(({ pixels }) => pixels))
  return { sharpness: measureSharpness(frame), mean }
}
