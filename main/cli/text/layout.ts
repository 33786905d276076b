import { stringify } from 'yaml'
import type { Json } from '../../../common/json.ts'
import { oneLine, shortened } from '../../../common/text/shorten.ts'
import type { Span } from '../output.ts'

const LONGEST_LIST = 30

/** Rows in aligned columns, indented by two. */
export function table(rows: readonly (readonly Span[])[]): Span[][] {
  const lengthOf = (cell: Span) => (typeof cell === 'string' ? cell : cell.text).length
  const widths: number[] = []
  for (const row of rows) {
    for (const [column, cell] of row.entries()) {
      widths[column] = Math.max(widths[column] ?? 0, lengthOf(cell))
    }
  }

  const pad = (cell: Span, column: number) => ' '.repeat((widths[column] ?? 0) - lengthOf(cell))
  return rows.map((row) => row.flatMap((cell, column) => ['  ', cell, pad(cell, column)]))
}

/** A value as YAML, which reads more easily than JSON. */
export function valueLines(value: Json, indent = '  '): string[] {
  const lines = stringify(value, abridge, { lineWidth: 0 }).trimEnd().split('\n')
  return lines.map((line) => indent + line)
}

function abridge(_key: unknown, value: unknown): unknown {
  const isLong = Array.isArray(value) && value.length > LONGEST_LIST
  return isLong ? `(${value.length} values, which --json prints)` : value
}

/** On one line, and no longer than `width`. */
export function clip(text: string, width: number): string {
  const line = oneLine(text)
  return line.length > width ? shortened(line, width - 1) : line
}

/** Local time, as `2026-03-14 09:26:53`. */
export function timestamp(at: number): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * 60_000)
  return local.toISOString().slice(0, 19).replace('T', ' ')
}
