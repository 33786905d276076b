export type Cell = string | number | null | undefined

/** How a formula may begin, for Excel and its like, which also read full-width signs. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/

/** One line, as RFC 4180 has it. Numbers keep every digit, and text can't pass for a formula. */
export function csvLine(cells: readonly Cell[]): string {
  return `${cells.map(spell).join(',')}\r\n`
}

/** Readers that go by name need each heading once: a second `z` becomes `z 2`. */
export function csvHeader(headings: readonly string[]): string {
  return csvLine(
    headings.map((heading, index) => {
      const earlier = headings.slice(0, index).filter((each) => each === heading).length
      return earlier === 0 ? heading : `${heading} ${earlier + 1}`
    }),
  )
}

function spell(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '')

  // Many readers give up at a NUL.
  const text = cell.replaceAll('\0', '␀').replace(FORMULA, "'$&")
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}
