import { readFile } from 'node:fs/promises'
import { extname } from 'node:path'
import { messageOf } from '../../../../common/errors.ts'
import { readText } from '../../../../common/yaml/read-text.ts'
import { OwnThread } from '../search/own-thread.ts'
import type { DocumentFile } from './folders.ts'
import { type Piece, piecesOfMarkdown, piecesOfPages, piecesOfText } from './passages.ts'

/** With no pieces, `problem` says why the file is skipped. With some, it says what is missing. */
export type Reading = { readonly pieces: readonly Piece[]; readonly problem: string | null }

const MOST_PDF_MB = 100
const MOST_TEXT_MB = 10
const SCANNED = 'If it is a scan, run it through OCR.'

export function openReader() {
  return new OwnThread(import.meta.url, Reader)
}

/** Has a thread to itself, so that a PDF which takes minutes holds up no search. */
export class Reader {
  async read({ path, size }: DocumentFile): Promise<Reading> {
    const ending = extname(path).toLowerCase()
    const mostMb = ending === '.pdf' ? MOST_PDF_MB : MOST_TEXT_MB
    if (size > mostMb * 2 ** 20) return skipped(`It is over the limit of ${mostMb} MB.`)

    try {
      if (ending === '.pdf') return await readPdf(path)

      const text = await readText(path, mostMb * 2 ** 20)
      if (text.includes('\0')) return skipped("This isn't UTF-8 text. Save it as UTF-8.")

      const pieces = ending.startsWith('.m') ? piecesOfMarkdown(text) : piecesOfText(text)
      return pieces.length > 0 ? { pieces, problem: null } : skipped('It is empty.')
    } catch (error) {
      const isLocked = error instanceof Error && error.name === 'PasswordException'
      return skipped(isLocked ? 'It needs a password.' : messageOf(error).replace(`${path}: `, ''))
    }
  }
}

export function skipped(problem: string): Reading {
  return { pieces: [], problem }
}

async function readPdf(path: string): Promise<Reading> {
  const { extractText, getDocumentProxy } = await import('unpdf')

  // PDF.js would print its warnings to standard output, which may be carrying JSON.
  const pdf = await getDocumentProxy(new Uint8Array(await readFile(path)), { verbosity: 0 })
  const { text: pages } = await extractText(pdf).finally(() => pdf.loadingTask.destroy())

  const blank = pages.filter((page) => page.trim() === '').length
  if (blank === pages.length) return skipped(`It holds no text. ${SCANNED}`)

  const isMostlyBlank = blank > pages.length / 2
  const problem = `${blank} of its ${pages.length} pages hold no text. ${SCANNED}`
  return { pieces: piecesOfPages(pages), problem: isMostlyBlank ? problem : null }
}
