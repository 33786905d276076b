/**
 * A camera that queues its frames hands back an exposure from before the last move. Its lag is how
 * many acquisitions late the frames come.
 */
import { changeBetween } from '../analysis/change.ts'
import type { FrameRecord } from '../store/records.ts'
import type { RunContext } from '../tasks/run-context.ts'

export const MOST_LAG = 3

/** The last two are fresh at any lag, and show how much a still view changes by itself. */
export const FRAMES_TO_MEASURE_LAG = MOST_LAG + 2

/** A change counts if it is this many times that of a still view, and of its own error. */
const CLEAR_CHANGE = 6

type Acquire = () => Promise<FrameRecord>

/** Acquires `lag` + 1 times, and returns the last frame, which was exposed since the call. */
export async function freshFrame(lag: number, acquire: Acquire): Promise<FrameRecord> {
  for (let stale = 0; stale < lag; stale++) await acquire()
  return acquire()
}

/**
 * Acquires at one place, and counts the frames that come before the view holds still. The camera's
 * last exposure must have shown something else. Also returns a fresh frame.
 */
export async function measureLag(
  run: Pick<RunContext, 'analyse'>,
  acquire: Acquire,
  channel?: string,
): Promise<{ readonly lag: number; readonly frame: FrameRecord }> {
  let frame = await acquire()
  const changes = []

  while (changes.length + 1 < FRAMES_TO_MEASURE_LAG) {
    const [before, after] = [frame, await acquire()]
    const change = await run.analyse(async (load) => {
      return changeBetween(await load(before.id, channel), await load(after.id, channel))
    })
    changes.push(change)
    frame = after
  }

  const still = changes.pop()?.value ?? 0
  const last = changes.findLastIndex(({ value, error }) => {
    return value > CLEAR_CHANGE * Math.max(still, error)
  })
  return { lag: last + 1, frame }
}

export const LAG_REMEDY = 'Have its driver discard what the camera has queued before each image.'

export function describeLag(imager: string, lag: number): string {
  return `${imager} lags by ${lag === 1 ? '1 frame' : `${lag} frames`}`
}

/** What a result says of a camera that lags, since every other image that it takes is late too. */
export function lagReport(imager: string, lag = 0) {
  const warning =
    `${describeLag(imager, lag)}: it hands back an earlier exposure. This run allowed for that. ` +
    LAG_REMEDY
  return lag > 0 ? { lag, warning } : undefined
}
