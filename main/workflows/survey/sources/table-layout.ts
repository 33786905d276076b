/** Finds the separator, the header and the rows of a table of sites. No message quotes the file. */
import { InputError } from '../../../../common/errors.ts'
import { isLengthUnit } from '../../../../common/frames/units.ts'
import { isNumeric, type Row } from '../../../../common/text/number-table.ts'

export type Column = {
  readonly index: number
  /** Without its unit. */
  readonly title: string
  readonly unit: string | undefined
  readonly axis: string | undefined
}

export type Table = {
  readonly separator: Separator
  readonly headerLine: number
  readonly columns: readonly Column[]
  readonly rows: readonly Row[]
}

/** A comma may be a decimal mark and a space part of a name, so they are tried last. */
const SEPARATORS = ['\t', ';', '|', ',', ' '] as const
type Separator = (typeof SEPARATORS)[number]

const UNIT =
  /\s*[([]\s*(?:in\s+)?(.*?)\s*[)\]]$|(?:\s+in\s+|\s*[_/,\s]\s*)([cmnuµμ]?m|microns?|ms|px|pixels?)$/i
const SPELLED_UNIT = /^(micro|milli|nano)met(er|re)s?$/
const AXIS =
  /^(?:\w+\.)?(?:stage|pos|position|cent(?:er|re))?[\s_-]*([xyz])[\s_-]*(?:pos|position|stage|coord|coordinate)?$/i

const LONGEST_TITLE = 100
const ADD_HEADER = 'Add a header, such as name,x,y,z.'

export function siteTableIn(text: string): Table {
  const readings = SEPARATORS.map((separator) => ({ separator, rows: rowsIn(text, separator) }))

  for (const { separator, rows } of readings) {
    const start = rows.findIndex(isHeader)
    const [header, ...below] = start < 0 ? [] : rows.slice(start)
    if (header) return { separator, ...underHeader(header, below) }
  }
  for (const { separator, rows } of readings) {
    if (rows.some(isBareSite)) return { separator, ...withoutHeader(rows.filter(isNoComment)) }
  }
  throw new InputError('It has no header with x and y, and no rows of x and y alone.')
}

/** Those that aren't blank, each up to its last cell that isn't. A quoted cell may hold anything. */
function rowsIn(text: string, separator: Separator): Row[] {
  const cell = cellPattern(separator)
  const rows: Row[] = []
  let [cells, line, next] = [[] as string[], 1, 1]

  for (const [whole, quoted, bare = '', end] of text.replace(/\r\n?/g, '\n').matchAll(cell)) {
    cells.push(tidy(quoted?.replaceAll('""', '"') ?? bare))
    next += whole.split('\n').length - 1
    if (end !== '\n' && end !== '') continue

    const filled = cells.slice(0, cells.findLastIndex(Boolean) + 1)
    if (filled.length > 0) rows.push({ line, cells: filled })
    ;[cells, line] = [[], next]
  }
  return rows
}

/** Matches a cell's quoted text, or else its bare text, and then what ends it. */
function cellPattern(separator: Separator): RegExp {
  if (separator === ' ') return / *(?:"([^"\n]*)"|((?:# +)?[^ \n]*(?: [([][^ \n]*)?))( |\n|$)/gy

  const mark = `[${separator}]`
  return new RegExp(`(?: *"([^"]*(?:""[^"]*)*)" *|([^${separator}\\n]*))(${mark}|\\n|$)`, 'gy')
}

/** Typeset numbers have a minus sign of their own. */
function tidy(cell: string): string {
  const number = cell.trim().replace(/^\u2212/, '-')
  return isNumeric(number) ? number : cell.trim()
}

function isHeader(row: Row): boolean {
  const axes = columnsOf(row).map(({ axis }) => axis)
  return axes.includes('x') && axes.includes('y')
}

/** NumPy writes a header as a comment. */
function columnsOf({ cells }: Row): Column[] {
  const [first = '', ...rest] = cells

  return [first.replace(/^#\s*/, ''), ...rest].map((cell, index) => {
    const written = cell.slice(0, LONGEST_TITLE)
    const [, bracketed, suffixed] = UNIT.exec(written) ?? []
    const title = written.replace(UNIT, '')
    const axis = AXIS.exec(title)?.[1]?.toLowerCase()
    return { index, title, unit: unitIn(bracketed ?? suffixed), axis }
  })
}

function unitIn(written = ''): string | undefined {
  const bare = written.replace(/^[([](.*)[)\]]$/, '$1')
  const [, prefix] = SPELLED_UNIT.exec(bare.toLowerCase()) ?? []
  if (prefix) return prefix === 'micro' ? 'um' : `${prefix[0]}m`
  return isLengthUnit(bare.toLowerCase()) ? bare.toLowerCase() : bare || undefined
}

/** A row of units may follow it, and it may come again where two files were joined. */
function underHeader(header: Row, below: readonly Row[]): Omit<Table, 'separator'> {
  const titled = columnsOf(header)
  const unitOf = ({ index }: Column) => unitIn(below[0]?.cells[index])
  const hasUnits = titled.some(
    (column) => column.axis === 'x' && isLengthUnit(unitOf(column) ?? ''),
  )
  const columns = hasUnits ? titled.map((it) => ({ ...it, unit: unitOf(it) ?? it.unit })) : titled

  const isRepeat = ({ cells }: Row) => cells.join() === header.cells.join()
  const rows = below.slice(Number(hasUnits)).filter((row) => isNoComment(row) && !isRepeat(row))
  const long = rows.find(({ cells }) => cells.length > columns.length)
  if (long) {
    throw new InputError(
      `line ${long.line}: it has ${long.cells.length} cells, and the header has ${columns.length}. ` +
        'Put quotes around a cell that holds the separator.',
    )
  }
  return { headerLine: header.line, columns, rows }
}

/** "#3" is a name, and #N/A or #REF! is a spreadsheet's error. */
function isNoComment({ cells: [first = ''] }: Row): boolean {
  return !first.startsWith('#') || /^#(\d|N\/A|[A-Z/0]+[!?])/.test(first)
}

/** An `n` for each number, and a `t` for each text. */
function shapeOf({ cells }: Row): string {
  return cells.map((cell) => (isNumeric(cell) ? 'n' : 't')).join('')
}

function isBareSite(row: Row): boolean {
  return /^(t?nn+|nn+t)$/.test(shapeOf(row))
}

/** x, y and perhaps z, with perhaps a name before or after them. Titles may come first. */
function withoutHeader(all: readonly Row[]): Omit<Table, 'separator'> {
  const start = all.findIndex((row) => shapeOf(row).includes('n'))
  const rows = all.slice(start)
  const model = rows.find(isBareSite) ?? { line: 1, cells: [] }
  const shape = shapeOf(model)
  const refuse = ({ line }: Row, why: string) => new InputError(`line ${line}: ${why}`)

  const above = all[start - 1]
  if (above && above.cells.length >= shape.length) {
    throw refuse(above, 'this header has no columns x and y.')
  }
  if (shape.includes('nnnn') || (shape === 'nnn' && countsUp(rows))) {
    throw refuse(model, `it isn't clear which numbers are x and y. ${ADD_HEADER}`)
  }

  const fits = new RegExp(`^${shape.replace('t', '.')}$`)
  const odd = rows.find((row) => !fits.test(shapeOf(row)))
  if (odd) throw refuse(odd, `its cells aren't like those of line ${model.line}. ${ADD_HEADER}`)

  const axes = ['x', 'y', 'z']
  const titles = [...shape].map((kind) => (kind === 't' ? 'name' : (axes.shift() ?? '')))
  return { headerLine: model.line, columns: columnsOf({ ...model, cells: titles }), rows }
}

/** The first column may number the rows. */
function countsUp(rows: readonly Row[]): boolean {
  const isFrom = (first: number) => rows.every(({ cells }, at) => cells[0] === String(first + at))
  return rows.length > 1 && (isFrom(0) || isFrom(1))
}
