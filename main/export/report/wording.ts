import { displayUnit } from '../../../common/frames/units.ts'
import { isJsonObject, type Json } from '../../../common/json.ts'
import { plainNumber } from '../../../common/presentation.ts'
import { type Content, markup } from '../formats/markup.ts'
import { headingOf } from '../series.ts'

/** The record has a longer list whole. */
const LONGEST_LIST = 12

/** "2026-03-14 09:26:53". A report travels, so its times are UTC. */
export function moment(at: number): string {
  return new Date(at).toISOString().slice(0, 19).replace('T', ' ')
}

/** "scope.z (µm)" */
export function axisTitle({ name, unit }: { readonly name: string; readonly unit: string }) {
  return headingOf({ name, unit: displayUnit(unit) })
}

/** An object as a list of names and values. */
export function facts(value: Json): Content {
  const members = Object.entries(isJsonObject(value) ? value : { value })
  const rows = members.map(([name, member]) => {
    return member !== undefined && markup`<dt>${name}</dt><dd>${inWords(member)}</dd>`
  })
  return markup`<dl>${rows}</dl>`
}

export function inWords(value: Json | undefined): string {
  if (value === null || value === undefined) return '—'
  if (typeof value === 'boolean') return value ? 'yes' : 'no'
  if (typeof value === 'number') return plainNumber(value)
  if (typeof value === 'string') return value

  if (isJsonObject(value)) {
    const members = Object.entries(value).map(([name, member]) => {
      return `${name} ${isJsonObject(member) ? `(${inWords(member)})` : inWords(member)}`
    })
    return members.join(', ')
  }

  const shown = value.slice(0, LONGEST_LIST).map(inWords)
  if (value.length > LONGEST_LIST) shown.push(`and ${value.length - LONGEST_LIST} more`)
  return value.some(isJsonObject) ? shown.join('\n') : `[${shown.join(', ')}]`
}
