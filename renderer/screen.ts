/** What this window is looking at. The engine knows nothing of it. */
import { create } from 'zustand'
import type { Index } from '../main/store/frame-index.ts'
import type { Run } from '../main/store/records.ts'
import { hasMessage, noteField, useDraft } from './composer/draft.ts'
import type { Table } from './engine/mirror.ts'
import { useEngine } from './engine/state.ts'
import { closeForm } from './forms/open-form.ts'
import { isManual, openingRun, takesMessages } from './runs/run-kinds.ts'
import { useViewer } from './viewer/viewer-state.ts'

/** The frames of the run on screen, or those that the operator took by hand. */
export type Reel = 'run' | 'hand'

type Screen = {
  /** Null shows the things to try. */
  readonly run: number | null
  readonly reel: Reel
  /** Null follows the latest frame. */
  readonly frame: number | null
  /** Where the sliders have been moved to, among the frames that share the axes of `frame`. */
  readonly index: Index | null
  /** The axis along which that is being played. */
  readonly playing: string | null
  /** The call to bring into view in the timeline. Each asking is a new object. */
  readonly sought: { readonly call: number; readonly step: number } | null
}

const LATEST = { frame: null, index: null, playing: null }

export const useScreen = create<Screen>(() => ({
  run: null,
  reel: 'run',
  ...LATEST,
  sought: null,
}))

export function showRun(run: number | null): void {
  useScreen.setState({ run, reel: 'run', ...LATEST, sought: null })
}

export function showCall(run: number | null, call: number, step: number): void {
  useScreen.setState({ run, reel: 'run', ...LATEST, sought: { call, step } })
}

export function showReel(reel: Reel): void {
  useScreen.setState({ reel, ...LATEST })
}

export function showFrame(frame: number | null): void {
  useScreen.setState({ ...LATEST, frame })
}

export function showPlace(frame: number | null, index: Index, playing: string | null): void {
  useScreen.setState({ frame, index, playing })
}

export function useRunOnScreen() {
  const id = useScreen((screen) => screen.run)
  return useEngine((engine) => (id === null ? undefined : engine.rows.runs.get(id)))
}

/** Opens on the run that matters most, and fills an empty screen with one started elsewhere. */
export function followRuns(): void {
  useEngine.subscribe(({ rows, lab }, before) => {
    const isSameDatabase = lab?.database === before.lab?.database
    if (!isSameDatabase) forgetIds()
    if (rows.runs === before.rows.runs || useScreen.getState().run !== null) return

    const all = [...rows.runs.values()]
    const arrived = all.filter((run) => !before.rows.runs.has(run.id) && !isManual(run))
    const run = openingRun(isSameDatabase ? arrived : all)
    if (run && !(isSameDatabase && wouldTakeDraft(run))) showRun(run.id)
  })

  useEngine.subscribe(({ rows }, before) => {
    if (rows.runs !== before.rows.runs) followQueue(rows.runs, before.rows.runs)
  })
}

/** Whoever was watching a run to its end goes on to the one that the queue begins next. */
function followQueue(runs: Table<Run>, before: Table<Run>): void {
  const { run: id, frame } = useScreen.getState()
  if (id === null || frame !== null) return
  if (before.get(id)?.status !== 'running' || runs.get(id)?.status !== 'completed') return

  const [next] = runs.filter((run) => run.status === 'running' && Boolean(before.get(run.id)?.turn))
  const isWriting = noteField(id) in useDraft.getState().fields || wouldTakeDraft(runs.get(id))
  if (next && !isWriting && !wouldTakeDraft(next)) showRun(next.id)
}

/** A message goes to the conversation on screen, which mustn't change by itself meanwhile. */
function wouldTakeDraft(run: Run | undefined): boolean {
  return run !== undefined && takesMessages(run) && hasMessage(useDraft.getState())
}

/** In another database the same ids mean other runs and frames. */
function forgetIds(): void {
  showRun(null)
  closeForm()
  useDraft.setState({ frames: [], fields: {} })
  useViewer.setState({ reference: null })
}
