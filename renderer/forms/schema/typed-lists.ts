/** Reading a typed or pasted list. Each throws if it can't. */
import { parseNumber } from '../../ui/number-entry.ts'

/** From a line, or a spreadsheet's row or column. In "1,5 2,5" the commas may be decimal ones. */
export function parseNumbers(text: string, label: string): number[] {
  const words = text.split(/[\s;]+/).filter(Boolean)
  const parts = words.flatMap((word) =>
    words.length === 1 ? word.split(',') : word.replace(/,$/, ''),
  )
  return parts.filter(Boolean).map((part) => parseNumber(part, label))
}

/** `name = expression`, one on a line. */
export function parseFormulas(text: string, label: string): Record<string, string> {
  const formulas = new Map<string, string>()

  for (const line of text.split('\n').filter((each) => each.trim() !== '')) {
    const [, name, expression] = /^\s*([^=:]*?)\s*[=:]\s*(.*?)\s*$/.exec(line) ?? []
    if (!name || !expression)
      throw new Error(`${label}: write "${line.trim()}" as name = expression.`)
    if (formulas.has(name)) throw new Error(`${label}: there are two of ${name}.`)
    formulas.set(name, expression)
  }
  return Object.fromEntries(formulas)
}
