import { CST, Lexer } from 'yaml'
import { MOST_LEVELS } from '../json.ts'

const MOST_VALUES = 500_000
const MOST_ALIASES = 1000

const OPENS = /^flow-(map|seq)-start$/
const CLOSES = /^flow-(map|seq)-end$/

/** Each of `-`, `?` and `:` on one line may open a level. */
const INDICATOR = /-ind$|^explicit-key/

/**
 * Why a text is too much to parse, if it is. The parser takes some hundred times a text's size in
 * memory, so this looks only at the tokens.
 */
export function excessIn(text: string): string | undefined {
  let values = 0
  let aliases = 0
  let brackets = 0
  let indicators = 0

  for (const type of tokenTypesIn(text)) {
    if (type.includes('scalar') || type === 'seq-item-ind' || OPENS.test(type)) values++
    if (type === 'alias') aliases++
    if (OPENS.test(type)) brackets++
    if (CLOSES.test(type)) brackets--
    if (type === 'newline') indicators = 0
    if (INDICATOR.test(type) && brackets === 0) indicators++

    if (values > MOST_VALUES) return over(`${MOST_VALUES} keys and values`)
    if (aliases > MOST_ALIASES) return over(`${MOST_ALIASES} aliases`)
    if (brackets + indicators > MOST_LEVELS) return over(`${MOST_LEVELS} levels`)
  }
  return undefined
}

function* tokenTypesIn(text: string): Generator<string> {
  let isScalarText = false

  for (const token of new Lexer().lex(text)) {
    // A plain or block scalar comes as a mark and then its text, which may look like anything.
    if (!isScalarText) yield CST.tokenType(token) ?? ''
    isScalarText = !isScalarText && token === CST.SCALAR
  }
}

function over(limit: string): string {
  return `It is over the limit of ${limit}.`
}
