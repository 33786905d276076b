/** The rows of a run's history, as lines. */

import { codeOf, reachOf } from '../../../common/text/code-call.ts'
import type { MessageBody } from '../../store/message-records.ts'
import type {
  Answer,
  Call,
  CallStatus,
  Question,
  RunEnding,
  RunStatus,
} from '../../store/records.ts'
import { type Span, type Tone, toned } from '../output.ts'

type Standing = CallStatus | RunStatus | RunEnding

const TONES: Partial<Record<Standing, Tone>> = {
  succeeded: 'green',
  completed: 'green',
  failed: 'red',
  refused: 'red',
  'in-doubt': 'yellow',
  'awaiting-approval': 'yellow',
  waiting: 'yellow',
  paused: 'yellow',
  stopped: 'yellow',
  interrupted: 'yellow',
  denied: 'yellow',
  'out-of-rounds': 'yellow',
  warning: 'yellow',
  skipped: 'dim',
  cancelled: 'dim',
}

const SPEAKERS = { user: 'you', assistant: 'model', notice: 'notice' } as const

/** Each line begins with a word in a margin of this width. */
const MARGIN = 10

export function statusWord(status: Standing, word: string = status): Span {
  return toned(TONES[status], word)
}

export function callLine(call: Call): Span[] {
  const between = call.tool.endsWith('.acquire_series') ? ' to ' : ', '
  const frames = call.frames.length > 0 ? ` (frame ${call.frames.join(between)})` : ''
  const reason = call.reason ? `\n${call.reason}` : ''
  return entry(call.status, TONES[call.status], call.summary + frames + reason)
}

/** A tool's message has none, since it repeats what its call's line says. */
export function messageLines(body: MessageBody): Span[][] {
  if (body.role === 'tool') return []
  if (body.role === 'notice' && body.summary) return [entry('summary', 'dim', body.text)]
  if (body.role === 'notice' && body.isConclusion) return [entry('ended', 'bold', body.text)]

  const frames = body.role === 'user' ? body.frames.map((frame) => ` (frame ${frame})`) : []
  const text = body.text.trim() + frames.join('')
  if (body.role === 'user' && body.caller) {
    return [entry('remote', 'yellow', `${body.caller}: ${text}`)]
  }
  if (body.role === 'user' && (body.author || body.quotesOthers)) {
    return [entry('relayed', 'dim', text)]
  }
  return text === '' ? [] : [entry(SPEAKERS[body.role], 'bold', text)]
}

/** Which model gave a reply, and what went wrong on the way. */
export function sourceLines(body: MessageBody): Span[][] {
  if (body.role !== 'assistant') return []

  const warnings = (body.warnings ?? []).map((warning) => entry('warning', 'yellow', warning))
  return [...warnings, entry('reply', 'dim', body.cached ? `${body.model}, cached` : body.model)]
}

export function questionLines({ text, body }: Question, call: Call | undefined): Span[][] {
  const details: string[] = []
  if (call && !text.includes(call.summary)) details.push(call.summary)
  if (call && body.kind === 'approval') details.push(...inputLines(call))
  if (body.kind === 'grant') details.push(...body.lines)
  if (body.kind === 'gate') details.push(...body.document.trimEnd().split('\n'))

  return [entry('question', 'yellow', [text, ...details].join('\n  '))]
}

/** What is asked for. Code is given whole, with the warning beside the prompt that follows it. */
function inputLines(call: Call): string[] {
  const code = codeOf(call)
  if (!code) return [`${call.tool} ${JSON.stringify(call.sent)}`]

  const numbered = code.lines.map((line, index) => `${String(index + 1).padStart(3)} | ${line}`)
  return [...numbered, reachOf(code)]
}

export function answerLine(answer: Answer): Span[] {
  if (answer.kind === 'text') return entry('answer', 'bold', answer.text)

  if (answer.kind === 'approve' && answer.grant)
    return entry('answer', 'bold', 'approve, and grant')

  const reason = answer.kind === 'deny' && answer.reason ? `: ${answer.reason}` : ''
  return entry('answer', 'bold', answer.kind + reason)
}

/** Further lines hang inside the margin, so that no text can pose as an entry of its own. */
export function entry(word: string, tone: Tone | undefined, text: string): Span[] {
  const hanging = text.replaceAll('\n', `\n${' '.repeat(MARGIN + 2)}`)
  return [toned(tone, word.padStart(MARGIN)), '  ', hanging]
}
