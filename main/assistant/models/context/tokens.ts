/** Sizes are estimated, because every model has its own tokeniser. The estimates err high. */
import { contentsOf, notice, type Turn } from './turns.ts'

export const IMAGE_TOKENS = 1000

const BYTES_PER_TOKEN = 3
const MESSAGE_TOKENS = 8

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
