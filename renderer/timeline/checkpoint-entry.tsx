import { Bookmark, GitBranch } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Checkpoint } from '../../main/store/records.ts'
import { Problem } from '../ui/problem.tsx'
import { moment, withSymbols } from '../ui/wording.ts'
import { BRANCH_HINT, useBranch } from './use-branch.ts'

type Props = { checkpoint: Checkpoint; onInspect(checkpoint: number): void; children?: ReactNode }

export function labelOf({ label, step }: Checkpoint): string {
  return withSymbols(label ?? (step === 0 ? 'Start' : `Step ${step}`))
}

export function CheckpointEntry({ checkpoint, onInspect, children }: Props) {
  const { run, isWorkflow, canBranch, branch, pending, problem, dismiss } = useBranch(checkpoint)
  if (!isWorkflow) return children && <div className="entry call">{children}</div>

  const { id, name, at } = checkpoint
  const label = labelOf(checkpoint)

  return (
    <div className="entry checkpoint">
      <div className="row">
        <button
          type="button"
          className="inspect row"
          title="Inspect or name this checkpoint"
          aria-haspopup="dialog"
          onClick={() => onInspect(id)}
        >
          {name !== null && <Bookmark fill="currentColor" />}
          <span className="truncate figures">
            {name !== null && <strong>{name} · </strong>}
            {label}
          </span>
        </button>
        {run?.branchedFrom && <span className="aside">· branch #{run.id}</span>}
        {children}
        <hr />
        <span className="aside figures">{moment(at)}</span>
        {canBranch && (
          <button
            type="button"
            className="branch row"
            title={BRANCH_HINT}
            aria-label={`Branch from here: ${name ?? label}`}
            disabled={pending}
            onClick={branch}
          >
            <span>Branch from here</span> <GitBranch />
          </button>
        )}
      </div>
      <Problem text={problem} onDismiss={dismiss} />
    </div>
  )
}
