import { useMemo } from 'react'
import { useEngine, useLab } from '../engine/state.ts'
import { useFrame } from '../engine/use-frame.ts'
import { usePositions } from '../map/use-positions.ts'
import { useScreen } from '../screen.ts'
import { useViewer } from '../viewer/viewer-state.ts'
import type { LabState } from './schema/subject.ts'

/** What forms are filled from. It follows the instruments. */
export function useLabState(): LabState {
  const lab = useLab()
  const readbacks = useEngine((engine) => engine.readbacks)
  const { positions } = usePositions()
  const known = useEngine((engine) => engine.rows.frames)
  const { frame: picked } = useFrame(useScreen((screen) => screen.frame) ?? undefined)
  const shown = useViewer((viewer) => viewer.current) ?? picked

  const frames = useMemo(() => {
    const others = known.filter(({ id }) => id !== shown?.id).reverse()
    return shown ? [shown, ...others] : others
  }, [known, shown])

  return useMemo(() => ({ lab, readbacks, frames, positions }), [lab, readbacks, frames, positions])
}
