import { KeyRound } from 'lucide-react'
import { useMemo } from 'react'
import { grantInWords, isInForce } from '../../common/text/grant-text.ts'
import type { Grant, Run } from '../../main/store/records.ts'
import { api } from '../engine/api.ts'
import { useCanOperate, useEngine, useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { withSymbols } from '../ui/wording.ts'
import { withParents } from './run-kinds.ts'

/** What this run, or one above or below it, may do without asking. */
export function Grants({ run }: { run: Run }) {
  const lab = useLab()
  const grants = useGrants(run)
  const canOperate = useCanOperate()
  const { attempt, problem, dismiss } = useRequest()
  if (grants.length === 0) return null

  return (
    <section className="grants small" aria-label="Grants">
      <ul>
        {grants.map((grant) => (
          <li key={grant.id} className="row">
            <KeyRound />
            <span className="grow figures">
              <b>{grant.run === run.id ? 'Granted' : `Granted to #${grant.run}`}:</b>{' '}
              {withSymbols(grantInWords(grant, lab))}
            </span>
            {canOperate && (
              <button
                type="button"
                className="button"
                title="Have the run ask again, from its very next call"
                onClick={() => attempt(() => api.withdraw({ grant: grant.id }))}
              >
                Withdraw
              </button>
            )}
          </li>
        ))}
      </ul>
      <Problem text={problem} onDismiss={dismiss} />
    </section>
  )
}

function useGrants(run: Run): Grant[] {
  const runs = useEngine(({ rows }) => rows.runs)
  const grants = useEngine(({ rows }) => rows.grants)

  return useMemo(() => {
    const isAtOrBelow = (lower: number, upper: number) =>
      withParents(runs.get(lower), runs).some(({ id }) => id === upper)

    return grants
      .filter((grant) => isInForce(grant, runs.get(grant.run)))
      .filter((grant) => isAtOrBelow(grant.run, run.id) || isAtOrBelow(run.id, grant.run))
  }, [runs, grants, run.id])
}
