import { contentsOf, type Turn } from './turns.ts'

/** Prose has about four characters a token, and numbers and JSON have fewer. */
const MOST_CHARACTERS_PER_TOKEN = 6
/** Shorter text fits the smallest context that a server is run with. */
const LEAST_CHARACTERS = 4000

/**
 * A local server may drop what exceeds its context and say nothing, but its count of prompt tokens
 * gives it away. Only text is compared, because each server counts tools and images its own way.
 */
export function truncationWarnings(
  instructions: string,
  turns: readonly Turn[],
  reportedTokens: number | undefined,
): string[] {
  const characters = turns
    .flatMap((turn) => [...contentsOf(turn), ...(turn.kind === 'exchange' ? [turn.reply] : [])])
    .reduce((sum, { text }) => sum + text.length, instructions.length)

  if (!reportedTokens || characters < LEAST_CHARACTERS) return []
  if (characters <= reportedTokens * MOST_CHARACTERS_PER_TOKEN) return []

  return [
    `The server read only ${reportedTokens} tokens of ${characters} characters, so it has ` +
      'probably dropped part of the conversation. Raise its context length, or set ' +
      'contextTokens to match it.',
  ]
}
