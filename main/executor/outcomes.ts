import { isLiveView } from '../../common/text/live-text.ts'
import type { StagedFrame } from '../store/frame-table.ts'
import { withParents } from '../store/lineage.ts'
import type { Call, Values } from '../store/records.ts'
import type { StagedSpectrum } from '../store/spectra.ts'
import type { Store } from '../store/store.ts'
import { askAbout, confirmSet } from './doubts.ts'
import { closeAfterCrash } from './live/live-record.ts'
import { outcomeOfSeries } from './series.ts'
import { type Ending, ended } from './supervise.ts'
import type { Toolbox } from './toolbox.ts'

/** How a call ended, with all that it brought back. */
export type Findings = Ending & {
  readonly readbacks: Values
  readonly frames: readonly StagedFrame[]
  readonly spectra?: readonly StagedSpectrum[]
  readonly spoiled?: boolean
}

/** What a trip or the safe state makes of a call. A move that had arrived, or a doubt, stays as it is. */
export function spoil(found: Findings, why: string, isMeasuring: boolean): Findings {
  if (found.status === 'stopped') return { ...found, reason: why, frames: [], spoiled: true }
  if (!isMeasuring || found.status === 'in-doubt') return found

  const frames = found.frames.map((frame) => ({
    ...frame,
    labels: { ...frame.labels, spoiled: why },
  }))
  return { ...found, status: 'failed', reason: `Spoiled. ${why}`, frames, spoiled: true }
}

/** Clears up a doubt about a set, if a readback can. */
export async function reconsider(toolbox: Toolbox, call: Call, found: Findings): Promise<Findings> {
  const readbacks = found.status === 'in-doubt' ? await confirmSet(toolbox, call) : undefined
  if (!readbacks) return found

  const named = Object.entries(readbacks).map(([id, value]) => [toolbox.parameter(id).name, value])
  const reason = `${found.reason} A readback then showed that it had arrived.`
  return { status: 'succeeded', result: Object.fromEntries(named), reason, readbacks, frames: [] }
}

/** Commits an act's outcome together with its frames, its readbacks and any question it raises. */
export function commitOutcome(store: Store, toolbox: Toolbox, call: Call, found: Findings): Call {
  const { status, readbacks } = found
  const runs = withParents(store, call.run).map(({ id }) => id)

  return store.commit(() => {
    if (status !== 'succeeded') store.positions.forget(runs, parametersMovedBy(toolbox, call))
    store.positions.update(runs, readbacks)

    const ofSeries = call.result !== null && outcomeOfSeries(store.calls.get(call.id), found)
    const row = store.calls.update(call.id, { ...outcomeOf(store, found), ...ofSeries })
    if (status === 'in-doubt') askAbout(store, row)
    return row
  })
}

/** The fields that end a call's row. Call it inside that commit, since it inserts the frames. */
export function outcomeOf(store: Store, found: Findings) {
  const { status, result, reason, spoiled = false } = found
  const kept = status === 'succeeded' || spoiled ? found.frames : []
  const frames = kept.map((frame) => store.frames.insert(frame).id)
  if (result !== null) for (const spectrum of found.spectra ?? []) store.spectra.insert(spectrum)
  return { status, result, reason, spoiled, frames, endedAt: store.clock.now() }
}

/** Gives an outcome to each call that a dead engine left running. It only reads instruments. */
export async function recoverCalls(store: Store, toolbox: Toolbox): Promise<void> {
  const lost = ended('in-doubt', 'Fiducial went down while this was running.')

  for (const call of store.calls.where(`endedAt IS NULL AND status = 'started'`)) {
    if (isLiveView(call)) {
      closeAfterCrash(store, call)
      continue
    }
    const found = await reconsider(toolbox, call, { ...lost, readbacks: {}, frames: [] })
    commitOutcome(store, toolbox, call, found)
  }
}

function parametersMovedBy(toolbox: Toolbox, call: Call): string[] {
  const disturbed = toolbox.tools.find(({ name }) => name === call.tool)?.disturbs ?? []
  return [...call.moves.map(({ parameter }) => parameter), ...disturbed]
}
