/** Releasing an instrument to its own software, and taking it back. */
import { ArrowDownLeft, ArrowUpRight } from 'lucide-react'
import { useState } from 'react'
import type { ReleasePlan } from '../../main/lab/handover.ts'
import { api } from '../engine/api.ts'
import { useCanOperate, useIsLive } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Problem } from '../ui/problem.tsx'
import { withSymbols } from '../ui/wording.ts'

type Props = { instrument: string; isReleased: boolean; isOffered: boolean }

/** It stays through the change of state, so that what went wrong on the way is still shown. */
export function Handover({ instrument, isReleased, isOffered }: Props) {
  const [plan, setPlan] = useState<ReleasePlan>()
  const { attempt, pending, problem, dismiss } = useRequest()
  const live = useIsLive()
  if (!useCanOperate() || !(isReleased || isOffered)) return null

  const ask = async () => setPlan(await api.handover.plan({ instrument }))
  const takeBack = () => api.handover.takeBack({ instrument })

  return (
    <>
      <button
        type="button"
        className="button"
        aria-label={`${isReleased ? 'Take back' : 'Release'} ${instrument}`}
        title={isReleased ? 'Connect again. Nothing is moved' : 'Hand it to its own software'}
        disabled={!live}
        aria-disabled={pending}
        onClick={() => pending || attempt(isReleased ? takeBack : ask)}
      >
        {isReleased ? <ArrowDownLeft /> : <ArrowUpRight />}
        {isReleased ? (pending ? 'Connecting…' : 'Take back') : 'Release…'}
      </button>
      <Problem text={problem} onDismiss={dismiss} />
      {plan && <ReleaseDialog {...{ instrument, plan }} onClose={() => setPlan(undefined)} />}
    </>
  )
}

function ReleaseDialog(props: { instrument: string; plan: ReleasePlan; onClose(): void }) {
  const { instrument, plan, onClose } = props
  const { attempt, pending, problem } = useRequest()
  const others = plan.instruments.filter((name) => name !== instrument)
  const hasSafeState = plan.safeValues.length > 0

  const button = (label: string, asIs: boolean) => (
    <button
      type="button"
      className={asIs ? 'button' : 'button primary'}
      aria-disabled={pending}
      onClick={() =>
        pending || attempt(() => api.handover.release({ instrument, asIs }).then(onClose))
      }
    >
      {label}
    </button>
  )

  return (
    <Dialog title={`Release ${instrument}`} onClose={onClose}>
      <div className="stack">
        <p>
          Fiducial disconnects from {instrument}, so that its own software can use it. It stays
          released, also after a restart, until you take it back.
          {others.length > 0 && ` Released with it: ${others.join(', ')}.`}
        </p>
        {hasSafeState && <p>{withSymbols(`First it sets ${plan.safeValues.join(', ')}.`)}</p>}
        {plan.warnings.length > 0 && (
          <ul className="release-warnings" aria-label="While it is released">
            {plan.warnings.map((warning) => (
              <li key={warning}>{withSymbols(warning)}</li>
            ))}
          </ul>
        )}
        <Problem text={problem} />
        <div className="row">
          {button(hasSafeState ? 'Make safe and release' : 'Release', false)}
          {hasSafeState && button('Release as it is', true)}
          {pending && <span className="muted">Releasing…</span>}
        </div>
      </div>
    </Dialog>
  )
}
