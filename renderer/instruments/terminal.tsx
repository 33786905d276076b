import { TriangleAlert } from 'lucide-react'
import { type KeyboardEvent, type SubmitEvent, useEffect, useMemo, useRef, useState } from 'react'
import { api } from '../engine/api.ts'
import { useEngine, useIsLive } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { StatusOfRun } from '../runs/status-of-run.tsx'
import { useStickToEnd } from '../timeline/use-stick-to-end.ts'
import { Problem } from '../ui/problem.tsx'
import { moment } from '../ui/wording.ts'
import { type Exchange, exchangesOf } from './exchanges.ts'

/** Each line is an ordinary call of the instrument's `send` tool. */
export function Terminal({ instrument }: { instrument: string }) {
  const tool = `${instrument}.send`
  const runs = useEngine((engine) => engine.rows.runs)
  const exchanges = useMemo(() => exchangesOf(runs, tool), [runs, tool])
  const { scroller, content } = useStickToEnd()

  return (
    <>
      <p className="raw-warning row small">
        <TriangleAlert />
        Limits do not apply to raw commands. Each one is recorded.
      </p>

      <section className="transcript" role="log" aria-label="Transcript" ref={scroller}>
        <div ref={content}>
          {exchanges.length === 0 && (
            <p className="muted">Type a command from the device's manual, and press Enter.</p>
          )}
          {exchanges.map((exchange) => (
            <ExchangeEntry key={exchange.run.id} {...exchange} />
          ))}
        </div>
      </section>

      <CommandLine tool={tool} earlier={exchanges.map(({ command }) => command)} />
    </>
  )
}

function ExchangeEntry({ run, command, reply }: Exchange) {
  const isDone = run.status === 'completed'

  return (
    <article className="exchange">
      <div className="row">
        <code className="command grow">{command}</code>
        {!isDone && <StatusOfRun run={run} />}
        <span className="muted small figures">{moment(run.createdAt)}</span>
      </div>
      {reply !== undefined && <code className="reply">{reply}</code>}
      {isDone && reply === undefined && <p className="reply muted small">No reply</p>}
      {run.error && <p className="reply offline small">{run.error}</p>}
    </article>
  )
}

function CommandLine({ tool, earlier }: { tool: string; earlier: readonly string[] }) {
  const [draft, setDraft] = useState('')
  const [stepsBack, setStepsBack] = useState(0)
  const [expectReply, setExpectReply] = useState(false)
  const field = useRef<HTMLInputElement>(null)
  const request = useRequest()
  const live = useIsLive()

  useEffect(() => field.current?.focus(), [])

  function submit(event: SubmitEvent) {
    event.preventDefault()
    void request.attempt(async () => {
      await api.call({ tool, input: { command: draft, ...(expectReply && { expectReply }) } })
      setDraft((now) => (now === draft ? '' : now))
      setStepsBack(0)
    })
  }

  function recall(event: KeyboardEvent) {
    if (event.key !== 'ArrowUp' && event.key !== 'ArrowDown') return
    event.preventDefault()

    const steps = stepsBack + (event.key === 'ArrowUp' ? 1 : -1)
    if (steps < 0 || steps > earlier.length) return
    setStepsBack(steps)
    setDraft(earlier[earlier.length - steps] ?? '')
  }

  return (
    <form className="command-line stack" onSubmit={submit}>
      <Problem text={request.problem} onDismiss={request.dismiss} />
      <div className="row">
        <input
          ref={field}
          className="field"
          aria-label="Command"
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
          onKeyDown={recall}
        />
        <label className="row muted small" title="Wait for a reply that is slow to come">
          <input
            type="checkbox"
            checked={expectReply}
            onChange={(event) => setExpectReply(event.target.checked)}
          />
          Slow reply
        </label>
        <button
          type="submit"
          className="button"
          disabled={!live || request.pending || !draft.trim()}
        >
          Send line
        </button>
      </div>
    </form>
  )
}
