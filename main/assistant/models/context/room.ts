import type { ContextLimits, ModelRequest, ToolOffer } from '../model.ts'
import { fitTools, OTHER_TOOLS, toolTokens } from './fit-tools.ts'
import { chooseFrames } from './images.ts'
import type { Recent } from './recent.ts'
import { clip, IMAGE_TOKENS, textTokens } from './tokens.ts'
import { contentsOf, mapContents, type Turn } from './turns.ts'

/** Holds a whole page of a file or of the web, or a long skill. */
const MOST_RESULT_TOKENS = 8000
const MOST_REPLY_TOKENS = 8000
const LEAST_TEXT_TOKENS = 500
const LEAST_SHARE_TOKENS = 300
/** Enough for what the largest workflow takes as input. */
const SIGNATURE_TOKENS = 800

export type Fitting = Pick<ModelRequest, 'instructions' | 'tools' | 'history' | 'briefing'>

/** How a context is shared out. */
export type Room = {
  readonly tools: readonly ToolOffer[]
  /** The tokens of the instructions, the tools and the briefing. */
  readonly fixed: number
  readonly frames: ReadonlySet<number>
  /** The tokens left for the conversation's text. */
  readonly text: number
  /** The goal, a reply and its results must fit together, so none may take more than this. */
  readonly share: number
  readonly warnings: readonly string[]
}

export function roomFor(request: Fitting, recent: Recent, limits: ContextLimits): Room {
  const { contextTokens = 32_000, firstImages = 1, lastImages = 3, imageBatch = 1 } = limits
  const { maxReplyTokens = Math.min(contextTokens / 4, MOST_REPLY_TOKENS) } = limits
  const { instructions, history, briefing = {} } = request
  const tools = fitTools(request.tools, contextTokens)

  const standing = textTokens(instructions) + toolTokens(tools)
  const fixed = standing + textTokens(Object.values(briefing).join(''))
  const room = contextTokens - maxReplyTokens - fixed
  const total = Math.min(Math.floor(room / 2 / IMAGE_TOKENS), limits.mostImages ?? Infinity)

  const batch = Math.max(1, Math.min(imageBatch, total - firstImages - lastImages))
  const taken = recent.turns.flatMap(contentsOf).flatMap(({ frames }) => frames).length
  const last = lastImages + (Math.max(0, taken - lastImages) % batch)
  const frames = chooseFrames(history, { first: firstImages, last, total })

  const text = room - frames.size * IMAGE_TOKENS
  const warning =
    `The instructions and tools take about ${fixed} of ${contextTokens} tokens, ` +
    'which leaves too few for the conversation. Raise contextTokens.'

  // Taken from what holds all through a run, so that a long text is cut alike in every round.
  const images = Math.max(1, Math.min(total, firstImages + lastImages + batch - 1)) * IMAGE_TOKENS
  const least = contextTokens - maxReplyTokens - standing - images

  return {
    tools,
    fixed,
    frames,
    text: Math.max(text, LEAST_TEXT_TOKENS),
    share: Math.max(least / 3, LEAST_SHARE_TOKENS),
    warnings: text < LEAST_TEXT_TOKENS ? [warning] : [],
  }
}

/** Cuts each of a turn's texts down to its share. */
export function shorten(turn: Turn, { share }: Room): Turn {
  if (turn.kind === 'prompt') return { ...turn, text: clip(turn.text, share) }

  const reply = { ...turn.reply, text: clip(turn.reply.text, share) }
  const looksUp = turn.results.some(({ request }) => request.tool === OTHER_TOOLS)
  const together = looksUp ? Math.max(share, SIGNATURE_TOKENS) : share
  const each = Math.min(together / turn.results.length, MOST_RESULT_TOKENS)
  return mapContents({ ...turn, reply }, ({ text, frames }) => ({ text: clip(text, each), frames }))
}
