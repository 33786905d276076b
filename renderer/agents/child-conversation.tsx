import './agents.css'
import { Bot, ChevronRight } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import type { Run } from '../../main/store/records.ts'
import { useChildren } from '../engine/use-run-rows.ts'
import { StatusOfRun } from '../runs/status-of-run.tsx'
import { showRun } from '../screen.ts'
import { type Entry, entriesOf } from '../timeline/entries.ts'
import { Tail } from '../timeline/tail.tsx'
import { useSteps } from '../timeline/use-steps.ts'
import { Problem } from '../ui/problem.tsx'
import { withSymbols } from '../ui/wording.ts'

/** Unlike the timeline around them, these are all drawn at once. */
const MOST_ENTRIES = 200

type Props = { run: Run; draw(entry: Entry): ReactNode }

/** A child conversation as one line, which unfolds in its parent's timeline. */
export function ChildConversation({ run, draw }: Props) {
  const [open, setOpen] = useState(false)
  const name = run.presentation.agent ?? run.workflow
  const task = run.title
    .split(': ')
    .filter((part) => part !== name)
    .join(': ')

  return (
    <article className="entry call" aria-label={`Conversation of ${name}`}>
      <button
        type="button"
        className="call-line"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <ChevronRight />
        <span className="row grow agent-line">
          <Bot /> <strong className="truncate">{name}</strong>
          <span className="muted truncate grow">{withSymbols(task)}</span>
        </span>
        <StatusOfRun run={run} />
      </button>
      {open && <Transcript run={run} draw={draw} />}
    </article>
  )
}

function Transcript({ run, draw }: Props) {
  const { value: steps, isLoading, problem } = useSteps(run)
  const children = useChildren(run.id)
  const entries = useMemo(
    () => (steps ? entriesOf(steps, children) : []).filter(({ kind }) => kind !== 'checkpoint'),
    [steps, children],
  )
  const isCut = entries.length > MOST_ENTRIES || Boolean(steps?.from)

  return (
    <div className="child-entries" aria-busy={isLoading}>
      <Problem text={problem} />
      {isCut && <p className="entry muted small">Only its end is shown here.</p>}
      {entries.slice(-MOST_ENTRIES).map(draw)}
      <Tail run={run} inbox={steps?.rows.inbox.values() ?? []} />
      {run.error && <p className="entry warning">{run.error}</p>}
      <p className="entry">
        <button type="button" className="link small" onClick={() => showRun(run.id)}>
          Open run #{run.id}
        </button>
      </p>
    </div>
  )
}
