/** The record of a call that takes many frames. They are committed as they come, not at its end. */
import { z } from 'zod'
import { valueAt } from '../../common/json.ts'
import { warningOf } from '../../common/presentation.ts'
import type { FrameTags, NewFrame, StagedFrame } from '../store/frame-table.ts'
import type { Call } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import { checkRoomForRest } from './disk-room.ts'
import type { Ending } from './supervise.ts'
import type { SeriesFrame } from './tool.ts'

/** How many frames are on the disk, and the ids of the first and the last. */
const Kept = z.object({ count: z.int(), first: z.int().nullable(), last: z.int().nullable() })
export type Kept = z.infer<typeof Kept>

/** The result with which a series is recorded as started. No other call has one by then. */
export const NONE_KEPT: Kept = { count: 0, first: null, last: null }

/** Each commit brings the call's result up to date, so that it tells what was kept after any end. */
export async function keepSeries(
  store: Store,
  call: Call,
  tags: FrameTags,
  frames: AsyncIterable<SeriesFrame>,
  onProgress: (fraction: number) => void,
): Promise<Kept> {
  const wanted = wantedBy(call)
  const unstored: SeriesFrame['release'][] = []
  let kept = NONE_KEPT

  async function commit(group: readonly StagedFrame[]): Promise<void> {
    const [oldest, newest] = [group[0], group.at(-1)]
    if (!oldest || !newest) return

    const first = kept.first ?? oldest.id
    kept = { count: kept.count + group.length, first, last: newest.id }
    store.commit(() => {
      for (const frame of group) store.frames.insert(frame)
      store.calls.update(call.id, { result: kept })
    })
    for (const release of unstored.splice(0, group.length)) release?.()
    onProgress(kept.count / wanted)

    if (first === oldest.id) await checkRoomForRest(store, oldest, wanted - kept.count)
  }

  async function* tagged(): AsyncGenerator<NewFrame> {
    const { run, step } = call
    for await (const { frame, origin, release } of frames) {
      unstored.push(release)
      const index = { ...tags.index, ...origin.index }
      yield { frame, origin: { ...tags, ...origin, run, step, index } }
    }
  }

  await store.frames.stageAll(tagged(), commit)
  return kept
}

/**
 * What a series adds to the outcome of its call, whose row is `started`. Its first and last frames
 * stand for the rest.
 */
export function outcomeOfSeries(started: Call, { status, reason, result }: Ending) {
  const kept = Kept.parse(started.result)
  const frames = [...new Set([kept.first ?? [], kept.last ?? []].flat())]
  if (status === 'succeeded') return { frames, reason: warningOf(result) ?? null }

  const which =
    frames.length > 0 ? `: ${kept.count > 1 ? 'frames' : 'frame'} ${frames.join(' to ')}` : ''
  const tally = `It kept ${kept.count} of ${wantedBy(started)} frames${which}.`
  return { frames, result: kept, reason: `${reason?.replace(/[^.?!]$/, '$&.')} ${tally}` }
}

function wantedBy({ sent }: Call): number {
  return Number(valueAt(sent, 'count'))
}
