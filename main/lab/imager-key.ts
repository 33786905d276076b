import { basename, dirname } from 'node:path'
import { asObject, isJsonObject, type Json } from '../../common/json.ts'
import type { ImagerKey } from '../store/notebook.ts'
import { wasBuiltIn } from './experiments.ts'
import type { LabConfig } from './lab-config.ts'
import { canonical } from './locations.ts'

/**
 * A calibration holds for one imager of one lab file, as long as its entry there is the same, and
 * that of any instrument which it names whole, such as its camera. The order of keys doesn't count.
 */
export function imagerKey(config: LabConfig, database: string, imager: string): ImagerKey {
  const entries = asObject(config.recorded.instruments)
  const own = entries[imager]
  const mentioned = isJsonObject(own) ? Object.values(own) : []
  const parts = Object.entries(entries).filter(([name]) => {
    return name === imager || mentioned.includes(name)
  })

  const setup = JSON.stringify(Object.fromEntries(parts), withSortedKeys)
  return { lab: labKey(config, database), imager, setup }
}

/** What the notebook knows a lab by. The built-in lab stays the same lab when it is saved. */
export function labKey({ file }: Pick<LabConfig, 'file'>, database: string): string {
  return !file || wasBuiltIn(file) ? '' : fileKey(file, database)
}

/** A lab file's path, or its name if it and the notebook can be moved as one folder. */
export function fileKey(file: string, database: string): string {
  const path = canonical(file)
  return dirname(path) === canonical(dirname(database)) ? basename(path) : path
}

function withSortedKeys(_key: string, value: Json) {
  if (!isJsonObject(value)) return value
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
}
