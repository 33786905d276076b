/** Cuts a document's text into passages, each with the place that a citation needs. */

/** A piece of a document, and where it stands. */
export type Passage = {
  readonly text: string
  /** A file's name, or whatever else a reader can find it by, such as an address. */
  readonly file: string
  /** Counted from 1, as a PDF viewer does. */
  readonly page?: number
  readonly line?: number
  readonly heading?: string
}

export type Piece = Omit<Passage, 'file'>

type Line = { readonly text: string; readonly number: number }

/** A passage ends at the first blank line past the usual length, and never passes the longest. */
const USUAL_CHARACTERS = 600
const LONGEST_CHARACTERS = 1400

const PART_OF_LINE = /\S.{0,398}(?:\s|$)|\S.{0,398}/gsu
const HEADING = /^ {0,3}#{1,6}\s+(.+)/
const UNDERLINE = /^ {0,3}(={3,}|-{3,})\s*$/
const FENCE = /^\s*(```|~~~)/

export function citationOf({ file, page, line, heading }: Passage): string {
  const place = [page && `page ${page}`, heading && `“${heading}”`, line && `line ${line}`]
  return [file, ...place].filter(Boolean).join(', ')
}

export function piecesOfText(text: string): Piece[] {
  return gather(linesOf(text))
}

/** No passage runs over the end of a page. A word that was broken at a line's end is mended. */
export function piecesOfPages(pages: readonly string[]): Piece[] {
  return pages.flatMap((page, index) => {
    const mended = page.replace(/(?<=\p{Ll})-\n(?=\p{Ll})/gu, '-')
    return piecesOfText(mended).map(({ text }) => ({ text, page: index + 1 }))
  })
}

export function piecesOfMarkdown(text: string): Piece[] {
  const lines = linesOf(text)
  const sections: { heading?: string; lines: Line[] }[] = [{ lines: [] }]
  let isInCode = false

  for (const [index, line] of lines.entries()) {
    if (FENCE.test(line.text)) isInCode = !isInCode

    const heading = isInCode ? undefined : headingAt(lines, index)
    if (heading) sections.push({ heading, lines: [] })
    sections.at(-1)?.lines.push(line)
  }

  return sections.flatMap(({ heading, lines }) => {
    return gather(lines).map((piece) => (heading ? { ...piece, heading } : piece))
  })
}

function headingAt(lines: readonly Line[], index: number): string | undefined {
  const [before, line = '', after = ''] = [-1, 0, 1].map((step) => lines[index + step]?.text)
  const title = HEADING.exec(line)?.[1] ?? (!before?.trim() && UNDERLINE.test(after) ? line : '')
  return title
    .slice(0, 200)
    .replace(/\s#+\s*$/, '')
    .trim()
}

function linesOf(text: string): Line[] {
  return text.split(/\r\n?|\n/).map((line, index) => ({ text: line, number: index + 1 }))
}

function gather(lines: readonly Line[]): Piece[] {
  const pieces: { text: string; line: number }[] = []
  let open: (typeof pieces)[number] | undefined

  for (const { text, number } of lines.flatMap(inParts)) {
    const isBlank = text.trim() === ''
    const room = isBlank ? USUAL_CHARACTERS : LONGEST_CHARACTERS - text.length
    if (open && open.text.length >= room) open = undefined

    if (open) open.text += `\n${text}`
    else if (!isBlank) {
      open = { text, line: number }
      pieces.push(open)
    }
  }
  return pieces.map(({ text, line }) => ({ text: text.trim(), line }))
}

function inParts({ text, number }: Line): Line[] {
  const parts = text.length > LONGEST_CHARACTERS ? (text.match(PART_OF_LINE) ?? []) : [text]
  return parts.map((part) => ({ text: part.trimEnd(), number }))
}
