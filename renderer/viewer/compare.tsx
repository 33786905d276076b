import { ArrowLeftRight, Columns2 } from 'lucide-react'
import type { FrameRecord } from '../../main/store/records.ts'
import { useFrame } from '../engine/use-frame.ts'
import { useCommands } from '../palette/commands.ts'
import { showFrame } from '../screen.ts'
import { Segmented } from '../ui/segmented.tsx'
import { COMPARISONS, useViewer } from './viewer-state.ts'

type Props = { frame: FrameRecord; film: readonly number[] }

/** Compares the latest frame with the one on screen or, if that is the latest, the one before. */
export function CompareButton({ frame, film }: Props) {
  const isComparing = useViewer((viewer) => viewer.reference !== null)
  const { frame: previous } = useFrame(film.at(-2))

  function toggle() {
    if (isComparing) return useViewer.setState({ reference: null })

    const isLatest = frame.id === film.at(-1)
    useViewer.setState({ reference: (isLatest && previous) || frame })
    showFrame(null)
  }

  const title = isComparing ? 'Stop comparing frames' : 'Compare two frames'
  useCommands([{ id: 'viewer compare', group: 'Viewer', title, run: toggle }])

  return (
    <button type="button" className="button quiet" aria-pressed={isComparing} onClick={toggle}>
      <Columns2 />
      Compare
    </button>
  )
}

export function CompareBar({ frame }: { frame: FrameRecord }) {
  const reference = useViewer((viewer) => viewer.reference)
  const comparison = useViewer((viewer) => viewer.comparison)
  if (!reference) return null

  function swap(reference: FrameRecord) {
    useViewer.setState({ reference: frame })
    showFrame(reference.id)
  }

  return (
    <div className="pane-bar compare-bar small">
      <span className="figures truncate grow">
        Against frame {reference.id}.{' '}
        <span className="muted">
          {comparison === 'difference' ? 'Red is more, blue is less.' : 'Pick the other below.'}
        </span>
      </span>
      <button type="button" className="button quiet" onClick={() => swap(reference)}>
        <ArrowLeftRight />
        Swap
      </button>
      <Segmented
        label="Comparison"
        options={COMPARISONS}
        value={comparison}
        onChange={(comparison) => useViewer.setState({ comparison })}
      />
    </div>
  )
}
