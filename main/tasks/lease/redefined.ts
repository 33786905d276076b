/** What has changed in the lab file behind a run's back. */
import { isDeepStrictEqual } from 'node:util'
import { isJsonObject } from '../../../common/json.ts'
import { withParents } from '../../store/lineage.ts'
import type { Tenant } from './tenant.ts'

/** The parts of a lab file that bear on what an instrument does. */
const HARDWARE_KEYS = ['instruments', 'mcpServers', 'limits', 'interlocks']

/** The parts of a lab file that say what an instrument is. */
const DEFINING_KEYS = ['instruments', 'mcpServers']

/**
 * Those of these instruments that the lab file has changed since the run last saw it. Under the same
 * name, an instrument may now have other units, or be the real device where it was a simulator.
 */
export function redefined(run: Tenant, instruments: readonly string[]): string[] {
  const { store, lab } = run.services
  const { lastLab } = store.runs.get(run.id)
  if (lastLab === lab.id) return []

  function definition(labId: number, name: string) {
    const file = store.lab(labId)
    return DEFINING_KEYS.map((key) => (isJsonObject(file[key]) ? file[key][name] : undefined))
  }

  return instruments.filter((name) => {
    return !isDeepStrictEqual(definition(lastLab, name), definition(lab.id, name))
  })
}

export function hasLabChanged(run: Tenant): boolean {
  const { store, lab } = run.services
  const { lastLab } = store.runs.get(run.id)
  if (lastLab === lab.id) return false

  const [before, now] = [store.lab(lastLab), store.lab(lab.id)]
  return HARDWARE_KEYS.some((key) => !isDeepStrictEqual(before[key], now[key]))
}

export function acceptLab(run: Tenant): void {
  const { store, lab } = run.services
  for (const { id, lastLab } of withParents(store, run.id)) {
    if (lastLab !== lab.id) store.runs.update(id, { lastLab: lab.id })
  }
}
