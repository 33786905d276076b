import { Clock } from 'lucide-react'
import type { InboxItem } from '../../main/store/message-records.ts'
import type { Run } from '../../main/store/records.ts'
import { useEngine } from '../engine/state.ts'
import { FlowResult } from '../flow/flow-result.tsx'
import { isAgents, isHalted, isManual, isRemote } from '../runs/run-kinds.ts'
import { usePausing } from '../runs/status-of-run.tsx'
import { Markdown } from './markdown.tsx'
import { UserBubble } from './message-entry.tsx'
import { Result } from './result.tsx'

const OUT_OF_ROUNDS = 'The model ran out of rounds before it had finished.'

/** What follows the stored history: a reply as it streams, messages not yet read, the result. */
export function Tail({ run, inbox }: { run: Run; inbox: readonly InboxItem[] }) {
  const reply = useEngine((engine) => engine.replies[run.id])
  const delay = useEngine((engine) => engine.delays[run.id])
  const pausing = usePausing(run)
  const hold = useEngine((engine) => engine.queueHold)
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
      <Holdup text={delay} />
      <Holdup text={pausing} />
      {run.turn !== null && <InQueue hold={hold} />}
      {unread.map((item) => (
        <UserBubble key={item.id} text={item.text} frames={item.frames} unread={whenRead(run)} />
      ))}
      {run.ending === 'out-of-rounds' && <Holdup text={OUT_OF_ROUNDS} />}
      {hasResult && <Ending run={run} />}
    </>
  )
}

function Holdup({ text }: { text: string | undefined }) {
  if (!text) return null

  return (
    <p className="entry row warning" role="status">
      <Clock /> {text}
    </p>
  )
}

function InQueue({ hold }: { hold: string }) {
  if (hold) return <Holdup text={`In the queue, which is held until you start it. ${hold}`} />
  return (
    <p className="entry muted small">
      In the queue. It begins once those before it have completed.
    </p>
  )
}

function whenRead(run: Run): string {
  if (run.status === 'cancelled') return 'Never read, since the run was cancelled'
  if (isHalted(run)) return 'Will be read once the run is resumed'
  if (run.status === 'waiting') return 'Will be read once the question below is answered'
  return 'Will be read next round'
}
