/**
 * All that a command writes passes through here, so that no text from a model, a file or an
 * instrument can send the terminal an escape sequence.
 */
import { styleText } from 'node:util'
import { harmless } from '../../common/text/harmless.ts'

export type Tone = 'bold' | 'dim' | 'green' | 'yellow' | 'red'

export type Span = string | { readonly text: string; readonly tone: Tone | undefined }

export type Line = string | readonly Span[]

export function toned(tone: Tone | undefined, text: string): Span {
  return { text, tone }
}

/** A command's result, on standard output. */
export function print(lines: readonly Line[]): void {
  write(process.stdout, lines)
}

export function printJson(value: unknown): void {
  write(process.stdout, [JSON.stringify(value, null, 2)])
}

/** A long result. Each piece is asked for only once the reader has taken the one before. */
export async function printPieces(pieces: AsyncIterable<readonly Line[]>): Promise<void> {
  for await (const lines of pieces) {
    print(lines)
    const hasReaderLeft = await new Promise((resolve) => process.stdout.write('', resolve))
    if (hasReaderLeft) return
  }
}

/** Progress and advice, on standard error. */
export function tell(line: Line, tone?: Tone): void {
  write(process.stderr, [typeof line === 'string' ? [toned(tone, line)] : line])
}

export async function flush(): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) {
    await new Promise((resolve) => stream.write('', resolve))
  }
}

function write(stream: NodeJS.WriteStream, lines: readonly Line[]): void {
  const render = (span: Span) => {
    const { text, tone } = typeof span === 'string' ? { text: span, tone: undefined } : span
    return tone ? styleText(tone, harmless(text), { stream }) : harmless(text)
  }

  stream.write(lines.map((line) => `${[line].flat().map(render).join('').trimEnd()}\n`).join(''))
}
