import { CornerDownRight, StickyNote, TriangleAlert } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { Measurement, Remark, Run } from '../../main/store/records.ts'
import { ChildConversation } from '../agents/child-conversation.tsx'
import { TaskEntry } from '../agents/task-entry.tsx'
import { StatusOfRun } from '../runs/status-of-run.tsx'
import { showRun } from '../screen.ts'
import { moment, withSymbols } from '../ui/wording.ts'
import { CallEntry } from './call-entry.tsx'
import { CheckpointEntry } from './checkpoint-entry.tsx'
import { type Entry, type Fold, keyOf } from './entries.ts'
import { FoldButton } from './fold-button.tsx'
import { MessageEntry } from './message-entry.tsx'
import { QuestionEntry } from './question-entry.tsx'

export const EntryView = memo(function EntryView(
  entry: Entry & { onInspect(checkpoint: number): void; onToggle?(fold: Fold): void },
) {
  switch (entry.kind) {
    case 'message':
      if (entry.row.step < 0) return <TaskEntry message={entry.row} />
      return <MessageEntry body={entry.row.body} />
    case 'call':
      return <CallEntry call={entry.row} />
    case 'question':
      return <QuestionEntry question={entry.row} />
    case 'checkpoint':
      return (
        <CheckpointEntry checkpoint={entry.row} onInspect={entry.onInspect}>
          {entry.fold && <FoldButton fold={entry.fold} onToggle={entry.onToggle} />}
        </CheckpointEntry>
      )
    case 'remark':
      return <RemarkEntry remark={entry.row} />
    case 'mark':
      return <MarkEntry point={entry.row} />
    case 'fold':
      return (
        <div className="entry call">
          <FoldButton fold={entry.row} onToggle={entry.onToggle} />
        </div>
      )
    case 'child':
      if (entry.row.policy.ledBy !== 'model') return <ChildEntry run={entry.row} />
      return <ChildConversation run={entry.row} draw={drawInChild} />
  }
})

/** A child's checkpoints aren't drawn in place, so there is none to inspect. */
function drawInChild(entry: Entry): ReactNode {
  return <EntryView key={keyOf(entry)} {...entry} onInspect={() => {}} />
}

function RemarkEntry({ remark }: { remark: Remark }) {
  return (
    <article className="entry" aria-label="Note">
      <div className="remark">
        <p className="row muted small figures">
          <StickyNote /> Note · {moment(remark.at)}
        </p>
        <p>{remark.text}</p>
      </div>
    </article>
  )
}

/** A point or a visit that is in doubt. */
function MarkEntry({ point }: { point: Measurement }) {
  return (
    <p className="entry row warning">
      <TriangleAlert /> {withSymbols(point.mark ?? '')}
    </p>
  )
}

function ChildEntry({ run }: { run: Run }) {
  return (
    <div className="entry row">
      <CornerDownRight />
      <button type="button" className="link truncate grow" onClick={() => showRun(run.id)}>
        #{run.id} {withSymbols(run.title)}
      </button>
      <StatusOfRun run={run} />
    </div>
  )
}
