/** Why a run has no frame at some index. */
import { isPlanned } from '../../../common/frames/planned.ts'
import type { FrameRecord, Run } from '../../store/records.ts'
import type { Series } from '../series.ts'
import type { Absence } from './stack.ts'

type Index = FrameRecord['index']

export type Absences = {
  /** From 0. It may be one in which every site failed. */
  readonly lastRound: number
  /** `site` is the label of the index's site. */
  why(index: Index, site: unknown): Absence
}

/** `last` is the index of its latest frame, spoiled or not. */
export function absencesOf(run: Run | undefined, series: readonly Series[], last: Index): Absences {
  const { frames: plan, drift } = run?.presentation ?? {}
  const keepsLog = drift?.kind === 'sites'
  const { marks, lastRound } = visitsIn(
    keepsLog ? series.filter((it) => it.run.id === run?.id) : [],
  )

  function isAhead(index: Index): boolean {
    if (run?.status === 'completed') return false
    if ((last.round ?? last.site) === undefined) return true

    const distances = (plan?.axes ?? []).map((axis) => (index[axis] ?? 0) - (last[axis] ?? 0))
    return Number(distances.find((distance) => distance !== 0)) > 0
  }

  function why(index: Index, site: unknown): Absence {
    if (plan && !isPlanned(plan, index)) return 'skipped'

    const isMarked = marks.get(`${site} ${index.round}`)
    if (isMarked) return 'failed'
    if (isAhead(index)) return 'not reached'

    const isLatest = index.site === last.site && index.round === last.round
    const wasPassedOver = keepsLog && index.site !== undefined && isMarked === undefined
    return wasPassedOver && !isLatest ? 'dropped' : 'failed'
  }
  return { lastRound, why }
}

/** For each site and round that was visited, whether anything went wrong. */
function visitsIn(series: readonly Series[]) {
  const marks = new Map<string, boolean>()
  let lastRound = 0

  for (const { read } of series) {
    for (const { values, mark } of read()) {
      const named = (wanted: string) => values.find(({ name }) => name === wanted)?.value
      const [site, round] = [named('site'), Number(named('round')) - 1]
      if (site === undefined || Number.isNaN(round)) continue

      const key = `${site} ${round}`
      marks.set(key, marks.get(key) || mark !== null)
      lastRound = Math.max(lastRound, round)
    }
  }
  return { marks, lastRound }
}
