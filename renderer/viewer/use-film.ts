import { useMemo } from 'react'
import { api } from '../engine/api.ts'
import { useEngine } from '../engine/state.ts'
import { useFollowed } from '../engine/use-followed.ts'
import { isManual } from '../runs/run-kinds.ts'

/** The ids of the frames of the run on screen, the operator's own, and the latest of all. */
export function useFilm(run: number | undefined) {
  const frames = useEngine((engine) => engine.rows.frames)
  const runs = useEngine((engine) => engine.rows.runs)
  const { value: ofRun, problem } = useFollowed<readonly number[]>(run, {
    load: async (signal) => (run === undefined ? [] : api.frameIds({ run }, { signal })),
    follow(ids, changes) {
      const taken = changes.frames.filter((frame) => frame.run === run).map(({ id }) => id)
      return taken.length > 0 ? joined(ids, taken) : ids
    },
  })

  const film = useMemo(() => {
    const acquired = frames.filter((frame) => frame.run !== null)
    const others = acquired.filter((frame) => {
      const taker = frame.run === null ? undefined : runs.get(frame.run)
      return (taker && isManual(taker)) || frame === acquired.at(-1)
    })

    const ids = others.map(({ id }) => id)
    return joined(ofRun ?? [], ids)
  }, [frames, runs, ofRun])

  return { film, problem }
}

/** In rising order, and each once. */
function joined(ids: readonly number[], more: readonly number[]): number[] {
  const all = ids.concat(more).sort((a, b) => a - b)
  return all.filter((id, at) => id !== all[at - 1])
}
