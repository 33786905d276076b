import { FolderDown } from 'lucide-react'
import { useState } from 'react'
import { useCanOperate } from '../engine/state.ts'
import { ExportDialog } from '../export/export-dialog.tsx'
import { useCommands } from '../palette/commands.ts'
import { type Reel, showReel } from '../screen.ts'
import { Segmented } from '../ui/segmented.tsx'

const EXPORT = 'Export the images taken by hand'

type Props = { run: number | undefined; reel: Reel; takenByHand: number }

/** Says whose frames are on screen, and leads to the operator's own. */
export function ReelChoice({ run, reel, takenByHand }: Props) {
  const canOperate = useCanOperate()
  const [isExporting, setExporting] = useState(false)
  const names = { run: `Run ${run}`, hand: `By hand (${takenByHand})` }

  const open = () => setExporting(true)
  useCommands(canOperate ? [{ id: 'export own', title: EXPORT, group: 'Viewer', run: open }] : [])

  return (
    <div className="reel-choice row small">
      {run === undefined ? (
        <span className="muted">By hand</span>
      ) : (
        <Segmented
          label="Frames of"
          options={[names.run, names.hand]}
          value={names[reel]}
          onChange={(name) => showReel(name === names.run ? 'run' : 'hand')}
        />
      )}
      {canOperate && reel === 'hand' && (
        <button
          type="button"
          className="button quiet"
          aria-label={EXPORT}
          title={EXPORT}
          onClick={open}
        >
          <FolderDown />
        </button>
      )}
      {isExporting && <ExportDialog onClose={() => setExporting(false)} />}
    </div>
  )
}
