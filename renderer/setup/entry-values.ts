/** Limits and safe values, from what was typed. A `${NAME}` stays as it is. */
import type { Value } from '../../instruments/contract.ts'
import type { ParameterDescription } from '../../main/lab/description.ts'
import { parseNumber } from '../ui/number-entry.ts'

export function limitsOf(low: string, high: string, prefix = ''): Value[] {
  return [numberOf(low, `${prefix}Low`), numberOf(high, `${prefix}High`)]
}

export function safeValueOf(text: string, { kind, name }: ParameterDescription): Value {
  return kind === 'number' ? numberOf(text, `${name}: Safe value`) : text
}

function numberOf(text: string, label: string): Value {
  return text.includes('${') ? text.trim() : parseNumber(text, label)
}
