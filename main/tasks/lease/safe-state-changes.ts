/** What the safe state has changed under a run, such as a shutter, and nobody has yet ruled on. */

import { formatValue } from '../../../common/frames/units.ts'
import { unlessAborted } from '../../../common/signals.ts'
import type { Value } from '../../../instruments/contract.ts'
import { agrees, type LabParameter } from '../../executor/lab-parameter.ts'
import { snapshotOf } from '../../executor/snapshot.ts'
import type { Difference } from '../../store/records.ts'
import type { Tenant } from './tenant.ts'

/** Stands for a value that no readback, and no guess, can give. */
const UNKNOWN = 'unknown'

/** A text may really have been "unknown". */
export function isRestorable({ was, isGuess }: Difference): boolean {
  return !isGuess || was !== UNKNOWN
}

export function mayBeInTheDark(run: Tenant): boolean {
  const { guard, store } = run.services
  return guard.hasSafeState && Object.keys(store.safeStateChanges.of(run.root)).length > 0
}

/** Reads what the safe state changed. What is back as it was is settled, and the rest returned. */
export async function safeStateDifferences(run: Tenant): Promise<Difference[]> {
  const { store, toolbox, guard } = run.services
  const changes = store.safeStateChanges.of(run.root)
  const parameters = guard.safeState.parameters.filter(({ id }) => id in changes)
  const interruption = guard.nextInterruption
  const present = await unlessAborted(snapshotOf(parameters), run.halted)

  return parameters.flatMap((parameter): Difference[] => {
    const { id, unit } = parameter
    const known = changes[id] ?? null
    const now = present[id] ?? toolbox.safeValues[id] ?? UNKNOWN
    const was = known ?? guessAt(run, parameter)

    const isBack = known === null ? !guard.safeState.isSafe(id, now) : agrees(parameter, now, known)
    if (!isBack) {
      const isGuess = known === null || undefined
      const isBySafeState = guard.safeState.isSafe(id, now) || undefined
      return [{ parameter: id, unit, was, now, isGuess, isBySafeState }]
    }

    // One that the guard is still at may yet go dark.
    const isTried = guard.safeState.unconfirmed.some((setting) => setting.id === id)
    if (!isTried && !interruption.aborted) settle(run, id, now)
    return []
  })
}

/** The mark for a reading that a monitor takes meanwhile, since it never stops watching. */
export function darknessOf(run: Tenant): string | null {
  const { store, toolbox, guard } = run.services
  const changed = Object.keys(store.safeStateChanges.of(run.root))

  const dark = guard.safeState.parameters
    .filter(({ id }) => changed.includes(id) && guard.safeState.unsafeValueOf(id) === undefined)
    .map(({ id, unit }) => `${id} ${formatValue(toolbox.safeValues[id] ?? '', unit)}`)
  return dark.length > 0 ? `Taken in the safe state, with ${dark.join(' and ')}.` : null
}

function settle(run: Tenant, id: string, now: Value): void {
  const { store } = run.services
  const runs = run.sponsors.map((sponsor) => sponsor.run)

  store.commit(() => {
    store.positions.update(runs, { [id]: now })
    store.safeStateChanges.settle(run.root, [id])
  })
}

/** Where the run last saw it, or else the only other value that it can have. */
function guessAt(run: Tenant, { id, driver }: LabParameter): Value {
  const { store, guard } = run.services
  const isOther = (value: Value) => !guard.safeState.isSafe(id, value)

  const seen = store.positions.latest(run.id)[id]
  if (seen !== undefined && isOther(seen)) return seen

  const [only, ...more] = driver.kind === 'choice' ? driver.choices.filter(isOther) : []
  return only !== undefined && more.length === 0 ? only : UNKNOWN
}
