/** Sizes are estimated, because every model has its own tokeniser. The estimates err high. */
import { contentsOf, notice, type Turn } from './turns.ts'

export const IMAGE_TOKENS = 1000

const BYTES_PER_TOKEN = 3
const MESSAGE_TOKENS = 8

/** Prose has about four characters a token, and numbers and JSON have fewer. */
const MOST_CHARACTERS_PER_TOKEN = 6
/** Shorter text fits the smallest context that a server is run with. */
const LEAST_CHARACTERS = 4000

export function textTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)
}

/** Without its images. */
export function turnTokens(turn: Turn): number {
  const texts = contentsOf(turn).map(({ text }) => text)

  if (turn.kind === 'exchange') {
    const { text, requests, extra, told = {} } = turn.reply
    texts.push(text + (extra ? JSON.stringify(extra) : ''))
    texts.push(...Object.values(told))
    texts.push(...requests.map((request) => request.tool + request.arguments))
  }
  return texts.reduce((sum, text) => sum + textTokens(text) + MESSAGE_TOKENS, 0)
}

/** Keeps the start and the end of a long text, and says what is missing between them. */
export function clip(text: string, tokens: number): string {
  const whole = textTokens(text)
  if (whole <= tokens) return text

  const half = Math.floor((text.length * tokens) / whole / 2)
  const gap = notice(`${text.length - 2 * half} characters are left out here.`)
  return `${text.slice(0, half)}\n${gap}\n${text.slice(text.length - half)}`.toWellFormed()
}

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
