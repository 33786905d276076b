import { InputError } from '../../../common/errors.ts'

export type Row = { readonly line: number; readonly numbers: readonly number[] }

export type Table = {
  /** The lines of text above the first row of numbers. */
  readonly header: readonly string[]
  readonly rows: readonly Row[]
}

/** Fortran writes exponents with a D. */
const NUMBER = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)([ed][+-]?\d+)?$/i

/** A spreadsheet's errors, such as #N/A and #DIV/0!, are no comments. */
const COMMENT = /#(?!N\/A|[A-Z/0]+[!?]).*/

/** Columns of numbers, as instruments and spreadsheets save them. */
export function parseTable(text: string): Table {
  const lines = text
    .normalize('NFKC')
    .replaceAll('\u2212', '-')
    .split(/\r\n|\r|\n/)
  const cut = lines.map((content, index) => ({ line: index + 1, cells: cellsOf(content) }))

  const start = startOfData(cut.map(({ cells }) => cells))
  const body = cut.slice(start).filter(({ cells }) => cells.length > 0)
  checkCells(body)
  return {
    header: lines.slice(0, start).filter((line) => /\p{L}/u.test(line)),
    rows: body.map(({ line, cells }) => ({ line, numbers: cells.map(numberOf) })),
  }
}

/** The cells of a line that aren't empty, up to any comment. */
export function cellsOf(line: string): string[] {
  const text = line.replace(COMMENT, '').trim()
  const cells = text.match(cellPatternOf(text)) ?? []
  return cells.map((cell) => cell.replaceAll('"', '').trim()).filter(Boolean)
}

/** A damaged first row counts as data, so that it is reported and not dropped as a title. */
function startOfData(lines: readonly string[][]): number {
  const clean = lines.findIndex((cells) => cells.length > 1 && cells.every(isNumeric))
  const start = clean >= 0 ? clean : lines.findIndex((cells) => cells.some(isNumeric))
  if (start < 0) throw new InputError('it has no rows of two or more numbers.')

  const above = lines[start - 1] ?? []
  const isMeasured = (cell: string, column: number) =>
    isNumeric(cell) && (column === 0 || /[.,]/.test(cell))
  return above.length <= (lines[start]?.length ?? 0) && above.some(isMeasured) ? start - 1 : start
}

/** A comma is a decimal mark wherever something else parts the columns. */
function cellPatternOf(line: string): RegExp {
  const unquoted = line.replace(/"[^"]*"/g, 'x')
  if (/[;|]/.test(unquoted)) return /[^;|]+/g
  if (unquoted.includes('\t') && /\p{L} \p{L}/u.test(unquoted)) return /[^\t]+/g

  const hasSpacedNumbers = /[\d.]\s+[\d.+-]/.test(unquoted) && !/,\s|\s,|\..*,|,.*\./.test(unquoted)
  if (unquoted.includes(',') && !hasSpacedNumbers) return /\s*"[^"]*"|[^,]+/g
  return /"[^"]*"|\S+/g
}

function isNumeric(cell: string): boolean {
  return NUMBER.test(cell) || /^[+-]?(nan|inf|infinity)$/i.test(cell)
}

function checkCells(rows: readonly { line: number; cells: string[] }[]): void {
  const columns = Math.max(2, ...rows.slice(0, 2).map(({ cells }) => cells.length))
  const usesPoints = rows.some(({ cells }) => cells.some((cell) => cell.includes('.')))

  for (const { line, cells } of rows) {
    const stray = cells.find((cell) => !NUMBER.test(cell) || !Number.isFinite(numberOf(cell)))
    if (stray) throw new InputError(`line ${line}: "${stray.slice(0, 40)}" is not a number.`)

    if (cells.length !== columns) {
      throw new InputError(`line ${line}: expected ${columns} numbers, but found ${cells.length}.`)
    }

    const unclear = usesPoints && cells.find((cell) => cell.includes(','))
    if (unclear) {
      throw new InputError(
        `line ${line}: "${unclear}" has a comma, but other numbers have a point. ` +
          'Use one decimal mark, and no thousands separators.',
      )
    }
  }
}

function numberOf(cell: string): number {
  return Number(cell.replace(',', '.').replace(/d/i, 'e'))
}
