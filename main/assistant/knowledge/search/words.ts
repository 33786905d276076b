/** How text becomes the words of the index, and a question the terms of a query. */
import { foldForSearch } from '../../../../common/text/search-text.ts'
import { EVERYDAY_WORDS, FILLER_WORDS } from './common-words.ts'

export type Term = {
  /** In FTS5's syntax. Only letters and digits stand between its quotes. */
  readonly expression: string
  /** Whether sharing this one word makes two texts related. */
  readonly isTelling: boolean
}

const MOST_TERMS = 48

const WORD = /[\p{L}\p{N}]+(?:(?:-|(?<=\d)\.(?=\d))[\p{L}\p{N}]+)*/gu
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,200}/gu

/** Porter's stemmer takes the last s of "focus" for a plural, and so parts it from "focused". */
const MISSTEMMED = /(focus|bias|alias|gas|lens)s?(?:ed|ing|es)\b/g

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' })

/** "x-ray" is entered as it stands, and also as "xray". */
export function indexedWords(text: string): string {
  const words = wordsOf(text)
  const compounds = words.filter((word) => word.includes('-'))
  return [...words, ...compounds.map(joined)].join(' ')
}

/** Of a long text, the telling words come first. */
export function termsOf(query: string): Term[] {
  return [...new Set(wordsOf(query))]
    .filter((word) => !FILLER_WORDS.has(word))
    .map((word) => ({
      expression: word.includes('-') ? `("${word}" OR "${joined(word)}")` : `"${word}"`,
      isTelling: isTelling(word),
    }))
    .sort((a, b) => Number(b.isTelling) - Number(a.isTelling))
    .slice(0, MOST_TERMS)
}

function wordsOf(text: string): string[] {
  const plain = foldForSearch(text)
    .replace(/[‐‑]/g, '-')
    .replace(/\b(\d+)(?=[a-z]+\b)/g, '$1 ')
    .replace(MISSTEMMED, '$1')
    .replace(UNSPACED_SCRIPT, spaced)
  return plain.match(WORD) ?? []
}

function spaced(run: string): string {
  return ` ${Array.from(segmenter.segment(run), ({ segment }) => segment).join(' ')} `
}

function joined(compound: string): string {
  return compound.replaceAll('-', '')
}

function isTelling(word: string): boolean {
  const isEveryday = EVERYDAY_WORDS.has(word) || EVERYDAY_WORDS.has(word.replace(/s$/, ''))
  return word.length > 1 && !/^[\d.]{1,3}$/.test(word) && !isEveryday
}
