/** What has changed on the instruments, or in the lab file, behind a run's back. */
import { isDeepStrictEqual } from 'node:util'
import { formatValue } from '../../instruments/frames/units.ts'
import { withParents } from '../store/lineage.ts'
import type { Position } from '../store/positions.ts'
import type { Difference, Values } from '../store/records.ts'
import { unlessAborted } from '../tools/deadline.ts'
import { agrees, isWritable } from '../tools/lab-parameter.ts'
import { snapshotOf } from '../tools/snapshot.ts'
import type { ActiveRun } from './active-run.ts'

export type Changed = { readonly differences: readonly Difference[]; readonly labChanged: boolean }

/** The parts of a lab file that bear on what an instrument does. */
const HARDWARE_KEYS = ['instruments', 'mcpServers', 'limits', 'interlocks']

/** Compares the instruments with the run's last readbacks, and starts tracking what it didn't. */
export async function lookAround(run: ActiveRun): Promise<Changed & { readonly present: Values }> {
  const { store, toolbox } = run.services

  // A shutter that Stop closed matters to a run, whichever instrument it belongs to.
  const { safeValues } = toolbox
  const watched = toolbox.parameters.filter(({ id, instrument }) => {
    return !run.isNumerical || run.instruments.includes(instrument) || id in safeValues
  })
  const present = await unlessAborted(snapshotOf(watched.filter(isWritable)), run.halted)
  const positions = store.positions.of(run.id)
  const differences: Difference[] = []
  const untracked: Position[] = []

  for (const [id, now] of Object.entries(present)) {
    const parameter = toolbox.parameter(id)
    const was = positions.find((position) => position.parameter === id)?.latest ?? null

    if (was === null) untracked.push({ parameter: id, origin: now, latest: now })
    else if (!agrees(parameter, now, was)) {
      differences.push({ parameter: id, unit: parameter.unit, was, now })
    }
  }

  if (untracked.length > 0) {
    // A conversation commits its model's reply before it acts, and these can ride with that.
    const track = () => store.positions.track(run.id, untracked)
    if (run.workflow.opening) store.defer(track)
    else track()
  }
  if (positions.length === 0 && untracked.length > 0) acceptLab(run)
  return { differences, labChanged: hasLabChanged(run), present }
}

/** Takes the instruments as they now are to be where the run left them. */
export function acceptChanges(run: ActiveRun, { differences }: Changed): void {
  const { store } = run.services
  const values = Object.fromEntries(differences.map(({ parameter, now }) => [parameter, now]))
  const runs = run.sponsors.map((sponsor) => sponsor.run)

  store.commit(() => {
    store.positions.update(runs, values)
    acceptLab(run)
  })
}

/** Empty if nothing has changed. */
export function describeChanges({ differences, labChanged }: Changed): string {
  const sentences = differences.map(({ parameter, unit, was, now }) => {
    return `${parameter} was ${formatValue(was, unit)} and is now ${formatValue(now, unit)}.`
  })
  if (labChanged) sentences.push("The lab file's instruments or limits have changed.")
  return sentences.length > 0 ? `Changed from outside this run: ${sentences.join(' ')}` : ''
}

function hasLabChanged(run: ActiveRun): boolean {
  const { store, lab } = run.services
  const { lastLab } = store.runs.get(run.id)
  if (lastLab === lab.id) return false

  const [before, now] = [store.lab(lastLab), store.lab(lab.id)]
  return HARDWARE_KEYS.some((key) => !isDeepStrictEqual(before[key], now[key]))
}

function acceptLab(run: ActiveRun): void {
  const { store, lab } = run.services
  for (const { id, lastLab } of withParents(store, run.id)) {
    if (lastLab !== lab.id) store.runs.update(id, { lastLab: lab.id })
  }
}
