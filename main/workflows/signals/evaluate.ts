/** An expression's value and its unit. */
import { InputError } from '../../../common/errors.ts'
import { formatNumber } from '../../../common/frames/units.ts'
import { FUNCTIONS } from './functions.ts'
import { type Expression, namesIn, type Operator } from './parse-expression.ts'

/** A finite number, or why there is none. */
export type Outcome = number | { readonly why: string }

/** The power of each unit in it. Null if the parts don't agree on one. */
type Powers = ReadonlyMap<string, number> | null

const OPERATORS: Record<Operator, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '^': (a, b) => a ** b,
}

const DEGREES = /^(°|deg|degrees?)$/i

/** Every part must be finite, or 1 / (1 / 0) would pass for 0. */
export function evaluate(expression: Expression, lookUp: (name: string) => Outcome): Outcome {
  if (expression.kind === 'name') return lookUp(expression.name)
  if (expression.kind === 'number') return finite(expression.value, () => 'a number is too large')

  const operands = expression.operands.map((operand) => evaluate(operand, lookUp))
  const failed = operands.find((operand) => typeof operand !== 'number')
  if (failed) return failed

  const numbers = operands.map(Number)
  const [a = 0, b = 0] = numbers
  const shown = (between: string) => numbers.map(formatNumber).join(between)

  if (expression.kind === 'call') {
    const { name } = expression
    return finite(FUNCTIONS.get(name)?.of(a, b), () => `${name}(${shown(', ')}) is not finite`)
  }

  const { kind } = expression
  if (kind === '/' && b === 0) return { why: 'it divides by zero' }
  return finite(OPERATORS[kind](a, b), () => `${shown(` ${kind} `)} is not finite`)
}

function finite(value: number | undefined, why: () => string): Outcome {
  // Adding 0 turns -0 into 0.
  return value !== undefined && Number.isFinite(value) ? value + 0 : { why: why() }
}

/** Such as "V/A". Empty where none follows. Throws InputError for degrees given as radians. */
export function unitOf(expression: Expression, unitOfName: (name: string) => string): string {
  const powers = [...(powersOf(expression, unitOfName) ?? [])]

  const written = (sign: number) =>
    powers
      .filter(([, power]) => power * sign > 0)
      .map(([unit, power]) => {
        const isWhole = powers.length === 1 && power === 1
        const base = /[/*·^ ]/.test(unit) && !isWhole ? `(${unit})` : unit
        return power === sign ? base : `${base}^${formatNumber(power * sign)}`
      })

  const [above, below] = [written(1), written(-1)]
  return below.length === 0 ? above.join('·') : [above.join('·') || '1', ...below].join('/')
}

function powersOf(expression: Expression, unitOfName: (name: string) => string): Powers {
  if (expression.kind === 'number') return single('')
  if (expression.kind === 'name') return single(unitOfName(expression.name))

  const operands = expression.operands.map((operand) => powersOf(operand, unitOfName))
  const [a = null, b = null] = operands

  switch (expression.kind) {
    case '+':
    case '-':
      return shared(operands)
    case '*':
      return product(a, b)
    case '/':
      return product(a, raised(b, -1))
    case '^': {
      const [, exponent] = expression.operands
      const power = evaluate(exponent, () => ({ why: 'it varies' }))
      return typeof power === 'number' ? raised(a, power) : a?.size === 0 ? a : null
    }
    case 'call': {
      const { unit = '', takesRadians } = FUNCTIONS.get(expression.name) ?? {}
      if (takesRadians) refuseDegrees(expression, unitOfName)
      return typeof unit === 'string' ? single(unit) : raised(shared(operands), unit)
    }
  }
}

/** Only a bare name is sure to be unconverted: `theta * pi / 180` is not. */
function refuseDegrees(
  { name, operands }: Extract<Expression, { kind: 'call' }>,
  unitOfName: (name: string) => string,
): void {
  const [angle] = operands.filter(({ kind }) => kind === 'name').flatMap(namesIn)
  if (angle === undefined || !DEGREES.test(unitOfName(angle))) return
  throw new InputError(`${angle} is in degrees. Write ${name}(radians(${angle})).`)
}

function single(unit: string): Powers {
  return new Map(unit ? [[unit, 1]] : [])
}

/** A bare number that is added to a quantity is taken to be in its unit. */
function shared(all: readonly Powers[]): Powers {
  const [first = single(''), ...others] = all.filter((powers) => powers?.size !== 0)
  return others.every((other) => product(first, raised(other, -1))?.size === 0) ? first : null
}

function raised(powers: Powers, exponent: number): Powers {
  return powers && new Map([...powers].map(([unit, power]) => [unit, power * exponent]))
}

function product(a: Powers, b: Powers): Powers {
  if (!a || !b) return null

  const units = [...new Set([...a.keys(), ...b.keys()])]
  const powers = units.map((unit) => [unit, (a.get(unit) ?? 0) + (b.get(unit) ?? 0)] as const)
  return new Map(powers.filter(([, power]) => power !== 0))
}
