import './export-dialog.css'
import { Download } from 'lucide-react'
import { type SubmitEvent, useEffect, useState } from 'react'
import type { ExportFormat } from '../../common/export-formats.ts'
import { counted } from '../../common/text/counted.ts'
import { damageLines } from '../../common/text/damage-lines.ts'
import type { ExportPlace, ServedExport } from '../../main/server/exports.ts'
import { api } from '../engine/api.ts'
import { useRequest } from '../engine/use-request.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Problem } from '../ui/problem.tsx'
import { FormatChoice } from './format-choice.tsx'

const OF_A_RUN =
  'Its images, measurements as CSV and NeXus, the full record and a report. None needs Fiducial ' +
  'to be read. A run that is under way goes on.'

const BY_HAND = 'All of this experiment, with a list of them and the record of each call.'

/** With no `run`, it exports the images that were taken by hand. */
export function ExportDialog({ run, onClose }: { run?: number; onClose: () => void }) {
  const [place, setPlace] = useState<ExportPlace>()
  const [typed, setTyped] = useState<string>()
  const [chosen, setChosen] = useState<ExportFormat>()
  const [made, setMade] = useState<ServedExport>()
  const { attempt, pending, problem } = useRequest()

  // Without a suggestion, the operator types a folder.
  useEffect(() => void api.exportPlace({ run }).then(setPlace, () => {}), [run])

  const folder = typed ?? place?.folder ?? ''
  const computer = place?.computer ?? "Fiducial's computer"
  const format = chosen ?? place?.format ?? 'frames'
  const isReady = !pending && folder.trim() !== ''

  function submit(event: SubmitEvent) {
    event.preventDefault()
    if (isReady)
      attempt(async () => setMade(await api.export({ run, folder: folder.trim(), format })))
  }

  return (
    <Dialog title={run ? `Export run ${run}` : 'Export the images taken by hand'} onClose={onClose}>
      <form className="export" onSubmit={submit} hidden={made !== undefined}>
        <p className="muted">{run ? OF_A_RUN : BY_HAND}</p>
        <label>
          A new or empty folder on {computer}
          <input
            className="field"
            value={folder}
            readOnly={pending}
            spellCheck={false}
            onChange={(event) => setTyped(event.target.value)}
          />
        </label>
        <FormatChoice value={format} disabled={pending} onChange={setChosen} />
        <Problem text={problem} />
        <button type="submit" className="button primary" aria-disabled={!isReady}>
          {pending ? 'Exporting…' : 'Export'}
        </button>
      </form>

      <div role="status">{made && <Outcome made={made} computer={computer} />}</div>
    </Dialog>
  )
}

function Outcome({ made, computer }: { made: ServedExport; computer: string }) {
  const stacks = made.format === 'frames' ? '' : ` in ${counted(made.stacks.length, 'stack')}`
  const frames = counted(made.frames, 'frame') + stacks
  const what = made.report ? `${frames} and ${counted(made.measurements, 'measurement')}` : frames

  return (
    <div className="export">
      <p>
        Exported {what} to this folder on {computer}:
      </p>
      <code>{made.folder}</code>
      {damageLines(made.damaged.map(({ reason }) => reason)).map((line) => (
        <Problem key={line} text={line} />
      ))}
      <p className="muted">
        {made.report &&
          made.status !== 'completed' &&
          'The run is unfinished, and the report says so. '}
        {made.missing > 0 &&
          `Marked as missing, and listed in planes.csv: ${counted(made.missing, 'plane')}. `}
        {made.report && 'Begin with report.html. '}
        If you are at another computer, download a copy.
      </p>
      <a className="button" href={made.download} download ref={takeFocus}>
        <Download />
        Download as zip
      </a>
    </div>
  )
}

/** The button that had the focus is gone. If the operator has moved on, the focus stays there. */
function takeFocus(link: HTMLElement | null): void {
  const { activeElement, body } = document
  const isInDialog = link?.closest('[role="dialog"]')?.contains(activeElement)
  if (activeElement === body || isInDialog) link?.focus()
}
