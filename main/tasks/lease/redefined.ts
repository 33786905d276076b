import { isDeepStrictEqual } from 'node:util'
import { isJsonObject } from '../../../common/json.ts'
import type { Services } from '../services.ts'

/** The parts of a lab file that say what an instrument is. */
const DEFINING_KEYS = ['instruments', 'mcpServers']

/**
 * Those of these instruments that the lab file has changed since the run last saw it. Under the same
 * name, an instrument may now have other units, or be the real device where it was a simulator.
 */
export function redefined(
  { store, lab }: Services,
  run: number,
  instruments: readonly string[],
): string[] {
  const { lastLab } = store.runs.get(run)
  if (lastLab === lab.id) return []

  function definition(labId: number, name: string) {
    const file = store.lab(labId)
    return DEFINING_KEYS.map((key) => (isJsonObject(file[key]) ? file[key][name] : undefined))
  }

  return instruments.filter((name) => {
    return !isDeepStrictEqual(definition(lastLab, name), definition(lab.id, name))
  })
}
