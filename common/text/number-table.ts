/** Columns of numbers, as instruments and spreadsheets save them. */
import { InputError } from '../errors.ts'
import { medianOf } from '../numbers.ts'

export type Line = { readonly number: number; readonly text: string }
export type Row = { readonly line: number; readonly cells: readonly string[] }

/** Fortran writes exponents with a D. */
const NUMBER = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)([ed][+-]?\d+)?$/i

/** A spreadsheet's errors, such as #N/A and #DIV/0!, are no comments. */
const COMMENT = /#(?!N\/A|[A-Z/0]+[!?]).*/

/** DOS programs end a file with Ctrl-Z. */
export function linesOf(text: string): Line[] {
  const lines = text
    .normalize('NFKC')
    .replaceAll('\u2212', '-')
    .replaceAll('\x1a', '')
    .split(/\r\n|\r|\n/)

  // A file's first line shows whether it has another mark for comments.
  const [, mark] = /^([;%!*])[^;]*\p{L}[^;]*$/u.exec(lines.find(Boolean) ?? '') ?? []
  const withHash = (line: string) => (mark && line.startsWith(mark) ? `#${line.slice(1)}` : line)
  return lines.map((line, index) => ({ number: index + 1, text: withHash(line) }))
}

/** A line's cells, up to any comment and its last that isn't empty. */
export function cellsOf(line: string): string[] {
  const cells = split(line.replace(COMMENT, '').trim()).map((cell) =>
    cell.replaceAll('"', '').trim(),
  )
  return cells.slice(0, cells.findLastIndex(Boolean) + 1)
}

/** A comma is a decimal mark wherever something else parts the columns. */
function split(line: string): string[] {
  const unquoted = line.replace(/"[^"]*"/g, 'x')
  if (/[;|]/.test(unquoted)) return line.split(/[;|]/)
  if (unquoted.includes('\t') && /\p{L} \p{L}/u.test(unquoted)) return line.split(/\t+/)

  const hasSpacedNumbers = /[\d.]\s+[\d.+-]/.test(unquoted) && !/,\s|\s,|\..*,|,.*\./.test(unquoted)
  const hasCommas = unquoted.includes(',') && !hasSpacedNumbers
  return line.match(hasCommas ? /(?<=^|,)(\s*"[^"]*"|[^,]*)/g : /"[^"]*"|\S+/g) ?? []
}

/**
 * The index of the first row, or -1. A damaged one counts as data, so that it is reported and not
 * dropped as a title.
 */
export function startOfData(lines: readonly Line[]): number {
  const cut = lines.map(({ text }) => cellsOf(text).filter(Boolean))
  const hasFigures = (cells: string[]) => cells.some((cell) => /^[+-]?[.\d]/.test(cell))

  const clean = cut.findIndex((cells) => cells.length > 1 && cells.every(isNumeric))
  const last = cut.findLast(hasFigures) ?? []
  const isLikeLast = (cells: string[]) => cells.length === last.length && hasFigures(cells)
  const start = clean >= 0 ? clean : cut.findIndex(isLikeLast)

  return isDamagedRow(cut[start - 1] ?? [], cut[start] ?? []) ? start - 1 : start
}

/** It has lost a number, or else gained a word beside numbers like those of the row below. */
function isDamagedRow(cells: readonly string[], below: readonly string[]): boolean {
  if (cells.length <= below.length) {
    return cells.some((cell, column) => isNumeric(cell) && (column === 0 || /[.,]/.test(cell)))
  }
  const numbers = cells.filter(isNumeric)
  const ratio = numberOf(numbers[0] ?? '') / numberOf(below[0] ?? '')
  return numbers.length === below.length && Math.abs(ratio - 1) < 0.02
}

/** All have the same number of cells, so that none has slipped into another's column. */
export function rowsOf(lines: readonly Line[]): Row[] {
  const rows = lines
    .map(({ number, text }) => ({ line: number, cells: cellsOf(text) }))
    .filter(({ cells }) => cells.length > 0)
  const columns = Math.max(2, medianOf(rows.map(({ cells }) => cells.length)) ?? 0)

  const odd = rows.find(({ cells }) => cells.length !== columns)
  if (odd) {
    const stray = odd.cells.find((cell) => cell && !isNumeric(cell))
    if (stray) throw notANumber(odd, stray)
    throw new InputError(
      `line ${odd.line}: expected ${columns} numbers, but found ${odd.cells.length}.`,
    )
  }
  return rows
}

/** Only the columns that are used need be numbers. */
export function numbersOf(rows: readonly Row[], column: number): number[] {
  const usesPoints = rows.some(({ cells }) =>
    cells.some((cell) => cell.includes('.') && isNumeric(cell)),
  )

  return rows.map((row) => {
    const cell = row.cells[column] ?? ''
    const number = numberOf(cell)
    if (!cell) throw new InputError(`line ${row.line}: column ${column + 1} is empty.`)
    if (!NUMBER.test(cell) || !Number.isFinite(number)) throw notANumber(row, cell)

    if (usesPoints && cell.includes(',')) {
      throw new InputError(
        `line ${row.line}: "${cell}" has a comma, but other numbers have a point. ` +
          'Use one decimal mark, and no thousands separators.',
      )
    }
    return number
  })
}

function numberOf(cell: string): number {
  return Number(cell.replace(',', '.').replace(/d/i, 'e'))
}

export function isNumeric(cell: string): boolean {
  return NUMBER.test(cell) || /^[+-]?(nan|inf|infinity)$/i.test(cell)
}

function notANumber({ line }: Row, cell: string): InputError {
  return new InputError(`line ${line}: "${cell.slice(0, 40)}" is not a number.`)
}
