/** How text becomes the words of the index, and a question the terms of a query. */
import { foldForSearch } from '../../../../common/text/search-text.ts'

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

const setOf = (words: string) => new Set(words.trim().split(/\s+/))

/** They say nothing of a question's subject, and are left out of it. */
const FILLER_WORDS = setOf(`
  a about again all also am an and another any anything are aren as at be because been being both
  but by can cannot could couldn d did didn do does doesn doing don each else ever every for from
  had has hasn have haven having he hello her here hi him his how i if in into is isn it its just
  know let ll m may me might mind much must my no nor not now of ok okay on or other our please re
  recall remember remind s said say shall she should shouldn so some something such t tell than
  thank thanks that the their them then there these they this those to told too us ve very was
  wasn we were what when where whether which while who whose why will with won would yes you your
`)

/** Any two texts may share one of these, so it takes two to relate them. */
const EVERYDAY_WORDS = setOf(`
  above after always back bad before below best better between big call change check come day
  done down during end few find first get give go going good got help high keep large last left
  less like little long look low made make many more most need never new next note off old once one
  only out over people place put right same see set show small start still take taken taking thing
  think three through time today tomorrow try two under until up use used using want way week well
  without work write year yesterday
  acquire data image measure move read run sample value
  cm hour min minute mm ms nm second um
`)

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
