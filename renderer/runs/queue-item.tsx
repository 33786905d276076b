import { ArrowDown, ArrowUp, type LucideIcon, X } from 'lucide-react'
import type { DragEvent, KeyboardEvent, MouseEvent } from 'react'
import type { Run } from '../../main/store/records.ts'
import { api } from '../engine/api.ts'
import { useCanOperate } from '../engine/state.ts'
import { useOpenQuestions } from '../questions/open-questions.ts'
import { showRun, useScreen } from '../screen.ts'
import { Status } from '../ui/status.tsx'
import { isAimed } from '../ui/stray-clicks.ts'
import { withSymbols } from '../ui/wording.ts'

const DRAGGED_RUN = 'application/x-fiducial-run'

type Props = {
  run: Run
  line: readonly Run[]
  isSteady: boolean
  attempt(work: () => Promise<unknown>): void
}

export function QueueItem({ run, line, isSteady, attempt }: Props) {
  const current = useScreen((screen) => screen.run === run.id)
  const place = line.indexOf(run)
  const canMove = useCanOperate() && place >= 0

  function move(id: number, to: number) {
    if (to < 0 || to >= line.length) return
    const before = line.filter((other) => other.id !== id)[to]?.id
    attempt(() => api.queue.move({ run: id, before }))
  }

  function onKeyDown(event: KeyboardEvent) {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key]
    if (!canMove || !event.altKey || !by) return
    event.preventDefault()
    move(run.id, place + by)
  }

  function onDragOver(event: DragEvent) {
    if (canMove && event.dataTransfer.types.includes(DRAGGED_RUN)) event.preventDefault()
  }

  return (
    <li
      className="queue-item"
      draggable={canMove}
      onKeyDown={onKeyDown}
      onDragStart={(event) => event.dataTransfer.setData(DRAGGED_RUN, String(run.id))}
      onDragOver={onDragOver}
      onDrop={(event) => move(Number(event.dataTransfer.getData(DRAGGED_RUN)), place)}
    >
      <button
        type="button"
        className="run-item"
        aria-current={current}
        title={run.title}
        onClick={() => showRun(run.id)}
      >
        <span className="truncate">{withSymbols(run.title)}</span>
        <span className="row muted small figures">
          #{run.id} · <Standing run={run} />
        </span>
      </button>

      {canMove && (
        <span className="queue-actions">
          <Action
            icon={ArrowUp}
            label={`Move run ${run.id} earlier`}
            disabled={place === 0}
            onClick={() => move(run.id, place - 1)}
          />
          <Action
            icon={ArrowDown}
            label={`Move run ${run.id} later`}
            disabled={place === line.length - 1}
            onClick={() => move(run.id, place + 1)}
          />
          <Action
            icon={X}
            label={`Cancel run ${run.id}`}
            disabled={!isSteady}
            onClick={(event) =>
              isAimed(event, isSteady) && attempt(() => api.cancel({ run: run.id }))
            }
          />
        </span>
      )}
    </li>
  )
}

function Standing({ run }: { run: Run }) {
  const isAsking = useOpenQuestions().some((question) => question.run === run.id)
  if (run.turn === null) return 'waits for an instrument'
  return isAsking ? <Status status="awaiting-approval" /> : 'ready'
}

type ActionProps = {
  icon: LucideIcon
  label: string
  disabled?: boolean
  onClick(event: MouseEvent): void
}

/** It stays focusable at the end of the line, so that the keyboard doesn't lose its place. */
function Action({ icon: Icon, label, disabled, onClick }: ActionProps) {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      aria-disabled={disabled}
      onClick={onClick}
    >
      <Icon />
    </button>
  )
}
