/** Arithmetic over named signals. It is parsed into a tree, and never run as code. */
import { InputError } from '../../../common/errors.ts'
import { suggestName } from '../../../common/nearest-name.ts'
import { FUNCTIONS } from './functions.ts'

export type Operator = '+' | '-' | '*' | '/' | '^'

export type Expression =
  | { readonly kind: 'number'; readonly value: number }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'call'; readonly name: string; readonly operands: readonly Expression[] }
  | { readonly kind: Operator; readonly operands: readonly [Expression, Expression] }

const NUMBER = /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?/i
const WORD = /^[\p{L}_][\p{L}\p{N}_.]*/u
const HYPHENATED = /^[\p{L}\p{N}_-]+\.[\p{L}\p{N}_.]+/u
const GOES_ON = /^[\p{L}\p{N}_.]/u

/** As a word processor or Python has them. */
const SPELLINGS = [
  [/[−–]/g, '-'],
  [/[×·]/g, '*'],
  [/÷/g, '/'],
  [/\*\*/g, '^'],
] as const

/**
 * A name may hold dots and hyphens, so the longest of `names` that fits is taken: `a.x-a.y` is a
 * difference unless something is called that. Throws InputError.
 */
export function parseExpression(text: string, names: readonly string[]): Expression {
  const longestFirst = names.toSorted((a, b) => b.length - a.length)
  let rest = SPELLINGS.reduce((plain, [typed, meant]) => plain.replace(typed, meant), text).trim()

  function skip(token: string): void {
    rest = rest.slice(token.length).trimStart()
  }

  function take<Token extends string>(...tokens: Token[]): Token | undefined {
    const found = tokens.find((token) => rest.startsWith(token))
    if (found) skip(found)
    return found
  }

  function unexpected(wanted: string): InputError {
    return new InputError(`Expected ${wanted} ${rest ? `before "${rest}"` : 'at the end'}.`)
  }

  function chain(operators: Operator[], operand: () => Expression): Expression {
    let left = operand()
    for (let kind = take(...operators); kind; kind = take(...operators)) {
      left = { kind, operands: [left, operand()] }
    }
    return left
  }

  const sum = (): Expression => chain(['+', '-'], () => chain(['*', '/'], signed))

  /** As on paper, -x^2 is -(x^2), and 2^3^2 is 2^(3^2). */
  function signed(): Expression {
    if (take('+')) return signed()
    if (take('-')) return { kind: '*', operands: [{ kind: 'number', value: -1 }, signed()] }

    const base = atom()
    return take('^') ? { kind: '^', operands: [base, signed()] } : base
  }

  function atom(): Expression {
    if (take('(')) return closed(sum())

    const [digits] = NUMBER.exec(rest) ?? []
    if (digits) {
      skip(digits)
      return { kind: 'number', value: Number(digits) }
    }

    const [word] = WORD.exec(rest) ?? []
    if (!word) throw unexpected('a number, a name or "("')

    const isCall = rest.slice(word.length).trimStart().startsWith('(')
    return isCall && !word.includes('.') ? call(word) : named(word)
  }

  function named(word: string): Expression {
    const fits = (name: string) => rest.startsWith(name) && !GOES_ON.test(rest.slice(name.length))
    const name = longestFirst.find(fits)
    if (name === undefined && word !== 'pi') {
      const typed = HYPHENATED.exec(rest)?.[0] ?? word
      throw new InputError(`There is no signal "${typed}". ${suggestName(typed, names)}`)
    }

    skip(name ?? word)
    return name === undefined ? { kind: 'number', value: Math.PI } : { kind: 'name', name }
  }

  function call(name: string): Expression {
    const arity = FUNCTIONS.get(name)?.arity
    if (arity === undefined) {
      const suggestion = suggestName(name, [...FUNCTIONS.keys()])
      throw new InputError(`There is no function "${name}". ${suggestion}`)
    }

    skip(name)
    take('(')
    const operands = [sum()]
    while (take(',')) operands.push(sum())

    if (operands.length === arity) return closed({ kind: 'call', name, operands })
    throw new InputError(`${name} takes ${arity === 1 ? 'one value' : 'two values'}.`)
  }

  function closed(inner: Expression): Expression {
    if (!take(')')) throw unexpected('")"')
    return inner
  }

  const whole = sum()
  if (rest) throw unexpected('one of + - * / ^')
  return whole
}

export function namesIn(expression: Expression): string[] {
  if (expression.kind === 'number') return []
  return expression.kind === 'name' ? [expression.name] : expression.operands.flatMap(namesIn)
}
