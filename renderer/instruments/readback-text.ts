import { formatNumber, formatValue } from '../../common/frames/units.ts'
import { harmless } from '../../common/text/harmless.ts'
import type { Value } from '../../instruments/contract.ts'
import type { ParameterDescription } from '../../main/lab/description.ts'

const MOST_DECIMALS = 6

/** To the decimal place of the tolerance, so that digits stay put while a stage moves. */
export function readbackText(value: Value, parameter: ParameterDescription): string {
  if (typeof value === 'string') return harmless(formatValue(value))

  const tolerance = parameter.kind === 'number' ? parameter.tolerance : 0
  const decimals = Math.max(0, Math.ceil(-Math.log10(tolerance)))
  if (decimals > MOST_DECIMALS) return formatNumber(value)

  // Rounding twice keeps -0.001 from reading "-0.00".
  return Number(value.toFixed(decimals)).toFixed(decimals)
}
