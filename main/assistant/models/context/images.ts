import type { History } from '../../../store/history.ts'
import type { Message } from '../../../store/message-records.ts'
import { contentsOf, mapContents, notice, type Turn } from './turns.ts'

export type ImageLimits = { readonly first: number; readonly last: number; readonly total: number }

/** The frames to show. The newest is always one; then come the goal's, the first and the last. */
export function chooseFrames(history: History, limits: ImageLimits): Set<number> {
  const first = history.firstWithFrames(limits.first).flatMap(framesOf).slice(0, limits.first)
  const last = history
    .lastWithFrames(limits.last)
    .flatMap((message) => framesOf(message).toReversed())
    .slice(0, limits.last)

  const wanted = new Set([...last.slice(0, 1), ...framesOf(history.opening()), ...first, ...last])
  return new Set([...wanted].slice(0, Math.max(1, limits.total)))
}

/** Leaves a turn only the chosen frames, and a note of the others. */
export function keepFrames(turn: Turn, chosen: ReadonlySet<number>): Turn {
  return mapContents(turn, ({ text, frames }) => {
    const hidden = frames.filter((frame) => !chosen.has(frame))
    if (hidden.length === 0) return { text, frames }

    const note = notice(`Not shown, to save room: frame ${hidden.join(', ')}.`)
    return { text: `${text}\n${note}`, frames: frames.filter((frame) => chosen.has(frame)) }
  })
}

/** A frame that several turns hold is shown only in the latest. */
export function showOnce(turns: readonly Turn[]): Turn[] {
  const latest = new Map(
    turns.flatMap(contentsOf).flatMap((content) => content.frames.map((id) => [id, content])),
  )

  return turns.map((turn) =>
    mapContents(turn, (content) => ({
      text: content.text,
      frames: content.frames.filter((frame) => latest.get(frame) === content),
    })),
  )
}

function framesOf(message: Message | undefined): readonly number[] {
  return message && 'frames' in message.body ? message.body.frames : []
}
