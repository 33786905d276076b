import type { Briefing } from '../../../store/message-records.ts'
import type { ContextLimits, ToolOffer } from '../model.ts'
import { keepFrames, showOnce } from './images.ts'
import { recentOf, summaryTurn } from './recent.ts'
import { type Fitting, type Room, roomFor, shorten } from './room.ts'
import { IMAGE_TOKENS, textTokens, turnTokens } from './tokens.ts'
import { contentsOf, notice, type Turn } from './turns.ts'

export type Context = {
  readonly tools: readonly ToolOffer[]
  /** Oldest first, holding only the frames to show. */
  readonly turns: readonly Turn[]
  /** The part of the briefing with which they end. */
  readonly told: Briefing | undefined
  /** An estimate of the whole request. */
  readonly tokens: number
  /** For the operator. */
  readonly warnings: readonly string[]
}

/**
 * What a model is shown of a conversation: the goal, the latest summary, the turns since then that
 * fit, the first and last images, and the briefing.
 */
export function fitContext(request: Fitting, limits: ContextLimits): Context {
  const recent = recentOf(request.history)
  const room = roomFor(request, recent, limits)
  const shown = (turn: Turn) => keepFrames(shorten(turn, room), room.frames)

  const { goal, summary } = recent
  const head = [goal ?? [], summary ? summaryTurn(summary) : []].flat().map(shown)
  const kept: Turn[] = []
  let tokens = head.reduce((sum, turn) => sum + turnTokens(turn), 0)

  for (const turn of recent.turns.map(shown)) {
    const withTurn = tokens + turnTokens(turn)
    if (kept.length > 0 && withTurn > room.text) break

    tokens = withTurn
    kept.push(turn)
  }

  const isWhole = recent.complete && kept.length === recent.turns.length
  const gap = gapMarkers(isWhole, room.frames, [...head, ...kept])

  return {
    ...withBriefings(showOnce([...head, ...gap, ...kept.reverse()]), request.briefing ?? {}),
    tools: room.tools,
    tokens: room.fixed + tokens + room.frames.size * IMAGE_TOKENS,
    warnings: [...clipWarnings(recent.turns[0] ?? goal, room), ...room.warnings],
  }
}

/** Stands for the turns that are left out, and carries those of their frames that are chosen. */
function gapMarkers(isWhole: boolean, chosen: ReadonlySet<number>, kept: readonly Turn[]): Turn[] {
  const held = new Set(kept.flatMap(contentsOf).flatMap(({ frames }) => frames))
  const frames = [...chosen].filter((frame) => !held.has(frame)).sort((a, b) => a - b)

  const sentences = [
    ...(isWhole ? [] : ['Earlier messages are left out here.']),
    ...(frames.length > 0 ? ['These images are from among them.'] : []),
  ]
  return sentences.length > 0 ? [{ kind: 'prompt', text: notice(sentences.join(' ')), frames }] : []
}

function clipWarnings(latest: Turn | undefined, { share }: Room): string[] {
  return latest?.kind === 'prompt' && textTokens(latest.text) > share
    ? ['The message is too long for contextTokens, so the model saw only its start and its end.']
    : []
}

/**
 * Puts each briefing back before the reply that it was given for, and ends with the topics that the
 * model has not seen as they now stand. So a request only ever adds to the one before, which both
 * a prompt cache and signed thinking depend on.
 */
function withBriefings(turns: readonly Turn[], current: Briefing) {
  const known: Record<string, string> = {}

  const briefed = turns.flatMap((turn) => {
    if (turn.kind === 'prompt' || !turn.reply.told) return [turn]
    Object.assign(known, turn.reply.told)
    return [briefingTurn(turn.reply.told), turn]
  })

  const news = Object.entries(current).filter(([topic, text]) => text && known[topic] !== text)
  if (news.length === 0) return { turns: briefed, told: undefined }

  const told: Briefing = Object.fromEntries(news)
  return { turns: [...briefed, briefingTurn(told)], told }
}

function briefingTurn(briefing: Briefing): Turn {
  return { kind: 'prompt', text: Object.values(briefing).map(notice).join('\n'), frames: [] }
}
