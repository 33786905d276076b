/** The parts of a run's record that stay short however long the run is. */
import { useMemo } from 'react'
import type { BoardWrite, Checkpoint, Run } from '../../main/store/records.ts'
import { api } from './api.ts'
import { emptyMirror, type Mirror, merge, mergeAll } from './mirror.ts'
import { useEngine } from './state.ts'
import { useFollowed } from './use-followed.ts'

export function useChildren(run: number): Run[] {
  const runs = useEngine(({ rows }) => rows.runs)
  return useMemo(() => runs.filter(({ parent }) => parent === run), [runs, run])
}

/** Of a run that is running, or whose timeline has been shown. */
export function useLatestCheckpoint(run: number): Checkpoint | undefined {
  const checkpoints = useEngine(({ rows }) => rows.checkpoints)
  return useMemo(() => checkpoints.filter((row) => row.run === run).at(-1), [checkpoints, run])
}

/** Notes and named checkpoints. A flow also has its log, and its latest checkpoint. */
export function useLandmarks({ id: run, presentation }: Run) {
  const isFlow = presentation.shownAs === 'flow'

  return useFollowed<Mirror>(run, {
    async load(signal) {
      const asked = [api.landmarks({ run }, { signal }), api.outline({ run }, { signal })]
      return merge(emptyMirror, await Promise.all(asked))
    },
    follow(held, { seq, remarks, checkpoints, messages }) {
      const isOwn = (row: { readonly run: number }) => row.run === run
      const matters = (row: Checkpoint) =>
        held.checkpoints.has(row.id) || (isOwn(row) && (isFlow || row.name !== null))

      const news = {
        remarks: remarks.filter(isOwn),
        checkpoints: checkpoints.filter(matters),
        messages: isFlow ? messages.filter(isOwn) : [],
      }
      return merge(held, [{ seq, ...news }])
    },
  })
}

export function useBoardWrites(run: number): BoardWrite[] {
  const { value } = useFollowed<Mirror>(run, {
    async load(signal) {
      const pages = await api.rows({ run, kinds: ['boardWrites'] }, { signal })
      return mergeAll(emptyMirror, pages)
    },
    follow: (held, { seq, boardWrites }) =>
      merge(held, [{ seq, boardWrites: boardWrites.filter(({ board }) => board === run) }]),
  })
  return useMemo(() => value?.boardWrites.values() ?? [], [value])
}
