import type { Readable } from 'node:stream'

const LONGEST_LOG_LINE = 10_000

/** Gives the start of each line. Node's own reader keeps all of a line that never ends. */
export function onCutLines(stream: Readable, onLine: (line: string) => void): void {
  let rest = ''

  stream.setEncoding('utf8').on('data', (text: string) => {
    const lines = (rest + text).split(/[\r\n]/).map((line) => line.slice(0, LONGEST_LOG_LINE))
    rest = lines.pop() ?? ''
    for (const line of lines) onLine(line)
  })
  stream.on('end', () => onLine(rest))
}
