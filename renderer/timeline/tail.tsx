import { Clock } from 'lucide-react'
import type { InboxItem } from '../../main/store/message-records.ts'
import type { Run } from '../../main/store/records.ts'
import { useEngine } from '../engine/state.ts'
import { FlowResult } from '../flow/flow-result.tsx'
import { isAgents, isManual, isRemote } from '../runs/run-kinds.ts'
import { Markdown } from './markdown.tsx'
import { UserBubble } from './message-entry.tsx'
import { Result } from './result.tsx'

/** What follows the stored history: a reply as it streams, messages not yet read, the result. */
export function Tail({ run, inbox }: { run: Run; inbox: readonly InboxItem[] }) {
  const reply = useEngine((engine) => engine.replies[run.id])
  const delay = useEngine((engine) => engine.delays[run.id])
  const unread = inbox.filter((item) => !item.delivered)
  const { shownAs } = run.presentation
  const hasResult =
    run.status === 'completed' &&
    shownAs !== 'reply' &&
    !isManual(run) &&
    !isAgents(run) &&
    !isRemote(run)
  const Ending = shownAs === 'flow' ? FlowResult : Result

  return (
    <>
      {reply && (
        <div className="entry streaming" aria-busy="true">
          <Markdown text={reply} />
        </div>
      )}
      {delay && (
        <p className="entry row warning" role="status">
          <Clock /> {delay}
        </p>
      )}
      {run.turn !== null && (
        <p className="entry muted small">
          In the queue. It begins once those before it have completed.
        </p>
      )}
      {unread.map((item) => (
        <UserBubble key={item.id} text={item.text} frames={item.frames} unread />
      ))}
      {hasResult && <Ending run={run} />}
    </>
  )
}
