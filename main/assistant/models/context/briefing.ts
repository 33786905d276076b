import type { Briefing } from '../../../store/message-records.ts'
import { notice, type Turn } from './turns.ts'

/**
 * Puts each briefing back before the reply that it was given for, and ends with the topics that the
 * model has not seen as they now stand. So a request only ever adds to the one before, which both
 * a prompt cache and signed thinking depend on.
 */
export function withBriefings(turns: readonly Turn[], current: Briefing) {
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
