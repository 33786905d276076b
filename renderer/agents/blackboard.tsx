import './agents.css'
import { Presentation } from 'lucide-react'
import { useMemo, useState } from 'react'
import { counted } from '../../common/text/counted.ts'
import type { BoardWrite } from '../../main/store/records.ts'
import { useCommands } from '../palette/commands.ts'
import { showRun } from '../screen.ts'
import { Dialog } from '../ui/dialog.tsx'
import { moment } from '../ui/wording.ts'

/** A longer value is spread over several lines. */
const LONGEST_LINE = 64

/** A line that names what a flow's agents have written, and opens the values. */
export function Blackboard({ writes }: { writes: readonly BoardWrite[] }) {
  const [open, setOpen] = useState(false)
  const byKey = useMemo(() => [...Map.groupBy(writes, ({ key }) => key)], [writes])
  const keys = byKey.map(([key, versions]) => `${key} v${versions.at(-1)?.version}`)

  const show = () => setOpen(true)
  useCommands([{ id: 'run.blackboard', title: 'Show the blackboard', group: 'Runs', run: show }])

  return (
    <>
      <button type="button" className="row small board-line" aria-haspopup="dialog" onClick={show}>
        <Presentation /> Blackboard{' '}
        <span className="muted truncate figures">{keys.join(' · ')}</span>
      </button>

      {open && (
        <Dialog title="Blackboard" onClose={() => setOpen(false)}>
          {byKey.map(([key, versions]) => (
            <Value key={key} name={key} versions={versions} />
          ))}
        </Dialog>
      )}
    </>
  )
}

function Value({ name, versions }: { name: string; versions: readonly BoardWrite[] }) {
  const [showsEarlier, setShowsEarlier] = useState(false)
  const earlier = versions.length - 1
  const shown = showsEarlier ? versions.toReversed() : versions.slice(-1)

  return (
    <section className="board-value stack" aria-label={name}>
      <div className="row">
        <h3 className="truncate grow">{name}</h3>
        {earlier > 0 && (
          <button
            type="button"
            className="link small"
            aria-expanded={showsEarlier}
            onClick={() => setShowsEarlier(!showsEarlier)}
          >
            {counted(earlier, 'earlier version')}
          </button>
        )}
      </div>
      {shown.map((write) => (
        <Version key={write.id} write={write} />
      ))}
    </section>
  )
}

function Version({ write }: { write: BoardWrite }) {
  const { version, author, run, at, value } = write
  const line = JSON.stringify(value)

  return (
    <article aria-label={`Version ${version}`}>
      <p className="muted small figures">
        Version {version} · {moment(at)} ·{' '}
        <button type="button" className="link" onClick={() => showRun(run)}>
          {author}, in #{run}
        </button>
      </p>
      <pre>{line.length <= LONGEST_LINE ? line : JSON.stringify(value, null, 2)}</pre>
    </article>
  )
}
