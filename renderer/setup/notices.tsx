import {
  BellOff,
  ChartGantt,
  CircleAlert,
  Clock,
  HardDrive,
  LoaderCircle,
  Network,
  RefreshCw,
  ShieldOff,
  TriangleAlert,
} from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { api } from '../engine/api.ts'
import { useCanOperate, useEngine } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { withSymbols } from '../ui/wording.ts'
import { openSetup } from './open-setup.ts'

type Action = { readonly label: string; request(): Promise<void> }

const PAGES_OF_FILE = ['models', 'instruments', 'mcpServers', 'limits', 'safeState'] as const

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
      <Faults />
      <Absences />
      <PortNotice text={notices.port} />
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

/** One banner, however many lines are wrong, so that the lab stays in sight. */
function Faults() {
  const faults = useEngine((engine) => engine.lab?.faults) ?? []
  const instruments = useEngine((engine) => engine.lab?.instruments) ?? []
  const [first] = faults
  if (!first) return null

  const page = PAGES_OF_FILE.find((each) => each === first.path[0])
  const others = [...new Set(faults.map(({ part }) => part))].filter((part) => part !== first.part)
  const more = others.length > 0 ? ` Also out of use: ${others.join(', ')}.` : ''
  const mend = { label: 'Open Setup', request: async () => openSetup(page ?? 'instruments') }
  const retry = { label: 'Try again', request: () => api.reconnect({ instrument: first.part }) }
  const isOwn =
    first.path[0] === 'instruments' &&
    instruments.some((it) => it.name === first.part && it.canReconnect)
  return (
    <Notice
      tone="bad"
      icon={<CircleAlert />}
      text={`${first.part} is out of use. ${first.message}${more}`}
      actions={isOwn ? [retry, mend] : [mend]}
    />
  )
}

/** An instrument that is long in connecting, or whose release leaves an interlock unwatched. */
function Absences() {
  const { instruments = [], interlocks = [] } = useEngine((engine) => engine.lab) ?? {}

  function unwatched(name: string): string {
    const ids = interlocks.filter((id) => id.startsWith(`${name}.`)).join(', ')
    return ids && `Meanwhile the interlock on ${ids} is not watched, so nothing moves or measures.`
  }

  const slow = instruments.find(({ connecting }) => connecting)
  const away = instruments.find(({ name, isReleased }) => isReleased && unwatched(name))
  return (
    <>
      <Notice
        tone="busy"
        icon={<LoaderCircle />}
        text={slow && `${slow.name} is connecting. ${slow.connecting} ${unwatched(slow.name)}`}
      />
      <Notice
        tone="attention"
        icon={<ShieldOff />}
        text={away && `${away.name} is released. ${unwatched(away.name)}`}
      />
    </>
  )
}

function PortNotice({ text }: { text: string | undefined }) {
  const [dismissed, setDismissed] = useState<string>()
  const dismiss = { label: 'Dismiss', request: async () => setDismissed(text) }
  if (text === dismissed) return null

  return <Notice tone="attention" icon={<Network />} text={text} actions={[dismiss]} />
}

type Props = {
  tone: string
  icon: ReactNode
  text: string | undefined
  actions?: readonly Action[]
}

function Notice({ tone, icon, text, actions = [] }: Props) {
  const canOperate = useCanOperate()
  const { attempt, pending, problem } = useRequest()
  if (!text) return null

  return (
    <div className={`notice tone-${tone}`} role={tone === 'busy' ? 'status' : 'alert'}>
      {icon}
      <p className="grow">{problem ?? withSymbols(text)}</p>
      {canOperate &&
        actions.map(({ label, request }) => (
          <button
            key={label}
            type="button"
            className="button"
            aria-disabled={pending}
            onClick={() => pending || attempt(request)}
          >
            {label}
          </button>
        ))}
    </div>
  )
}
