import { InputError } from '../errors.ts'

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g
const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i

/** Hides the braces of `${NAME}` from the parser, to which they are syntax inside [ ] and { }. */
export function maskVariables(text: string): string {
  return text.replace(VARIABLE, '$\u{e000}$1\u{e001}')
}

export function unmaskVariables(text: string): string {
  return text.replace(/\$\u{e000}(\w+)\u{e001}/gu, (_, name) => `\${${name}}`)
}

/** Fills in the environment. What comes from there is never parsed as YAML, nor expanded again. */
export function expandVariables(text: string): string {
  if (text.replace(VARIABLE, '').includes('${')) {
    throw new InputError(`Write a variable as \${NAME}, with letters, digits and "_" only.`)
  }

  return text.replace(VARIABLE, (_, name: string) => {
    const value = process.env[name]
    if (typeof value === 'string') return value
    throw new InputError(`The environment variable ${name} is not set.`)
  })
}

export function unsetVariablesIn(text: string): string[] {
  const names = [...text.matchAll(VARIABLE)].map(([, name = '']) => name)
  return [...new Set(names)].filter((name) => process.env[name] === undefined)
}

/** As `expandVariables`, but a variable can also stand for a number, `true` or `false`. */
export function expandValue(text: string): string | number | boolean {
  const expanded = expandVariables(text)
  if (expanded === text) return text

  const word = expanded.trim()
  if (word === 'true' || word === 'false') return word === 'true'
  return DECIMAL.test(word) ? Number(word) : expanded
}
