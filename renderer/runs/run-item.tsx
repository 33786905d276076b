import { ChevronRight, CornerDownRight, GitBranch, KeyRound } from 'lucide-react'
import { memo } from 'react'
import { counted } from '../../common/text/counted.ts'
import { isInForce } from '../../common/text/grant-text.ts'
import type { Run } from '../../main/store/records.ts'
import { useEngine } from '../engine/state.ts'
import { useLatestCheckpoint } from '../engine/use-run-rows.ts'
import { showRun, useScreen } from '../screen.ts'
import { moment, withSymbols } from '../ui/wording.ts'
import type { Listed } from './listing.ts'
import { Progress } from './progress.tsx'
import { isRemote } from './run-kinds.ts'
import { StatusOfRun } from './status-of-run.tsx'

const INDENT_PX = 12

type Props = Listed & { open: boolean; onToggle(run: number): void }

export const RunItem = memo(function RunItem(props: Props) {
  const { run, depth, children, passage, open, onToggle } = props
  const current = useScreen((screen) => screen.run === run.id)
  const hasGrant = useEngine(({ rows }) => {
    return rows.grants.filter((grant) => grant.run === run.id && isInForce(grant, run)).length > 0
  })

  return (
    <div style={{ paddingLeft: depth * INDENT_PX }}>
      <button
        type="button"
        className="run-item"
        aria-current={current}
        title={run.title}
        onClick={() => showRun(run.id)}
      >
        <span className="row">
          {run.parent !== null && <CornerDownRight aria-label="Child run" />}
          {run.branchedFrom !== null && !isRemote(run) && <GitBranch aria-label="Branch" />}
          <span className="truncate">{withSymbols(run.title)}</span>
        </span>
        <span className="row muted small figures">
          <span className="grow truncate">
            #{run.id} · {moment(run.createdAt)}
          </span>
          {hasGrant && <KeyRound aria-label="Has a grant" />}
          <StatusOfRun run={run} />
        </span>
        {passage && <span className="muted small truncate">“{passage}”</span>}
        {run.status === 'running' && <LatestProgress run={run} />}
      </button>

      {children > 0 && (
        <button
          type="button"
          className="run-children row muted small"
          aria-expanded={open}
          onClick={() => onToggle(run.id)}
        >
          <ChevronRight /> {counted(children, 'child run')}
        </button>
      )}
    </div>
  )
})

function LatestProgress({ run }: { run: Run }) {
  return <Progress run={run} checkpoint={useLatestCheckpoint(run.id)} />
}
