import type { MathNode } from 'mathjs'
import { z } from 'zod'
import { InputError, messageOf } from '../../../common/errors.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { defineTool, MINUTE_MS } from '../../executor/tool.ts'

/** None of these loops over its argument's value or makes a list, so the length bounds the work. */
const FUNCTIONS = (
  'abs sign round floor ceil mod sqrt cbrt nthRoot pow exp log log2 log10 hypot ' +
  'sin cos tan asin acos atan atan2 sinh cosh tanh erf gamma factorial re im arg conj ' +
  'min max sum prod mean median std variance'
).split(' ')

const SYNTAX = /^(Constant|Symbol|Operator|Parenthesis|Function|Array)Node$/

const SPELLINGS = [
  [/μ/g, 'u'],
  [/Å/g, ' angstrom'],
  [/°/g, ' deg'],
  [/−/g, '-'],
  [/[×·]/g, '*'],
  [/÷/g, '/'],
  [/π/g, ' pi'],
  // Without brackets these are units, which the library would take for its functions.
  [/(?<![a-z])min\b(?! *\()/g, 'minute'],
  [/(?<![a-z])sec\b(?! *\()/g, 'second'],
] as const

const evaluateOffThread = offThread(import.meta.url, evaluate)

export const calculateTool = defineTool({
  name: 'calculate',
  description:
    'Works out an expression, with units: "planckConstant * speedOfLight / (12.4 keV) to nm".',
  effect: 'read',
  instruments: [],
  input: z.strictObject({ expression: z.string().trim().min(1).max(1000) }),

  plan: async ({ expression }) => ({
    sent: { expression },
    summary: `Calculate ${expression}`,
    moves: [],
    timeoutMs: MINUTE_MS,
    run: () => evaluateOffThread(expression),
  }),
})

export async function evaluate(expression: string) {
  const math = await import('mathjs')

  try {
    const tree = math.parse(inAscii(expression))
    tree.traverse((node) => checkNode(math, node))

    const answer: unknown = tree.evaluate()
    const text = math.format(answer, { precision: 14, lowerExp: -4, upperExp: 14 })
    if (typeof answer === 'function') throw new Error('A function needs its arguments in brackets')
    if (/Infinity|NaN/.test(text)) throw new Error('The answer is not a finite number')

    if (math.isUnit(answer)) {
      const [value, ...unit] = text.split(' ')
      if (Number.isFinite(Number(value))) return { value: Number(value), unit: unit.join(' ') }
    }
    return { value: typeof answer === 'number' ? answer : text }
  } catch (error) {
    throw new InputError(`${messageOf(error)}.`)
  }
}

/** A superscript is a power, which normalising would turn into a digit of the number before it. */
function inAscii(expression: string): string {
  const plain = expression.replace(/[⁻⁰¹²³⁴-⁹]+/g, '^($&)').normalize('NFKC')
  return SPELLINGS.reduce((text, [typed, meant]) => text.replace(typed, meant), plain)
}

function checkNode(math: typeof import('mathjs'), node: MathNode): void {
  if (!SYNTAX.test(node.type) || (math.isConstantNode(node) && typeof node.value === 'string')) {
    throw new Error('Give one expression, without variables, ranges or text')
  }
  if (math.isFunctionNode(node) && !FUNCTIONS.includes(node.fn.name)) {
    throw new Error(`There is no function "${node.fn.name}". Choose from ${FUNCTIONS.join(', ')}`)
  }
  if (math.isArrayNode(node) && node.items.some((item) => item.filter(math.isArrayNode).length)) {
    throw new Error('A list may not hold a list')
  }
}
