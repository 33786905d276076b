/** What has changed on the instruments, or in the lab file, behind a run's back. */
import { isDeepStrictEqual } from 'node:util'
import { formatValue } from '../../../common/frames/units.ts'
import { unlessAborted } from '../../../common/signals.ts'
import type { Value } from '../../../instruments/contract.ts'
import { agrees, isWritable, type LabParameter } from '../../executor/lab-parameter.ts'
import { lastValuesOf, snapshotOf } from '../../executor/snapshot.ts'
import { withParents } from '../../store/lineage.ts'
import type { Position } from '../../store/positions.ts'
import type { Difference, Values } from '../../store/records.ts'
import type { ActiveRun } from '../active-run.ts'
import { isNoise } from './noise.ts'

export type Changed = { readonly differences: readonly Difference[]; readonly labChanged: boolean }

/** The parts of a lab file that bear on what an instrument does. */
const HARDWARE_KEYS = ['instruments', 'mcpServers', 'limits', 'interlocks']

/** The settings that a run depends on even if it never sets them. */
const OPTICS = /^(z|focus|exposure)$/i

/** Compares the instruments with the run's last readbacks, and starts tracking what it didn't. */
export async function lookAround(run: ActiveRun): Promise<Changed & { readonly present: Values }> {
  const { store } = run.services
  const positions = store.positions.latest(run.id)
  const isNew = store.positions.of(run.id).length === 0
  const isGlance = run.isNumerical && (isNew || run.hasOnlySlept)

  const watched = watchedBy(run)
  const reading = isGlance ? glance(run, watched) : snapshotOf(watched)
  const present = await unlessAborted(reading, run.halted)
  const differences = await unlessAborted(realDifferences(run, positions, present), run.halted)
  run.writesSeen = new Map(watched.map(({ id, last }) => [id, last.writes]))

  const hasTracked = track(run, present)
  if (isNew && hasTracked) acceptLab(run)
  return { differences, labChanged: hasLabChanged(run), present }
}

/** A shutter that Stop closed matters to a run, whichever instrument it belongs to. */
export function watchedBy(run: ActiveRun): LabParameter[] {
  const { parameters, safeValues } = run.services.toolbox

  return parameters.filter(isWritable).filter(({ id, instrument }) => {
    return !run.isNumerical || run.instruments.includes(instrument) || id in safeValues
  })
}

/** Waits only for what the run depends on. The rest count as they were last read. */
async function glance(run: ActiveRun, watched: readonly LabParameter[]): Promise<Values> {
  const { store, toolbox } = run.services
  const axes = toolbox.imagers.flatMap((imager) => Object.values(imager.axes ?? {}))
  const isNeeded = (each: LabParameter) =>
    run.uses.includes(each.id) || axes.includes(each) || OPTICS.test(each.name)
  const others = watched.filter((each) => !isNeeded(each))

  const began = performance.now()
  const needed = await snapshotOf(watched.filter(isNeeded))
  await toolbox.reader.refreshBriefly(others)
  if (run.hasOnlySlept) return { ...lastValuesOf(others), ...needed }

  // What a new run finds is its starting point, so an old reading won't do. The rest come later.
  const fresh = () => lastValuesOf(others.filter(({ last }) => last.isSince(began)))
  void toolbox.reader.refresh(others).then(() => store.defer(() => trackNew(run, fresh())))
  return { ...fresh(), ...needed }
}

/** What is only noise becomes the run's last readback. */
async function realDifferences(run: ActiveRun, before: Values, present: Values) {
  const { store, toolbox } = run.services

  async function judge([id, now]: [string, Value]): Promise<Difference[]> {
    const [parameter, was] = [toolbox.parameter(id), before[id]]
    if (was === undefined || agrees(parameter, now, was)) return []

    const difference = { parameter: id, unit: parameter.unit, was, now }
    const isUntouched = run.writesSeen?.get(id) === parameter.last.writes
    const isUsed = run.uses.includes(id) || id in toolbox.safeValues
    if (!(await isNoise(parameter, difference, { isUsed, isUntouched }))) return [difference]

    if (!isUsed) store.positions.update([run.id], { [id]: now })
    return []
  }
  return (await Promise.all(Object.entries(present).map(judge))).flat()
}

/** Returns whether any of these was not yet tracked. */
function track(run: ActiveRun, present: Values): boolean {
  const { store } = run.services
  const untracked = untrackedIn(run, present)
  if (untracked.length === 0) return false

  // A conversation commits its model's reply before it acts, and these can ride with that.
  const write = () => store.positions.track(run.id, untracked)
  if (run.workflow.opening) store.defer(write)
  else write()
  return true
}

function trackNew(run: ActiveRun, present: Values): void {
  const { positions } = run.services.store
  const isNew = ({ parameter }: Position) => !positions.find(run.id, parameter)
  positions.track(run.id, untrackedIn(run, present).filter(isNew))
}

function untrackedIn(run: ActiveRun, present: Values): Position[] {
  const known = run.services.store.positions.latest(run.id)

  return Object.entries(present)
    .filter(([parameter]) => !(parameter in known))
    .map(([parameter, now]) => ({ parameter, origin: now, latest: now }))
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
  const sentences = differences.map(({ parameter, unit, was, now, isGuess }) => {
    const before = `${isGuess ? 'may have been' : 'was'} ${formatValue(was, unit)}`
    return `${parameter} ${before} and is now ${formatValue(now, unit)}.`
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
