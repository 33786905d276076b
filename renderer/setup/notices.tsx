import {
  BellOff,
  ChartGantt,
  CircleAlert,
  Clock,
  HardDrive,
  Network,
  RefreshCw,
  TriangleAlert,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { api } from '../engine/api.ts'
import { useCanOperate, useEngine } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { withSymbols } from '../ui/wording.ts'

type Action = { readonly label: string; request(): Promise<void> }

const CONFIRM: Action = { label: 'Go ahead', request: () => api.setup.confirm() }
const CANCEL: Action = { label: 'Cancel the change', request: () => api.setup.cancel() }
const DISMISS: Action = { ...CANCEL, label: 'Dismiss' }

/** Banners for what the operator should know of: a full disk, a service that fails, a change of setup. */
export function Notices() {
  const notices = useEngine((engine) => engine.notices)
  const isReopening = useEngine((engine) => engine.connection === 'reopening')
  const waiting = isReopening ? undefined : notices['change-waiting']
  const asking = isReopening ? undefined : notices['change-asking']

  return (
    <>
      <Notice tone="attention" icon={<HardDrive />} text={notices.disk} />
      <Notice tone="attention" icon={<BellOff />} text={notices.webhook} />
      <Notice tone="attention" icon={<ChartGantt />} text={notices.traces} />
      <Notice tone="attention" icon={<Network />} text={notices.a2a} />
      <Notice tone="attention" icon={<TriangleAlert />} text={asking} actions={[CONFIRM, CANCEL]} />
      <Notice tone="busy" icon={<Clock />} text={waiting} actions={[CANCEL]} />
      <Notice
        tone="bad"
        icon={<CircleAlert />}
        text={notices['change-failed']}
        actions={[DISMISS]}
      />
      {isReopening && (
        <Notice
          tone="busy"
          icon={<RefreshCw />}
          text="Reopening the lab. Readbacks are not live."
        />
      )}
    </>
  )
}

type Props = {
  tone: string
  icon: ReactNode
  text: string | undefined
  actions?: readonly Action[]
}

function Notice({ tone, icon, text, actions = [] }: Props) {
  const canOperate = useCanOperate()
  const { attempt, problem } = useRequest()
  if (!text) return null

  return (
    <div className={`notice tone-${tone}`} role={tone === 'busy' ? 'status' : 'alert'}>
      {icon}
      <p className="grow">{problem ?? withSymbols(text)}</p>
      {canOperate &&
        actions.map(({ label, request }) => (
          <button key={label} type="button" className="button" onClick={() => attempt(request)}>
            {label}
          </button>
        ))}
    </div>
  )
}
