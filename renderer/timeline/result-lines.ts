/** A run's result in words. */
import { displayAmount } from '../../common/frames/units.ts'
import { isJsonObject, type Json } from '../../common/json.ts'
import { figuresOf, plainNumber } from '../../common/presentation.ts'
import type { Run } from '../../main/store/records.ts'

/** A longer list is only counted. The plot shows it, and `fiducial show` prints it. */
const LONGEST_LIST = 6

export function resultLines(
  run: Pick<Run, 'result' | 'presentation'> & Partial<Pick<Run, 'ending'>>,
) {
  const result = figuresOf(run, displayAmount)
  const members = Object.entries(isJsonObject(result) ? result : { result })
  return members.map(([name, value]) => [name, inWords(value)] as const)
}

function inWords(value: Json | undefined): string {
  if (value === null || value === undefined) return '—'
  if (typeof value === 'boolean') return value ? 'yes' : 'no'
  if (typeof value === 'number') return plainNumber(value)
  if (typeof value === 'string') return value

  if (isJsonObject(value)) {
    const members = Object.entries(value).map(([name, member]) => `${name} ${inWords(member)}`)
    return members.join(', ')
  }
  if (value.length > LONGEST_LIST) return `(${value.length} values)`
  return value.map(inWords).join('; ') || 'none'
}
