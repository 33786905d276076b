import { asObject, isJsonObject, type Json } from '../../instruments/json.ts'
import type { ImagerKey } from '../store/notebook.ts'
import type { LabConfig } from './lab-config.ts'
import { canonical } from './locations.ts'

/**
 * A calibration holds for one imager of one lab file, as long as its entry there is the same, and
 * that of any instrument which it names whole, such as its camera. The order of keys doesn't count.
 */
export function imagerKey({ file, recorded }: LabConfig, imager: string): ImagerKey {
  const entries = asObject(recorded.instruments)
  const own = entries[imager]
  const mentioned = isJsonObject(own) ? Object.values(own) : []
  const parts = Object.entries(entries).filter(([name]) => {
    return name === imager || mentioned.includes(name)
  })

  const setup = JSON.stringify(Object.fromEntries(parts), withSortedKeys)
  return { lab: labKey({ file }), imager, setup }
}

/** What the notebook knows a lab by. */
export function labKey({ file }: Pick<LabConfig, 'file'>): string {
  return file ? canonical(file) : ''
}

function withSortedKeys(_key: string, value: Json) {
  if (!isJsonObject(value)) return value
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
}
