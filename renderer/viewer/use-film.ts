/** Which frames the viewer steps through: those of the run on screen, or those taken by hand. */
import type { FrameRecord, Run } from '../../main/store/records.ts'
import { api } from '../engine/api.ts'
import { onChanges, useEngine } from '../engine/state.ts'
import { useFollowed } from '../engine/use-followed.ts'
import { usePaced } from '../engine/use-paced.ts'
import { isManual } from '../runs/run-kinds.ts'
import { type Reel, useScreen } from '../screen.ts'
import { hasAxes, useLatestIndexed } from './stack/use-stack.ts'
import { useViewer } from './viewer-state.ts'

const NONE: readonly number[] = []
const KEY = 'reel'

export function useFilm(run: Run | undefined) {
  const wanted = useScreen((screen) => screen.reel)
  const pinned = useScreen((screen) => screen.frame)
  const withAids = useViewer((viewer) => viewer.showsAids) && hasAxes(run)

  // A run with axes has sliders, which need no list of its frames.
  const isListed = withAids || !hasAxes(run)
  const own = useFrameIds(isListed ? run?.id : undefined, withAids)
  const indexed = useLatestIndexed(run)
  const byHand = useFrameIds('hand', false)
  const helping = useHelpersFrame(isListed ? run : undefined)

  const reels = { run: own.value ?? NONE, hand: byHand.value ?? NONE }
  const holder = [wanted, 'run', 'hand'] as const
  // A conversation that has no frames yet is likely to be about the last one taken by hand.
  const isBare = !run || (run.policy.ledBy === 'model' && own.value?.length === 0)
  const unpinned = isBare ? 'hand' : byHand.value?.length === 0 ? 'run' : wanted
  const reel = holder.find((each) => pinned !== null && reels[each].includes(pinned)) ?? unpinned

  const film = usePaced(reels[reel])
  const listed = reel === 'run' && helping > (reels.run.at(-1) ?? 0) ? helping : film.at(-1)
  const latest = reel === 'run' && !isListed ? indexed.value?.id : listed
  return {
    reel,
    film,
    current: pinned ?? latest,
    indexed: indexed.value ?? undefined,
    isBare,
    takenByHand: reels.hand.length,
    isLoading: own.isLoading || indexed.isLoading || byHand.isLoading,
    problem: own.problem ?? indexed.problem ?? byHand.problem,
  }
}

/** The viewer turns to whichever reel gets a frame, and a reload leaves it where it was. */
export function followFrames(): void {
  const stopWaiting = useEngine.subscribe(({ lab, rows }) => {
    if (!lab) return

    stopWaiting()
    const kept = sessionStorage.getItem(KEY) as Reel | null
    turnTo(kept ?? reelOf(rows.frames.values().at(-1)))
    useScreen.subscribe(({ reel }) => sessionStorage.setItem(KEY, reel))
  })

  onChanges((batches) => {
    const reels = batches.flatMap(({ frames }) => frames.flatMap((frame) => reelOf(frame) ?? []))
    if (useScreen.getState().frame === null) turnTo(reels.at(-1))
  })
}

function turnTo(reel: Reel | undefined): void {
  if (reel && reel !== useScreen.getState().reel) useScreen.setState({ reel })
}

function reelOf(frame: FrameRecord | undefined): Reel | undefined {
  const takers = takersOf(frame)
  if (takers.some(({ id }) => id === useScreen.getState().run)) return 'run'
  return takers.some(isManual) ? 'hand' : undefined
}

/** In rising order. */
function useFrameIds(taker: number | 'hand' | undefined, withAids: boolean) {
  const run = taker === 'hand' ? undefined : taker

  return useFollowed<readonly number[]>(taker && `${taker} ${withAids}`, {
    async load(signal) {
      const packed = await api.packedFrameIds({ run, withAids }, { signal })
      return [...new Uint32Array(await packed.arrayBuffer())]
    },
    follow(ids, { frames }) {
      const taken = frames
        .filter((frame) => belongsTo(takersOf(frame), run, withAids))
        .map(({ id }) => id)
      if (taken.length === 0) return ids

      const areNewer = taken.every((id, at) => id > (taken[at - 1] ?? ids.at(-1) ?? 0))
      return areNewer ? ids.concat(taken) : [...new Set([...ids, ...taken])].sort((a, b) => a - b)
    },
  })
}

/** As the engine lists them: what a numerical workflow's children take only helps it to aim. */
function belongsTo(takers: readonly Run[], run: number | undefined, withAids: boolean): boolean {
  if (run === undefined) return takers.some(isManual)

  const depth = takers.findIndex(({ id }) => id === run)
  const above = takers.slice(1, depth + 1)
  return depth >= 0 && above.every(({ policy }) => withAids || policy.approval !== 'up-front')
}

/** While a run is under way, the latest frame below it, such as one of a survey's autofocus. */
function useHelpersFrame(run: Run | undefined): number {
  return useEngine(({ rows }) => {
    const latest = run?.status === 'running' ? rows.frames.values().at(-1) : undefined
    return latest && takersOf(latest).some(({ id }) => id === run?.id) ? latest.id : 0
  })
}

/** The run that took a frame, then its parent, and so on up. */
function takersOf(frame: FrameRecord | undefined): Run[] {
  const { runs } = useEngine.getState().rows
  const upFrom = (id: number | null): Run[] => {
    const run = id === null ? undefined : runs.get(id)
    return run ? [run, ...upFrom(run.parent)] : []
  }
  return upFrom(frame?.run ?? null)
}
