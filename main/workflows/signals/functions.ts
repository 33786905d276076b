/** The functions that an expression may call. */

export type MathFunction = {
  readonly arity: 1 | 2
  readonly of: (a: number, b: number) => number
  /** The unit of its value: that of its operands to this power, or this very one. */
  readonly unit: number | string
  readonly takesRadians?: true
}

const plain = (of: MathFunction['of'], unit: MathFunction['unit'] = ''): MathFunction => {
  return { arity: 1, of, unit }
}

export const FUNCTIONS = new Map<string, MathFunction>([
  ['log', plain(Math.log)],
  ['ln', plain(Math.log)],
  ['log10', plain(Math.log10)],
  ['log2', plain(Math.log2)],
  ['exp', plain(Math.exp)],
  ['sqrt', plain(Math.sqrt, 0.5)],
  ['abs', plain(Math.abs, 1)],
  ['sin', { ...plain(Math.sin), takesRadians: true }],
  ['cos', { ...plain(Math.cos), takesRadians: true }],
  ['tan', { ...plain(Math.tan), takesRadians: true }],
  ['asin', plain(Math.asin, 'rad')],
  ['acos', plain(Math.acos, 'rad')],
  ['atan', plain(Math.atan, 'rad')],
  ['tanh', plain(Math.tanh)],
  ['radians', plain((degrees) => (degrees * Math.PI) / 180, 'rad')],
  ['degrees', plain((radians) => (radians * 180) / Math.PI, 'deg')],
  ['atan2', { arity: 2, of: Math.atan2, unit: 'rad' }],
  ['hypot', { arity: 2, of: Math.hypot, unit: 1 }],
  ['min', { arity: 2, of: Math.min, unit: 1 }],
  ['max', { arity: 2, of: Math.max, unit: 1 }],
])
