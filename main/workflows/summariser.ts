import type { Frame } from '../../common/frames/frame.ts'
import { describeFrame, type FrameSummary } from '../analysis/frame-summary.ts'
import type { RunContext } from '../tasks/run-context.ts'

/**
 * The mean and sharpness of one channel, by default the first. Give `onFrame` to the call that takes
 * the frame, and they are worked out while it is written. A resumed step loads it instead.
 */
export function summariser(run: RunContext, channel?: string) {
  const begun = new Map<number, Promise<FrameSummary>>()

  return {
    onFrame(frame: Frame, stored: Promise<number>): void {
      const wanted = frame.channels.find(({ name }) => channel === undefined || name === channel)
      if (!wanted) return

      const summary = describeFrame({ ...frame, channels: [wanted] })
      // A failure is told by the call, or when the summary is asked for.
      void Promise.allSettled([summary, stored.then((id) => void begun.set(id, summary))])
    },

    summaryOf(id: number): Promise<FrameSummary> {
      return run.analyse(async (load) => begun.get(id) ?? describeFrame(await load(id, channel)))
    },
  }
}
